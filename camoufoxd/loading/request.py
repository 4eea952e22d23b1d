"""What a caller asks of a page, and what it gets."""

from msgspec import Struct

from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.web.urls import Destination


class PageRequest(Struct, frozen=True):
    destination: Destination
    options: ConvertOptions = ConvertOptions()
    session: str = ""
    # None renders a page unless no browser starts, and gets a file in the quickest way.
    render: bool | None = None
    fresh: bool = False
    wait_for: str | None = None
    scroll: bool = False
    # The caller has the start of the text, so it needs the same copy, even a poor one.
    is_continuation: bool = False
    # How old a copy may be, in place of the cache's own limit.
    max_age_ms: int | None = None
    # It is one of the many pages of a `gather`.
    is_gathered: bool = False
    # It is only to be searched, so an unrendered copy will do unless that is a shell.
    is_for_index: bool = False
    # The site may be asked a second time, without cookies, to learn if the page is public.
    may_ask_twice: bool = False

    @property
    def address(self) -> str:
        """The URL without its fragment."""
        return self.destination.url.partition("#")[0]

    @property
    def accepts_unrendered(self) -> bool:
        return self.render is False or self.is_for_index


class PageResult(Struct):
    page: LoadedPage
    # True of this call, but not of the page as it is kept.
    notes: list[str]
    # None unless the page is from memory or from disk.
    age_ms: int | None = None
