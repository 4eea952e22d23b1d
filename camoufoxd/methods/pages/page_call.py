"""One call on an open page: it captures the page, and shows it within the caller's limits."""

from dataclasses import dataclass
from itertools import islice

from camoufox_client.params import Slice
from camoufox_client.prose import describe
from camoufox_client.wire import CamoufoxError, Control, Page
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.content.views.changes import refs_in
from camoufoxd.loading.converting import convert
from camoufoxd.methods import answers
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.state.open_pages import OpenPage, is_covered
from camoufoxd.workers.pool import Workers

WITH_REFS = ConvertOptions(refs=True, has_refs=True)
# Room for the note that says where the text was cut.
_CUT_NOTE_CHARS = 110


@dataclass
class PageCall:
    call: Call
    page: OpenPage
    workers: Workers
    size: Slice

    async def convert(self, raw: RawPage, options: ConvertOptions) -> LoadedPage:
        return await convert(self.workers, self.call, raw, self.page.url, options)

    async def save_capture(self, raw: RawPage) -> None:
        self.page.save_capture(raw, await self.convert(raw, WITH_REFS))

    async def refresh(self) -> None:
        await self.save_capture(await self.page.recapture(self.call))

    def frame(self, shown: LoadedPage) -> Page:
        """An answer with all but its text."""
        answer = answers.frame(shown, shown.document.full)
        answer.page_id = self.page.id
        answer.total_chars = len(uncovered_text(shown))
        return answer

    def add_text(self, answer: Page, shown: LoadedPage, offset: int = 0) -> Page:
        """Fills the room that the rest of the answer leaves, so call this last."""
        text = uncovered_text(shown)
        reserved = self._reserved_chars(answer, len(text) - offset)
        answers.add_slice(answer, text, offset, self.size, self.call.config, reserved)
        list_controls(answer, shown)
        links = (link for link in shown.document.links if f"[{link.text}][e" in answer.text)
        answer.links = list(islice(links, self.call.config.read.max_links))
        return answer

    def cut_to_fit(self, answer: Page, text: str) -> str:
        reserved = self._reserved_chars(answer, len(text))
        return answers.cut(text, self.size, self.call.config, reserved=reserved)

    @property
    def char_limit(self) -> int:
        return answers.char_limit(self.size, self.call.config)

    def _reserved_chars(self, answer: Page, text_chars: int) -> int:
        """How much of `maxChars` is not for the text. Even a small limit leaves half for that."""
        taken = len(describe(answer)) + len("\n\n")
        if taken + text_chars > self.char_limit:
            taken += _CUT_NOTE_CHARS
        return min(taken, self.char_limit // 2)


async def require_a_page(page: OpenPage) -> None:
    if await page.is_only_a_file():
        raise CamoufoxError(
            "unreadable_content",
            "This id holds a file, with no page to act on or photograph. `view` has its text.",
        )


def uncovered_text(shown: LoadedPage) -> str:
    """The page's text, without what a modal covers."""
    if is_covered(shown) and shown.document.main:
        return shown.document.main.text
    return shown.document.full.text


def list_controls(answer: Page, shown: LoadedPage) -> None:
    """Gives programs the controls of the answer's text as data."""
    refs = refs_in(f"{answer.text}{answer.changes}")
    answer.controls = [
        each for each in shown.document.refs if each.ref in refs and _is_control(each)
    ]


def _is_control(ref: Control) -> bool:
    """A link with a state acts as a button."""
    return ref.role != "heading" and (ref.role != "link" or bool(ref.state))
