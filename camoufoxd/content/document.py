"""A page as the cache holds it: cleaned text, with the places that views start from."""

from msgspec import Struct

from camoufox_client.wire import Control, Link, Section


class View(Struct):
    """One text of a page. Offsets count its code points."""

    text: str
    sections: list[Section] = []
    # Element ids and names, and where in `text` each one starts.
    anchors: dict[str, int] = {}
    notes: list[str] = []


class Document(Struct):
    title: str
    full: View
    # None where the main content is the whole page.
    main: View | None = None
    links: list[Link] = []
    # The page is a bot check or waiting room, not what was asked for.
    challenge: bool = False
    # If this was converted unrendered, its content may be missing. See `html/shell.py`.
    is_shell: bool = False
    refs: list[Control] = []
    # As the page states them; the date in ISO 8601.
    published: str | None = None
    author: str | None = None
    # The address that the page gives for its next page or chapter.
    next_page: str | None = None
    # As JSON Lines. None unless they were asked for.
    records: View | None = None
    # Of its tables and lists, by which the next page's are recognised.
    shapes: tuple[str, ...] = ()

    def view(self, *, full: bool = False) -> View:
        return self.full if full else self.main or self.full
