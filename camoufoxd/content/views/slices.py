"""Cutting a text into pieces that end where a reader would pause."""

_BREAKS = ("\n\n", "\n", ". ", "。", " ")
# A slice ends at a break only if there is one in this last fraction of it.
_NEAR = 0.25


def slice_text(text: str, offset: int, max_chars: int, max_bytes: int | None) -> str:
    """The next piece from `offset`: within the limits, but never less than one character."""
    piece = text[offset : offset + max_chars]
    if max_bytes is not None:
        piece = piece[:max_bytes].encode()[:max_bytes].decode(errors="ignore")
    if offset + len(piece) >= len(text):
        return piece
    earliest = int(len(piece) * (1 - _NEAR))
    for mark in _BREAKS:
        if (place := piece.rfind(mark, earliest)) >= 0:
            return piece[: place + len(mark)]
    return piece or text[offset]


def fits(text: str, max_chars: int, max_bytes: int | None) -> bool:
    return len(text) <= max_chars and (max_bytes is None or len(text.encode()) <= max_bytes)
