"""A page or file as it was got, not yet converted, with everywhere that it came from."""

from msgspec import Struct

from camoufoxd.browser.page.page_state import PageState
from camoufoxd.browser.page.readiness import Verdict
from camoufoxd.call import Call
from camoufoxd.guard.guard import Guard
from camoufoxd.web.addresses import authority
from camoufoxd.web.response import Response
from camoufoxd.web.urls import endpoint


class Source(Struct, frozen=True):
    """Somewhere that content came from or through, kept so that a later policy can judge it."""

    host: str
    port: int
    addresses: tuple[str, ...]

    @property
    def url(self) -> str:
        return f"https://{authority(self.host, self.port)}"


class RawPage(Struct):
    response: Response
    served_by: str
    sources: list[Source]
    # What a browser made of the response, whose body is then empty.
    html: str | None = None
    verdict: Verdict = "finished"
    seconds: float = 0
    notes: list[str] = []
    state: PageState | None = None
    next_ref: int = 0
    # It came by a plain request, and a browser would have rendered it.
    is_unrendered: bool = False


async def checked_sources(
    guard: Guard, call: Call, urls: list[str], *, was_dialled_here: bool
) -> list[Source]:
    """Checks each address, by what the guard dialled if it did, and else by a new lookup."""
    sources = []
    for host, port in dict.fromkeys(filter(None, map(endpoint, urls))):
        addresses = guard.dialled(host, port) if was_dialled_here else ()
        addresses = addresses or await guard.check_allowed(host, port)
        call.policy.check(host, port, addresses)
        sources.append(Source(host, port, addresses))
    return sources
