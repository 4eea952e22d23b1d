"""A converted page, as the cache holds it and as answers are cut from it."""

import sys
from urllib.parse import unquote

from msgspec import Struct, field

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.page.readiness import Verdict
from camoufoxd.browser.raw_page import Source
from camoufoxd.content.document import Document, View
from camoufoxd.guard.policy import Policy
from camoufoxd.state.load_facts import LoadFacts
from camoufoxd.web.masking import mask

# What Python spends on each anchor, heading or link, beside the text.
_BYTES_PER_ITEM = 200


class LoadedPage(Struct, kw_only=True):
    document: Document
    url: str
    status: int | None
    served_by: str
    verdict: Verdict = "finished"
    settled_in_ms: int = 0
    notes: list[str] = []
    # Whether the `waitFor` selector was found, absent or invalid.
    selector: str | None = None
    # A fragment such as "/inbox" that names no element, and so makes this a page of its own.
    route: str = ""
    # It came with a 404, but is an application that then drew content.
    is_routed_by_script: bool = False
    facts: LoadFacts = field(default_factory=LoadFacts)

    @property
    def view(self) -> View:
        """What a default read shows."""
        return self.document.view()

    def serves(self, fragment: str) -> bool:
        """Whether this is the page that its address gives with that fragment."""
        if self.route or not fragment:
            return self.route == fragment
        return anchor_in(self.document.full, fragment) is not None

    def check(self, policy: Policy) -> None:
        for source in self.facts.sources:
            policy.check(source.host, source.port, source.addresses)

    def is_allowed(self, policy: Policy) -> bool:
        return are_allowed(self.facts.sources, policy)

    def all_text(self) -> str:
        """Every string of the page's own that an answer can show."""
        document = self.document
        texts = [self.url, document.title, document.author or "", document.full.text]
        texts += [document.next_page or "", document.records.text if document.records else ""]
        return "\n".join(texts + [f"{link.text} {link.url}" for link in document.links])

    def shows_any(self, secrets: tuple[str, ...]) -> bool:
        return bool(secrets) and mask(self.all_text(), secrets)[1] > 0

    def size(self) -> int:
        views = list(filter(None, [self.document.full, self.document.main, self.document.records]))
        items = sum(len(view.anchors) + len(view.sections) for view in views)
        items += len(self.document.links) + len(self.document.refs) + 10
        return sum(sys.getsizeof(view.text) for view in views) + items * _BYTES_PER_ITEM


def are_allowed(sources: list[Source], policy: Policy) -> bool:
    try:
        for source in sources:
            policy.check(source.host, source.port, source.addresses)
    except CamoufoxError:
        return False
    return True


def anchor_in(view: View, fragment: str) -> int | None:
    return view.anchors.get(fragment, view.anchors.get(unquote(fragment)))
