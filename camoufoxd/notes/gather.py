"""What `gather` left unread or unshown."""

from camoufox_client.params import MAX_GATHERED_PAGES
from camoufox_client.prose import counted


def pending(count: int) -> str:
    return (
        f"The time (timeoutMs) ended with {counted(count, 'page')} known to be left, so this is "
        "from the others. Make the same call again to go on."
    )


def more_pages(count: int) -> str:
    advice = "raise `maxPages` for them"
    if count >= MAX_GATHERED_PAGES:
        advice = "that is the limit for one call, so gather one part of them at a time"
    return f"There are more pages than the {count} that were asked for; {advice}."


def too_much_text() -> str:
    return "The pages have more text than one call may hold. Ask for the rest in another."


def capped(ceiling: int) -> str:
    return f"`maxChars` is held to {ceiling} (read.maxCharsCeiling)."


def robots_forbid(count: int) -> str:
    return f"The site's robots.txt forbids {counted(count, 'page')}, left out here."


def crawl_delay(seconds: float) -> str:
    return f"The site's robots.txt asks for {seconds:g} s between pages."


def endless(count: int) -> str:
    return (
        f"Left out: {counted(count, 'link')} to dates or query strings that seemed to have no end. "
        "Name any that you need in `urls`."
    )


def redirected_away(count: int) -> str:
    return f"Left out: {counted(count, 'page')} that redirected away from the site's path."


def lists_unread(count: int) -> str:
    return f"Of the site's sitemaps, {count} could not be read, so pages may be missing."


def lists_too_large(count: int) -> str:
    return (
        f"Of the site's sitemaps, {count} could not be read for being too large, so pages that "
        "nothing links to may be missing."
    )


def robots_refused(status: int) -> str:
    return (
        f"The site would not hand over its robots.txt (HTTP {status}), so it was crawled as if it "
        "had no rules."
    )


def filtered_out(count: int) -> str:
    return (
        f"Left out by `include` or `exclude`: {counted(count, 'page')}, with any that only they "
        "link to."
    )


def none_included() -> str:
    return "No page fits `include` and `exclude`. They take globs such as /api/* or *.pdf."


def searched_unrendered(count: int) -> str:
    return (
        f"{counted(count, 'page')} went unrendered, so text that scripts would add was not "
        "searched. With `site`, `render: true` renders all."
    )


def not_rendered(count: int) -> str:
    return (
        f"Left out: the passages of {counted(count, 'page')} that matched but could not be "
        "rendered now. Try again, or search their unrendered copies with `render: false`."
    )


def incomplete(count: int) -> str:
    return f"{counted(count, 'page')} may lack content; `read` says why, and how to get it."


def about_passages(places: list[int], note: str) -> str:
    subject = "passage" if len(places) == 1 else "passages"
    return f"On the page of {subject} {', '.join(map(str, places))}: {note}"


def about_pages(count: int, note: str) -> str:
    return f"On {counted(count, 'page')}: {note}"


def more_page_notes(count: int) -> str:
    return f"The pages have {counted(count, 'further note')}. `read` gives each page's own."


def nothing_matches() -> str:
    return "No passage has any of the words. Try others."


def best_too_long(chars: int) -> str:
    return (
        f"The best passage has {chars} characters, and there is no room for it whole. "
        "Raise `maxChars`."
    )


def nothing_stored(*, is_off: bool) -> str:
    reason = "The store is off (store.enabled)" if is_off else "No page has been stored yet"
    return f"{reason}. Give `urls`, `query` or `site`."
