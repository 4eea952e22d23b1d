"""What happened on an open page."""

from typing import Literal

from camoufox_client.prose import counted


def bot_check() -> str:
    return "The page is a bot check, which has not passed by itself. `ask_person` asks the user."


def led_to_file() -> str:
    return "The action led to a file, shown here. The page itself has not moved."


def led_to_download() -> str:
    return "The action started a download, which has no text to show. The page has not moved."


def modal_open() -> str:
    return "A dialog is open, and what it covers is left out."


def reloaded() -> str:
    return "The page loaded again. Lines not shown here are as before, and keep their refs."


def modal_closed() -> str:
    return "The dialog has closed."


def unchanged() -> str:
    return "The page's text has not changed; if a change is due, use wait_for."


def changes_cut(shown: int, total: int) -> str:
    return f"Only {shown} of {total} characters of changes are shown; `view` has the whole page."


def echoes_cut(listed: int, total: int) -> str:
    return f"Only the last {listed} of the {total} elements that were acted on are named."


def matches_cut(listed: int, total: int) -> str:
    return f"Only {listed} of {total} matching lines are shown. Add a word, or raise maxChars."


def cannot_scroll() -> str:
    return "The page could not scroll any further that way."


def popup(fate: Literal["followed", "passed over", "closed", "unknown"]) -> str:
    return {
        "followed": "A popup opened, and the id follows it until it closes or you go `back`.",
        "passed over": "A popup opened but kept no page of its own, so the id stays here.",
        "closed": "The popup has closed, and the id is back on the page that opened it.",
        "unknown": "The browser would not say whether a popup opened; the next action checks.",
    }[fate]


def dialog_dismissed() -> str:
    return 'A dialog was dismissed. To accept it, repeat the action with dialog: "accept".'


def chooser_opened() -> str:
    return "That opens a file chooser. Use the `upload` action on it."


def field_reformatted() -> str:
    return "The field reformatted the typed text, and lost none of it."


def field_gone() -> str:
    return "The field went away after the typing, so its value could not be checked."


def field_keeps_nothing() -> str:
    return "The field only passes keys on to the page, so the text could not be checked."


def nothing_to_paste() -> str:
    return "Nothing was pasted: this session has copied no text. Use the `type` action."


def value_cut(total: int, limit: int) -> str:
    return f"The value has {total} characters as JSON, so it is given as a string, cut at {limit}."


def script_left() -> str:
    return "The page went elsewhere while the script ran, so there is no value."


def no_console() -> str:
    return (
        "A gateway shows no console, so this has only the failed requests, and the uncaught errors "
        "since the first action."
    )


def log_cut(shown: int, total: int) -> str:
    return f"Only the last {shown} of {total} entries are shown."


def log_empty() -> str:
    return "Nothing has been logged, and no request has failed."


def picture_cut(pixels: int) -> str:
    return f"The picture ends at {pixels} pixels. For the rest, scroll or name a `target`."


def picture_scaled(scale: float, is_open: bool) -> str:
    words = f"The picture is scaled to {scale:.0%}, to fit what models accept."
    if is_open:
        words += " Until the next screenshot or resize, give @x,y in the picture's pixels."
    return words


def point_scaled() -> str:
    return "The point was taken in the pixels of the last screenshot, which was scaled."


def already_gone() -> str:
    return "The target was not there when the wait began."


def insert_unchecked() -> str:
    return "This field does not tell where its caret is, so the result was not checked."


def still_working(work: Literal["text", "request"]) -> str:
    cause = "The text is still changing" if work == "text" else "A request is still unanswered"
    return f'{cause}, so more may come. To wait for it, use wait_for with text: "quiet".'


def requests_failed(count: int) -> str:
    return (
        f"{counted(count, 'request')} failed meanwhile. `view` with format requests and `find` "
        "gives the replies."
    )


def errors_thrown(count: int) -> str:
    return f"The page threw {counted(count, 'uncaught error')} meanwhile."


def no_requests() -> str:
    return "No request matches. `find` looks for its words in the method, status and address."


def assets_unlisted(count: int) -> str:
    return f"{count} scripts, styles, pictures and the like are left out; `find` matches them too."


def requests_incomplete() -> str:
    return (
        "A gateway gives only this document's requests, and methods and bodies only for fetch "
        "and XMLHttpRequest since its first action."
    )


def closed() -> str:
    return "The page is closed."
