"""A converted page with how it was got, as the cache holds it and answers are cut from it."""

import sys
from urllib.parse import unquote

from msgspec import Struct

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.page.settling import Verdict
from camoufoxd.browser.raw_page import Source
from camoufoxd.content.document import Document, View
from camoufoxd.guard.policy import Policy, is_private
from camoufoxd.notes.kind import Note

# What Python spends on each anchor, heading or link, beside the text.
_BYTES_AN_ITEM = 200


class StoredPage(Struct):
    document: Document
    url: str
    status: int | None
    served_by: str
    verdict: Verdict
    settled_in_ms: int
    sources: list[Source]
    notes: list[Note]
    # What became of the selector that was waited for.
    selector: str | None
    # The fragment that makes this a page of its own, if any.
    route: str = ""
    # The headers that ask whether it has changed, where it came by plain HTTP.
    validators: dict[str, str] = {}
    # Its headers were seen, and do not say `no-store`.
    may_be_stored: bool = False

    @property
    def view(self) -> View:
        """What a default read shows."""
        return self.document.main or self.document.full

    @property
    def is_private(self) -> bool:
        return any(is_private(source.host, source.addresses) for source in self.sources)

    def serves(self, fragment: str) -> bool:
        if self.route or not fragment:
            return self.route == fragment
        return anchor_in(self.document.full, fragment) is not None

    def check(self, policy: Policy) -> None:
        for source in self.sources:
            policy.check(source.host, source.port, source.addresses)

    def is_allowed(self, policy: Policy) -> bool:
        try:
            self.check(policy)
        except CamoufoxError:
            return False
        return True

    def size(self) -> int:
        views = list(filter(None, [self.document.full, self.document.main]))
        items = sum(len(view.anchors) + len(view.sections) for view in views)
        items += len(self.document.links) + len(self.document.refs) + 10
        return sum(sys.getsizeof(view.text) for view in views) + items * _BYTES_AN_ITEM


def anchor_in(view: View, fragment: str) -> int | None:
    return view.anchors.get(fragment, view.anchors.get(unquote(fragment)))
