"""An open page as an answer: its text, and what can be acted on."""

from camoufox_client.methods import Slice
from camoufox_client.wire import Control, Page
from camoufoxd.call import Call
from camoufoxd.methods import answers
from camoufoxd.notes import pages as notes
from camoufoxd.notes.kind import tell
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.state.stored_page import StoredPage

MAX_CONTROLS = 60


def slice_of(page: OpenPage, shown: StoredPage, offset: int, asked: Slice, call: Call) -> Page:
    answer = answers.frame(shown, shown.document.full)
    answer.page_id = page.id
    answers.add_slice(answer, shown.document.full.text, offset, asked, call.config)
    return answer


def first_slice(page: OpenPage, asked: Slice, call: Call) -> Page:
    """The start of the page, with its links and controls."""
    answer = slice_of(page, page.shown, 0, asked, call)
    answers.add_links(answer, page.shown, call.config)
    add_controls(answer, page.shown.document.refs)
    return answer


def is_control(ref: Control) -> bool:
    """Ordinary links are left out, since the text has them. One with a state acts as a button."""
    return ref.role != "heading" and (ref.role != "link" or bool(ref.state))


def add_controls(answer: Page, refs: list[Control]) -> None:
    controls = list(filter(is_control, refs))
    answer.controls = controls[:MAX_CONTROLS]
    if len(controls) > MAX_CONTROLS:
        tell(answer, notes.controls_cut(MAX_CONTROLS, len(controls)))
