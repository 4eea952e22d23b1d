"""A page's links to the web, written into its text as Markdown."""

import re
from collections.abc import Iterator, Sequence
from ctypes import byref, c_int, create_string_buffer
from itertools import groupby, islice

from camoufoxd.content.files.pdf.drawing import Viewport
from camoufoxd.content.files.pdf.geometry import Rect, Word, merge_words
from camoufoxd.content.files.pdf.pdfium import Page, raw
from camoufoxd.content.html.urls import MAX_URL_CHARS, SCHEMES

_MAX_LINKS_ON_PAGE = 500
# An address in a line would upset its layout. So until that is done, a link's words stand between
# two private characters, of which the second says which link it is.
_START = "\U000f0000"
_FIRST_END = ord(_START) + 1
_END = f"[{chr(_FIRST_END)}-{chr(_FIRST_END + _MAX_LINKS_ON_PAGE)}]"
_MARKED = re.compile(f"{_START}([^{_START}|\n]*?)({_END})")
_MARK = re.compile(f"{_START}|{_END}")


def mark_links(page: Page, viewport: Viewport, words: Sequence[Word]) -> dict[str, str]:
    """Marks the words that links cover. Gives each address and its text, in the marks' order."""
    areas = list(islice(_areas(page, viewport), _MAX_LINKS_ON_PAGE))
    if not areas:
        return {}
    links = dict.fromkeys((url for _, url in areas), "")
    ends = {url: chr(_FIRST_END + number) for number, url in enumerate(links)}

    def url_of(word: Word) -> str | None:
        return next((url for box, url in areas if box.holds(word)), None)

    for url, grouped in groupby(words, url_of):
        if url is None:
            continue
        covered = list(grouped)
        text = merge_words(covered).text.rstrip(".,;:")
        links[url] = links[url] or text
        if text and text.replace(" ", "").strip("()<>") not in url.removeprefix("mailto:"):
            last = covered[-1].text
            bare = last.rstrip(".,;:")
            covered[-1].text = bare + ends[url] + last.removeprefix(bare)
            covered[0].text = _START + covered[0].text
    return links


def with_addresses(text: str, urls: Sequence[str]) -> str:
    def as_markdown(found: re.Match[str]) -> str:
        number = ord(found[2]) - _FIRST_END
        if number >= len(urls):
            return found[1]
        url = urls[number].replace("(", "%28").replace(")", "%29").replace("|", "%7C")
        return f"[{found[1]}]({url})"

    return without_marks(_MARKED.sub(as_markdown, text))


def without_marks(text: str) -> str:
    return _MARK.sub("", text)


def _areas(page: Page, viewport: Viewport) -> Iterator[tuple[Rect, str]]:
    position = c_int()
    link = raw.FPDF_LINK()
    box = raw.FS_RECTF()
    address = create_string_buffer(MAX_URL_CHARS)
    while raw.FPDFLink_Enumerate(page, position, byref(link)):
        address.value = b""
        raw.FPDFAction_GetURIPath(page.pdf, raw.FPDFLink_GetAction(link), address, len(address))
        url = address.value.decode(errors="replace").strip().replace(" ", "%20")
        if url.lower().startswith(SCHEMES) and raw.FPDFLink_GetAnnotRect(link, box):
            yield viewport.rect(box.left, box.bottom, box.right, box.top), url
