"""Taking a page's DOM, with that of the frames inside it."""

import secrets
from contextlib import suppress
from html import escape

import trio
from msgspec import Struct

from camoufox_client.wire import CamoufoxError, Wire
from camoufoxd.browser.interface import Frame, NavigatedAway
from camoufoxd.browser.page import script
from camoufoxd.content.limits import MAX_HTML_BYTES, too_large
from camoufoxd.web.urls import endpoint

# Each frame of another origin costs a call into the browser, and may hang.
_MAX_FRAMES = 20
_FRAME_SECONDS = 2
# Each level of closed shadow roots costs another capture.
_MAX_ROOT_DEPTH = 3
# Marks where a frame goes. The same for every page, so that the browser compiles the script once.
_TOKEN = secrets.token_hex(8)


class _Dom(Wire):
    """What capture.js reports of one document."""

    # None where it is over the limit.
    html: str | None
    document: float
    address: str
    # The addresses of the frames that the script could not look into, in their order in `html`.
    frames: list[str]
    # Elements that may have a closed shadow root. Only the likely ones, if the browser cannot look.
    hosts: int
    next_ref: int
    requested: list[str]
    is_scriptless: bool


class Capture(Struct):
    html: str = ""
    # The addresses of the page and of each frame whose text is in `html`.
    sources: list[str] = []
    unread_frames: list[str] = []
    unread_components: int = 0
    # The page's requests, from a browser that does not report them itself.
    requested: list[str] = []
    # 0 where elements get no refs.
    next_ref: int = 0
    # `html` is the page's <noscript> version, because its scripts drew next to nothing.
    is_scriptless: bool = False


async def capture(
    tab: Frame, document: float, *, plain: bool, first_ref: int, for_records: bool = False
) -> Capture:
    """Raises `NavigatedAway` unless the tab still shows that document."""
    whole = Capture(next_ref=first_ref)
    whole.html = await _html(tab, whole, document, plain=plain, forRecords=for_records)
    if len(whole.html) > MAX_HTML_BYTES:
        raise too_large("page", MAX_HTML_BYTES)
    return whole


async def _html(where: Frame, whole: Capture, document: float | None, **options: bool) -> str:
    """One document's HTML with its frames filled in. Adds what else it learns to `whole`."""

    async def run_script() -> _Dom:
        return await script.run(
            where,
            "capture",
            _Dom,
            maxChars=MAX_HTML_BYTES,
            firstRef=whole.next_ref,
            frameToken=_TOKEN,
            keepFrames=where.sees_into_frames,
            **options,
        )

    dom = await run_script()
    for _ in range(_MAX_ROOT_DEPTH):
        if not (dom.hosts and await where.expose_closed_roots()):
            break
        whole.next_ref = dom.next_ref
        dom = await run_script()
    if not where.sees_into_frames:
        whole.unread_components += dom.hosts
    if dom.html is None:
        raise too_large("page", MAX_HTML_BYTES)
    if document not in (None, dom.document):
        raise NavigatedAway
    whole.sources.append(dom.address)
    whole.requested += dom.requested
    whole.next_ref = dom.next_ref
    whole.is_scriptless |= dom.is_scriptless
    first, *rest = dom.html.split(f"<!--{_TOKEN}:")
    parts = [first]
    for index, (address, after) in enumerate(zip(dom.frames, rest, strict=False)):
        parts.append(await _frame_html(where, index, address, whole))
        parts.append(after.partition("-->")[2])
    return "".join(parts)


async def _frame_html(parent: Frame, index: int, address: str, whole: Capture) -> str:
    if parent.is_blocked(address):
        return ""
    if len(whole.sources) <= _MAX_FRAMES:
        # A frame that hangs, fails or navigates is left unread, and the rest is still given.
        with trio.move_on_after(_FRAME_SECONDS), suppress(NavigatedAway, CamoufoxError):
            if frame := await parent.frame(index):
                return f"<div data-cfx-frame>{await _html(frame, whole, None, asFrame=True)}</div>"
    whole.unread_frames.append(address)
    if not endpoint(address):
        return ""
    return f'<div data-cfx-frame><p><a href="{escape(address)}">Frame not read</a></p></div>'
