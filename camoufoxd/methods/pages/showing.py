"""An open page as an answer: its text, which has the refs, within the caller's limits."""

from itertools import islice

from camoufox_client.params import Slice
from camoufox_client.prose import describe
from camoufox_client.wire import Control, Page
from camoufoxd.call import Call
from camoufoxd.content.document import View
from camoufoxd.content.views.changes import refs_in
from camoufoxd.methods import answers
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.open_pages import OpenPage, is_covered

# Room for the note that says where the text was cut.
_CUT_NOTE_CHARS = 110


def uncovered(shown: LoadedPage) -> View:
    """The page's text, without what a modal covers."""
    return (is_covered(shown) and shown.document.main) or shown.document.full


def frame_of(page: OpenPage, shown: LoadedPage) -> Page:
    answer = answers.frame(shown, shown.document.full)
    answer.page_id = page.id
    answer.total_chars = len(uncovered(shown).text)
    return answer


def add_text(answer: Page, shown: LoadedPage, offset: int, params: Slice, call: Call) -> Page:
    """Fills the room that the rest of the answer leaves, so call this last."""
    text = uncovered(shown).text
    reserved = reserved_chars(answer, len(text) - offset, params, call)
    answers.add_slice(answer, text, offset, params, call.config, reserved)
    list_controls(answer, shown)
    links = (link for link in shown.document.links if f"[{link.text}][e" in answer.text)
    answer.links = list(islice(links, call.config.read.max_links))
    return answer


def reserved_chars(answer: Page, text_chars: int, params: Slice, call: Call) -> int:
    """How much of `maxChars` is not for the text. Even a small limit leaves half for that."""
    limit = answers.char_limit(params, call.config)
    taken = len(describe(answer)) + len("\n\n")
    if taken + text_chars > limit:
        taken += _CUT_NOTE_CHARS
    return min(taken, limit // 2)


def list_controls(answer: Page, shown: LoadedPage) -> None:
    """Gives programs the controls of the answer's text as data."""
    refs = refs_in(f"{answer.text}{answer.changes}")
    answer.controls = [
        each for each in shown.document.refs if each.ref in refs and _is_control(each)
    ]


def _is_control(ref: Control) -> bool:
    """A link with a state acts as a button."""
    return ref.role != "heading" and (ref.role != "link" or bool(ref.state))
