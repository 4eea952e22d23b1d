"""What a page was compared with."""

from datetime import datetime

from camoufox_client.prose import duration


def _copy(date: datetime, age_ms: int) -> str:
    return f"the copy of {date:%Y-%m-%d %H:%M} UTC ({duration(age_ms)} ago)"


def differs(date: datetime, age_ms: int) -> str:
    return (
        f"Only what differs from {_copy(date, age_ms)}: lines with - are gone, and those with + "
        "are new. The next comparison is with the page as it is now."
    )


def same(date: datetime, age_ms: int, *, is_whole: bool) -> str:
    if is_whole:
        return f"No changes since {_copy(date, age_ms)}."
    return (
        f"No changes in the main content since {_copy(date, age_ms)}. The rest of the page "
        "differs; `full` compares that too."
    )


def new_since_unrendered(date: datetime, age_ms: int) -> str:
    return (
        f"Only the lines that {_copy(date, age_ms)} lacks. It was not rendered, so some may be "
        "what scripts add, and its own lines are not shown, as they may have been hidden. The next "
        "comparison is with the page as it is now, and shows both."
    )


def no_copy() -> str:
    return "There is no stored copy to compare with, so this is the whole page."


def only_in_memory() -> str:
    return "This copy is not written to disk, so it can be compared with until the daemon stops."


def other_converter() -> str:
    return "Another version of camoufoxd made the earlier copy, so some differences may be its own."
