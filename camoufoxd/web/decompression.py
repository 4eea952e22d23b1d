"""Undoes a Content-Encoding piece by piece, so that a bomb never has to fit in memory."""

import zlib
from collections.abc import Iterator
from typing import Protocol

from camoufox_client.wire import CamoufoxError

ACCEPTED = "gzip, deflate, br"
_PIECE_BYTES = 256 * 1024


class Decompressor(Protocol):
    def feed(self, data: bytes) -> Iterator[bytes]:
        """Pieces of bounded size, some of which may be empty."""

    def is_finished(self) -> bool: ...


def decompressor_for(encoding: str) -> Decompressor | None:
    """None where the body is not compressed."""
    encoding = encoding.strip().lower()
    if encoding in ("gzip", "x-gzip", "deflate"):
        return _Zlib()
    if encoding == "br":
        return _Brotli()
    if encoding in ("", "identity", "none", "utf-8"):
        return None
    raise damaged()


def damaged() -> CamoufoxError:
    return CamoufoxError(
        "navigation_failed",
        "The site's answer is damaged, or compressed in a way that was not asked for. "
        "Try again, or use another source.",
    )


class _Zlib:
    def __init__(self) -> None:
        self._inflater: zlib._Decompress | None = None

    def feed(self, data: bytes) -> Iterator[bytes]:
        # Some servers send "deflate" without its zlib wrapper.
        is_wrapped = data[0] == 0x1F or data[0] & 0x0F == zlib.DEFLATED
        inflater = self._inflater = self._inflater or zlib.decompressobj(47 if is_wrapped else -15)
        while not inflater.eof:
            try:
                piece = inflater.decompress(data, _PIECE_BYTES)
            except zlib.error:
                raise damaged() from None
            if not piece:
                return
            yield piece
            data = inflater.unconsumed_tail

    def is_finished(self) -> bool:
        return bool(self._inflater and self._inflater.eof)


class _Brotli:
    def __init__(self) -> None:
        import brotli  # type: ignore[import-untyped]

        self._decompressor = brotli.Decompressor()
        self._error = brotli.error

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self.is_finished():
            try:
                piece = self._decompressor.process(data, output_buffer_limit=_PIECE_BYTES)
            except self._error:
                raise damaged() from None
            if not piece and self._decompressor.can_accept_more_data():
                return
            yield piece
            data = b""

    def is_finished(self) -> bool:
        return bool(self._decompressor.is_finished())
