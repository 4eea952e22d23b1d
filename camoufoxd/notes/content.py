"""What converting and cleaning took out of a text."""

from camoufox_client.prose import counted

MAIN_CONTENT_ONLY = "Main content only:"


def injections_replaced(count: int) -> str:
    found = counted(count, "possible prompt injection")
    return f"Replaced {found} with a marker; untrusted.redact: false would keep the wording."


def injections_left(count: int) -> str:
    found = counted(count, "possible prompt injection")
    return f"Found {found}, left in place because untrusted.redact is false."


def base64_shortened(count: int) -> str:
    return f"Shortened {counted(count, 'long base64 run')} to a placeholder."


def invisible_removed(count: int) -> str:
    return f"Removed {counted(count, 'invisible or control character')}."


def main_content_only(share_left_out: float, full_chars: int) -> str:
    return (
        f"{MAIN_CONTENT_ONLY} {share_left_out:.0%} of the page's text was left out as probable "
        f"navigation or clutter. `full` gives the whole page ({full_chars:,} characters)."
    )


def only_target(count: int) -> str:
    return f"Only what `target` matches: {counted(count, 'element')}, and not the rest of the page."


def unnamed_icons() -> str:
    return (
        "A table has icons that the page does not name. Each is given as [icon N], with one N for "
        "those that are alike; a screenshot shows what they are."
    )


def drawing_unread() -> str:
    return "What is marked [chart or drawing] is not text. A screenshot shows it."


def has_next_page() -> str:
    return "This is one of several pages. `nextPage` has the address of the next."


def asks_to_subscribe() -> str:
    return "The page asks readers to subscribe or sign in to read on, so this may be only a teaser."


def for_subscribers() -> str:
    return (
        "The page says that its article is for subscribers. Unless this session is signed in, the "
        "text may be only a teaser."
    )


def no_markup() -> str:
    return "A file has no markup, so this is its text."


def fields_empty(fields: list[str]) -> str:
    return f"No value of the right type is at the ref of: {', '.join(fields)[:300]}."
