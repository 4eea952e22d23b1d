"""What a page has not shown yet, and how to get it."""

from typing import Literal

from camoufox_client.prose import counted

# How the page was got, which decides what is left to try.
Way = Literal["read", "scrolled", "open"]

_TO_GET_THEM = {
    "read": "`read` with `scroll` collects them all.",
    "scrolled": "`scroll` found no more: `open` the page and look for paging or folded groups.",
    "open": "The `scroll` action shows others, and `read` with `scroll` collects them all.",
}


def rows_missing(present: int, stated: int, how: Way) -> str:
    return (
        f"A list or grid says that it has {stated} rows, any header included, and only {present} "
        f"are here. {_TO_GET_THEM[how]}"
    )


def columns_missing(present: int, stated: int, how: Way) -> str:
    return (
        f"A grid says that it has {stated} columns, and only {present} are here. "
        f"{_TO_GET_THEM[how]}"
    )


def rows_recycled(how: Way) -> str:
    return f"A list recycles its rows, so only those near its view are here. {_TO_GET_THEM[how]}"


def loads_more() -> str:
    return f"A list loads more rows on scrolling, so some may be missing. {_TO_GET_THEM['read']}"


def tabs_unloaded(count: int, how: Way) -> str:
    advice = "Click" if how == "open" else "`open` the page and click"
    return f"The content of {counted(count, 'tab')} is not loaded. {advice} a tab to get it."


def components_unread(count: int) -> str:
    return (
        f"This browser cannot look into {counted(count, 'component')}, which may hold text in a "
        "closed shadow root. A screenshot shows it."
    )


def drawn_despite_404() -> str:
    return (
        "The site answered HTTP 404, and its scripts then drew this page. Applications on static "
        "hosts do that for valid addresses, but check that it is the page you wanted."
    )


def scroll_timed_out(seconds: int) -> str:
    return f"Scrolling stopped at its time limit, after {seconds} s, and the page has more."


def scroll_filled(chars: int) -> str:
    return f"Scrolling stopped at its limit of {chars:,} characters, and the page has more."


def data_outstanding() -> str:
    return "A request was still unanswered. If content is missing, name it with `waitFor`."


def timers_running() -> str:
    return (
        "The page's timers were still running, so its text or figures may not be final. To get a "
        "later state, name it with `waitFor`, or `open` the page and `view` it again."
    )


def script_threw() -> str:
    return (
        "The page is nearly blank, and its script threw an error. `open` it, then `view` with "
        "format log shows the error."
    )


def did_without(count: int) -> str:
    return (
        f"Scripts or stylesheets that did not arrive in time: {count}. The page was loaded again "
        "without them, so it may lack content, or show text that they would hide."
    )


def parser_stalled() -> str:
    return (
        "A script or stylesheet did not arrive in time, so this is the page's HTML, not rendered. "
        "It may lack content, or show text that would be hidden."
    )


def part_loading() -> str:
    return "Part of the page still says that it is loading. If you need it, name it with `waitFor`."
