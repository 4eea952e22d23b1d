"""What happened on an open page."""

from typing import Literal

from camoufoxd.notes.kind import Kind


@Kind
def bot_check() -> str:
    return "The page is a bot check, which has not passed by itself."


@Kind
def led_to_file() -> str:
    return "The action led to a file, shown here. The page itself has not moved."


@Kind
def led_to_download() -> str:
    return "The action started a download, which has no text to show. The page has not moved."


@Kind
def led_to_page() -> str:
    return "The action led to a new page, shown from its start."


@Kind
def unchanged() -> str:
    return "The page's text has not changed; if a change is due, use wait_for."


@Kind
def text_gone(count: int) -> str:
    return f"{count} characters have gone from the page."


@Kind
def changes_cut(shown: int, total: int) -> str:
    return f"Only {shown} of {total} characters of changes are shown; `view` has the whole page."


@Kind
def controls_cut(listed: int, total: int) -> str:
    return (
        f"Only {listed} of {total} controls are listed; `view` with format snapshot has them all."
    )


@Kind
def cannot_scroll() -> str:
    return "The page could not scroll any further that way."


@Kind
def popup(fate: Literal["followed", "passed over", "closed", "unknown"]) -> str:
    return {
        "followed": "A popup opened, and the id follows it until it closes or you go `back`.",
        "passed over": "A popup opened but kept no page of its own, so the id stays here.",
        "closed": "The popup has closed, and the id is back on the page that opened it.",
        "unknown": "The browser would not say whether a popup opened; the next action checks.",
    }[fate]


@Kind
def dialog_dismissed() -> str:
    return 'A dialog was dismissed. To accept it, repeat the action with dialog: "accept".'


@Kind
def chooser_opened() -> str:
    return "That opens a file chooser. Use the `upload` action on it."


@Kind
def field_reformatted() -> str:
    return "The field reformatted the typed text, and lost none of it."


@Kind
def field_gone() -> str:
    return "The field went away after the typing, so its value could not be checked."


@Kind
def field_keeps_nothing() -> str:
    return "The field only passes keys on to the page, so the text could not be checked."


@Kind
def nothing_to_paste() -> str:
    return "Nothing was pasted: this session has copied no text. Use the `type` action."


@Kind
def value_cut(total: int, limit: int) -> str:
    return f"The value has {total} characters as JSON, so it is given as a string, cut at {limit}."


@Kind
def script_left() -> str:
    return "The page went elsewhere while the script ran, so there is no value."


@Kind
def no_console() -> str:
    return "A gateway shows no console or script errors, so this has only the failed requests."


@Kind
def log_cut(shown: int, total: int) -> str:
    return f"Only the last {shown} of {total} entries are shown."


@Kind
def log_empty() -> str:
    return "Nothing has been logged, and no request has failed."


@Kind
def picture_cut(pixels: int) -> str:
    return f"The picture ends at {pixels} pixels. For the rest, scroll or name a `target`."


@Kind
def closed() -> str:
    return "The page is closed."
