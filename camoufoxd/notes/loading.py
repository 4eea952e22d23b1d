"""How a page was got, and how far it had come."""

from camoufox_client.prose import duration


def from_cache(age_ms: int) -> str:
    return f"From the cache, loaded {duration(age_ms)} ago; `fresh` loads it anew."


def offsets_moved() -> str:
    return "The page had to be loaded anew, so offsets may have moved."


def unrendered(reason: str = "") -> str:
    return f"The page was not rendered, so what its scripts would add is missing. {reason}".strip()


def address_unreported() -> str:
    return "The browser did not report the final address; this is the one asked for."


def unfinished() -> str:
    return (
        "The page had not finished rendering when it was read, so content may be missing. "
        "Read it again, or name what to wait for with `waitFor`."
    )


def very_short() -> str:
    return "The page is very short. If more was to come, name it with `waitFor`."


def selector_absent(waited_ms: int) -> str:
    return (
        f"The `waitFor` selector did not appear within {waited_ms} ms (read.waitForTimeoutMs). "
        "This is the page without it."
    )


def selector_unchecked(*, is_invalid: bool) -> str:
    reason = "it is not a valid CSS selector" if is_invalid else "no page was rendered"
    return f"`waitFor` could not be checked: {reason}."


def requests_refused(count: int) -> str:
    return (
        f"The guard refused {count} of the page's own requests, to private or blocked destinations."
    )


def kept_from_hosts(count: int, hosts: list[str]) -> str:
    named = f" ({', '.join(hosts)})" if hosts else ""
    return (
        f"Hosts outside this session's `sites`, whose frames and data the page was refused: "
        f"{count}{named}. Content may be missing."
    )


def frames_unread(count: int, hosts: list[str]) -> str:
    named = f" (from {', '.join(hosts)})" if hosts else ""
    return (
        f"Frames out of reach, whose text is not included: {count}{named}. "
        'The full page links to each as "Frame not read"; read that address to get it.'
    )


def noscript_version() -> str:
    return "The page rendered almost nothing, so this is its <noscript> version."


def without_cookies() -> str:
    return "Pages that hang were holding up the session, so this was loaded without its cookies."


def error_status(status: int) -> str:
    return f"The site answered HTTP {status}."


def picture_unfinished() -> str:
    return "The page had not finished loading when the picture was taken."
