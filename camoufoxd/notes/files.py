"""What a file holds that its text does not show, and what became of a download."""

from collections.abc import Sequence

from camoufox_client.prose import counted

PDF_TOO_LONG = "The PDF is too long for one call"
_MAX_LISTED = 10


def no_tree() -> str:
    return "A file has no accessibility tree, so this is its text."


def blank_pages(numbers: Sequence[int], pages: int) -> str:
    return f"{len(numbers)} of the PDF's {pages} pages have no text ({_listed(numbers)})."


def recognised_text(numbers: Sequence[int]) -> str:
    return (
        f"The text of {_pages(numbers)} is an unseen layer on "
        "a scan, and may differ from the picture. `screenshot` with `page` shows one."
    )


def damaged_pages(numbers: Sequence[int]) -> str:
    return f"The PDF is damaged: {_pages(numbers)} did not load."


def some_pages_only(first: int, last: int, pages: int) -> str:
    read = f"page {first}" if first == last else f"pages {first} to {last}"
    following = last + 1 if last < pages else 1
    return (
        f"{PDF_TOO_LONG}, so this text has only {read} of {pages}. To start at "
        f"another page, end the URL with its number, as in `#page={following}`."
    )


def matching_pages_only(kept: int, searched: int, pages: int) -> str:
    scope = f"all {pages}" if searched == pages else f"only the first {searched} of {pages}"
    return (
        f"The PDF is long, so {scope} pages were searched, and only the best {kept} converted. "
        "Offsets count in those alone: to read on, end the URL with `#page=` and a page's number."
    )


def read_by_ocr(numbers: Sequence[int]) -> str:
    return (
        f"The text of {_pages(numbers)} was read from a picture by OCR, and may have mistakes. "
        "Check a figure that matters with `screenshot` and `page`."
    )


def no_time_for_ocr(numbers: Sequence[int]) -> str:
    return (
        f"There was no time to read {_pages(numbers)} by OCR. To go on, end the URL with "
        f"`#page={numbers[0]}`, or raise timeoutMs."
    )


def pictures_unread(numbers: Sequence[int], languages: Sequence[str]) -> str:
    return (
        f"A picture or scan fills {_pages(numbers)}, and any text in it is missing here. "
        f"{why_no_ocr(languages)}. `screenshot` with `page` shows one."
    )


def unknown_characters(numbers: Sequence[int], *, has_ocr: bool) -> str:
    advice = "" if has_ocr else f" {why_no_ocr([])}."
    return (
        f"A font on {_pages(numbers)} has no Unicode map, so some text is missing or shown as "
        f"\ufffd.{advice} `screenshot` with `page` shows one."
    )


def why_no_ocr(languages: Sequence[str]) -> str:
    """`languages` are those that Tesseract has, if it is installed."""
    if languages:
        return f"OCR found no text in the languages that Tesseract has ({', '.join(languages)})"
    return (
        "To have it read by OCR, the user can install Tesseract (`apt install tesseract-ocr` or "
        "`brew install tesseract`)"
    )


def tracked_changes() -> str:
    return (
        "The document has tracked changes that are not yet accepted, shown as (Inserted: …) and "
        "(Deleted: …)."
    )


def empty_cells_skipped() -> str:
    return "Long runs of empty rows or columns were left out, so cells may lie further apart."


def hidden_left_out() -> str:
    return "Text that the file hides from its readers was left out."


def hidden_unchecked() -> str:
    return "Text that is hidden in this old format cannot be told apart, and may be included."


def scripts_unchecked() -> str:
    return "This old file's formats could not be read, so 10³ may read as 103."


def formulas_uncomputed(cells: int) -> str:
    return f"{counted(cells, 'formula')} had no stored value, which leaves such a cell empty here."


def pictured_page(number: int, pages: int) -> str:
    advice = " Choose another with `page`." if pages > 1 else ""
    return f"This is page {number} of {pages}.{advice}"


def saved_a_page() -> str:
    return (
        "The site sent a web page. If you expected a file, `read` this URL: it may ask for a "
        "login, or link to the file."
    )


def arrived_unpacked() -> str:
    return (
        "The file's name says gzip, but it arrived unpacked, as Chromium leaves some, so its name "
        "was changed. A published checksum may not hold. For a file from a click, try `download`."
    )


def old_downloads_removed(files: int) -> str:
    return f"To make room, {counted(files, 'download')} older than a day had to be deleted."


def _pages(numbers: Sequence[int]) -> str:
    return f"{counted(len(numbers), 'page')} ({_listed(numbers)})"


def _listed(numbers: Sequence[int]) -> str:
    listed = ", ".join(map(str, numbers[:_MAX_LISTED]))
    return f"{listed}, …" if len(numbers) > _MAX_LISTED else listed
