"""What a file holds that its text does not show, and what became of a download."""

from collections.abc import Sequence

from camoufoxd.notes.kind import Kind, counted

_MAX_LISTED = 10


@Kind
def no_tree() -> str:
    return "A file has no accessibility tree, so this is its text."


@Kind
def blank_pages(numbers: Sequence[int], pages: int) -> str:
    return (
        f"{len(numbers)} of the PDF's {pages} pages have no text ({_listed(numbers)}); they may be "
        "scans. `screenshot` with `page` shows one."
    )


@Kind
def recognised_text(numbers: Sequence[int]) -> str:
    return (
        f"The text of {counted(len(numbers), 'page')} ({_listed(numbers)}) is an unseen layer on "
        "a scan, and may differ from the picture. `screenshot` with `page` shows one."
    )


@Kind
def damaged_pages(numbers: Sequence[int]) -> str:
    return f"The PDF is damaged: {counted(len(numbers), 'page')} ({_listed(numbers)}) did not load."


@Kind
def flat_from(number: int) -> str:
    return (
        f"The PDF is too long to lay out in time, so from page {number} on it is flat text: a "
        "table's empty cells leave no gap there, and hidden text may be included."
    )


@Kind
def hidden_left_out() -> str:
    return "Text that the file hides from its readers was left out."


@Kind
def hidden_unchecked() -> str:
    return "Text that is hidden in this old format cannot be told apart, and may be included."


@Kind
def formulas_uncomputed(cells: int) -> str:
    return f"{counted(cells, 'formula')} had no stored value, which leaves such a cell empty here."


@Kind
def pictured_page(number: int, pages: int) -> str:
    advice = " Choose another with `page`." if pages > 1 else ""
    return f"This is page {number} of {pages}.{advice}"


@Kind
def saved_a_page() -> str:
    return (
        "The site sent a web page. If you expected a file, `read` this URL: it may ask for a "
        "login, or link to the file."
    )


@Kind
def old_downloads_removed(files: int) -> str:
    return f"To make room, {counted(files, 'download')} older than a day had to be deleted."


def _listed(numbers: Sequence[int]) -> str:
    listed = ", ".join(map(str, numbers[:_MAX_LISTED]))
    return f"{listed}, …" if len(numbers) > _MAX_LISTED else listed
