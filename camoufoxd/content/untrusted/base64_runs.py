"""Finds base64 in a text: runs that encode other text, and long runs of binary data."""

import binascii
import re
import string
from collections.abc import Iterator

from camoufoxd.content.untrusted.folding import Span

# Shorter than any phrase we look for would be, once encoded.
_MIN_MESSAGE_CHARS = 20
# Longer than a SHA-512 digest or an Ed25519 key, which a reader may want.
_MIN_OPAQUE_CHARS = 100

_ALPHABET = (string.ascii_letters + string.digits + "+/_-").encode()
# Searching for a row of "x" is several times faster than searching for a class of characters.
_SHAPE = bytes(ord("x") if byte in _ALPHABET else 32 for byte in range(256))
_RUN = re.compile(b"x" * _MIN_MESSAGE_CHARS + b"x*")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_WORD = re.compile("[a-z]{3,}")
_PADDING = re.compile("={0,2}")

_CODE_OR_URL = re.compile(
    # A fence, also inside a list or a quotation; one left open runs to the end.
    r"^[ \t>]*+(?:(?:[-*+]|\d++[.)])[ ]++)?(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)"
    r"(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*+[ \t\r]*+$|\Z)"
    r"|\\.|(?P<ticks>`{1,8}+)(?!`)(?:[^`\n]++|(?!(?P=ticks)(?!`))`++)*+(?P=ticks)|`++"
    r"|(?:\]\(|://|www\.)\S*+",
    re.MULTILINE,
)


def find_runs(text: str) -> list[Span]:
    """Stretches of base64's alphabet, with their padding. Most are paths or identifiers."""
    shape = text.encode("ascii", "replace").translate(_SHAPE)
    if not _RUN.search(shape):
        return []
    return [
        (run.start(), padding.end())
        for run in _RUN.finditer(shape)
        if (padding := _PADDING.match(text, run.end()))
    ]


def decode_run(run: str) -> str | None:
    """The text that the run encodes, if it is text."""
    try:
        return binascii.a2b_base64(run.encode().translate(_URL_SAFE) + b"==").decode()
    except ValueError:
        return None


def opaque_runs(markdown: str, runs: list[Span]) -> Iterator[Span]:
    """Those of `runs` that are long, unreadable, and outside code and URLs."""
    protected = (found.span() for found in _CODE_OR_URL.finditer(markdown))
    protected_start = protected_end = 0
    for start, end in runs:
        if end - start >= _MIN_OPAQUE_CHARS and _is_opaque(markdown[start:end]):
            while protected_end <= start:
                protected_start, protected_end = next(protected, (len(markdown), len(markdown)))
            if start < protected_start:
                yield start, end


def _is_opaque(run: str) -> bool:
    """False for hex, digits, gene sequences, rules of dashes, paths and long identifiers."""
    if run.isalpha() or run in (run.lower(), run.upper()) or not run.strip(string.hexdigits + "x"):
        return False
    # Random base64 has about 15% of its characters in such "words".
    return sum(map(len, _WORD.findall(run))) < 0.45 * len(run)
