"""What an answer in records lacks, and where a read of several pages stopped."""

from typing import Literal

from camoufox_client.prose import counted

Stop = Literal["end", "limit", "loop", "repeat", "off site", "time", "size"]
_STOPS: dict[Stop, str] = {
    "end": "which links to no next page on its host",
    "limit": "because of maxPages",
    "loop": "whose next link leads back to a page already read",
    "repeat": "since the next page only repeats earlier ones",
    "off site": "whose next link leads to another site",
    "time": "because the time ran out (timeoutMs)",
    "size": "because the text is too large to hold more",
}
_GO_ON = " `nextPage` has the address to go on from."


def no_records() -> str:
    return (
        "No records here: no declared data, table or repeated cards were found. "
        '`format: "markdown"` gives the text.'
    )


def broken_json_ld(count: int) -> str:
    return f"Left out {counted(count, 'JSON-LD block')} with invalid JSON."


def declared_cut() -> str:
    return "The page declares too much data, so the last of it was left out."


def titles_left_out(count: int) -> str:
    return f"Left out {counted(count, 'title row')} above a header; Markdown has all rows."


def records_matching(count: int, total: int) -> str:
    return f"Only the records with all the words of `find`: {count} of {total}."


def record_cut(chars: int, ceiling: int) -> str:
    whole = "A larger maxChars and maxBytes give it whole"
    if chars > ceiling:
        whole = f"That is over the ceiling of {ceiling} (read.maxCharsCeiling)"
    return (
        f"The values named in `@cut` were shortened to fit a record of {chars} characters. {whole}."
    )


def pages_read(count: int, stop: Stop) -> str:
    go_on = _GO_ON if stop in ("limit", "time", "size") else ""
    return f"Read {counted(count, 'page')}, and stopped at page {count}, {_STOPS[stop]}.{go_on}"


def next_page_failed(count: int, code: str, message: str) -> str:
    return (
        f"Read {counted(count, 'page')}, and stopped since page {count + 1} failed.{_GO_ON} "
        f"{code}: {message}"
    )


def repeats_dropped(count: int, what: Literal["record", "paragraph"]) -> str:
    return f"Dropped {counted(count, what)} that an earlier page had."


def on_pages(numbers: list[int], note: str) -> str:
    return f"On page {', '.join(map(str, numbers))}: {note}"
