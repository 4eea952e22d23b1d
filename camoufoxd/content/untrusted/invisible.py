"""Removes characters that a model reads, or a terminal obeys, but a person does not see."""

import re
from itertools import accumulate

_NEVER_NEEDED = (
    r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f"  # controls
    r"\ud800-\udfff"  # lone surrogates, which cannot be encoded
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # bidi marks, overrides and isolates
    r"\xad\u034f\u200b\u2060-\u2064\ufeff\ufff9-\ufffb\U0001d173-\U0001d17a"  # zero width
    r"\u115f\u1160\u3164\uffa0"  # Hangul fillers: letters that draw nothing
    r"\U000e0000-\U000e007f"  # tags, an invisible copy of ASCII
)
_JOINERS = r"\u200c\u200d\u180e"
_SELECTORS = r"\ufe00-\ufe0f\U000e0100-\U000e01ef"
# Arabic and its neighbours, the Indic scripts, Tibetan, Myanmar, Khmer, Mongolian and the like.
_JOINING_SCRIPTS = (
    r"\u0590-\u109f\u1780-\u180d\u1820-\u1cff\u2d30-\u2d7f\ua800-\uabff\ufb1d-\ufdff\ufe70-\ufefc"
    r"\U00010a00-\U00011fff\U0001e900-\U0001e95f"
)
_EMOJI = r"\u2190-\u2bff\ufe0f\U0001f000-\U0001faff"

_TERMINAL_ESCAPE = (
    r"\x1b\[[0-?]*+[ -/]*+[@-~]|\x9b[0-9;?]++[@-~]"
    r"|\x1b[\]PX^_][^\x07\x1b\x9c\n]*+(?:\x07|\x9c|\x1b\\)|\x1b[()][0-9A-Z]"
)
# The only three emoji that are spelt with tags. Any other "flag" could carry a message.
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)

_SUSPECT = re.compile(rf"[{_NEVER_NEEDED}{_JOINERS}{_SELECTORS}\r\x0b\x0c\x85]")
_UNWANTED = re.compile(
    rf"(?=[{_NEVER_NEEDED}])"
    rf"(?:(?<=\U0001f3f4)(?P<flag>{_FLAGS})|{_TERMINAL_ESCAPE}|[{_NEVER_NEEDED}])"
)
# One selector picks a glyph; a row of them, or one after a Latin letter, carries data.
_STRAY_SELECTOR = re.compile(
    rf"[{_SELECTORS}](?<![^\x00-\x22\x24-\x29\x2b-\x2f\x3a-\x7f{_SELECTORS}{_JOINERS}].)"
)
_STRAY_JOINER = re.compile(
    rf"[{_JOINERS}](?<![{_JOINING_SCRIPTS}].)(?![{_JOINING_SCRIPTS}])"
    rf"(?!(?<=[{_EMOJI}]\u200d)[{_EMOJI}])"
)
_LATIN_OR_ALIKE = r"[a-zA-Z*\u0370-\u052f\uff21-\uff5a]"
_SEAM = re.compile(
    rf"(?<={_LATIN_OR_ALIKE})[\u200b-\u200f\u2060-\u2064\ufeff]++(?={_LATIN_OR_ALIKE})"
)
_ODD_LINE_END = re.compile(r"\r(?!\n)|[\x0b\x0c\x85]")


def remove_invisible(text: str) -> tuple[str, int]:
    """The text as a person sees it, and how many characters were taken out."""
    if not _SUSPECT.search(text):
        return text, 0
    visible = _UNWANTED.sub(lambda found: found["flag"] or "", text)
    visible = _STRAY_JOINER.sub("", _STRAY_SELECTOR.sub("", visible))
    # Dropping these would run two lines together; keeping them lets one overwrite the other.
    visible, line_ends = _ODD_LINE_END.subn("\n", visible)
    return visible, len(text) - len(visible) + line_ends


def find_seams(text: str) -> list[int]:
    """The offsets in the visible text at which zero-width characters parted two letters."""
    return list(accumulate(len(remove_invisible(part)[0]) for part in _SEAM.split(text)[:-1]))
