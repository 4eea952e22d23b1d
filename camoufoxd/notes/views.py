"""Which part of a text an answer shows."""

from typing import Literal

from camoufox_client.prose import counted


def end_of_text(offset: int) -> str:
    return f"This is the end of the text, from offset {offset}."


def cut(
    start: int, end: int, total: int, by: Literal["maxBytes", "maxChars", "ceiling"], limit: int
) -> str:
    cause = f"{by} ({limit})"
    if by == "ceiling":
        cause = f"the ceiling of {limit} (read.maxCharsCeiling); a larger maxChars gives no more"
    return f"Characters {start} to {end} of {total}, cut by {cause}. Go on with offset {end}."


def links_cut(listed: int, total: int) -> str:
    return f"Only the first {listed} links of {total} are listed; `read` takes a larger `maxLinks`."


def links_not_kept(kept: int) -> str:
    return (
        f"Only a page's first {kept} links can be listed. Any others are in the text, with `full`."
    )


def no_links_on_site(others: int) -> str:
    return f"No link is on this site; without `sameSite` the list has {counted(others, 'link')}."


def starts_at_anchor(offset: int) -> str:
    return f"Starts at the URL's #anchor, offset {offset}; offset 0 is the top."


def anchor_outside_main() -> str:
    return "The URL's #anchor is outside the main content; `full` starts there."


def shorter_ways() -> str:
    return "`outline` lists the headings, and `find` gets just a passage."


def is_outline() -> str:
    return "This is the outline. Without it, read a part by its offset."


def deeper_headings(count: int, depth: int, deepest: int, *, to_fit: bool) -> str:
    return (
        f"Left out{' to fit' if to_fit else ''}: {counted(count, 'heading')} below depth {depth}. "
        f"`depth` {deepest} lists them all."
    )


def no_outline() -> str:
    return "The page has no headings, so it has no outline. Use `find`, or read it by `offset`."


def only_passages() -> str:
    return "Only the passages that match `find` are shown."


def outside_main() -> str:
    return "A passage marked `full` is outside the main content: read from its offset with `full`."


def nothing_matches() -> str:
    return "Nothing matches those words. Try others, or `outline`."


def more_passages(count: int) -> str:
    match = "passage matches" if count == 1 else "passages match"
    return (
        f"At least {count} more {match} than shown. "
        "To see others, use more exact words, or read on from an offset."
    )


def part_of_entry(offset: int, chars: int) -> str:
    return f"The first passage's whole entry did not fit: it has {chars} chars at offset {offset}."


def passage_cut(offset: int) -> str:
    return f"The passage was cut to fit; it goes on at offset {offset}."
