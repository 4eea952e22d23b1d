"""What a converter makes of a page or a file. Every string in it is still untrusted."""

from dataclasses import dataclass, field

from camoufox_client.wire import Control
from camoufoxd.content.blocks import Layout
from camoufoxd.content.records.record import Record


@dataclass(slots=True)
class Draft:
    layout: Layout
    title: str = ""
    # The blocks of the main content, ascending. None where that is all of them.
    main: list[int] | None = None
    # Each target's text, those of the main content first.
    links: dict[str, str] = field(default_factory=dict)
    refs: list[Control] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    challenge: bool = False
    is_shell: bool = False
    published: str | None = None
    author: str | None = None
    next_page: str | None = None
    # None unless they were asked for.
    records: list[Record] | None = None
    # See `Document.shapes`.
    shapes: tuple[str, ...] = ()
