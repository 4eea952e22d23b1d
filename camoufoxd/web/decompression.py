"""Undoes a Content-Encoding piece by piece, so that a bomb never has to fit in memory."""

import zlib
from collections.abc import Iterator

from camoufox_client.wire import CamoufoxError
from camoufoxd.web.response import Response

ACCEPTED = "gzip, deflate, br"
GZIP_MAGIC = b"\x1f\x8b"
# S3 repeats `aws-chunked` from the upload, though it sends the plain file.
_NO_COMPRESSION = ("identity", "none", "utf-8", "utf8", "binary", "aws-chunked")
_PIECE_BYTES = 256 * 1024


def encodings_in(response: Response) -> list[str]:
    """The compressions that its Content-Encoding names, innermost first."""
    named = response.headers.get("content-encoding", "").lower().replace(",", " ").split()
    return [each.removeprefix("x-") for each in named if each not in _NO_COMPRESSION]


def holds_gzip(start: bytes) -> bool:
    """Whether the gzip stream that starts so has another inside it."""
    try:
        return zlib.decompressobj(31).decompress(start, len(GZIP_MAGIC)) == GZIP_MAGIC
    except zlib.error:
        return False


def damaged() -> CamoufoxError:
    return CamoufoxError(
        "navigation_failed",
        "The site's answer is damaged, or compressed in a way that was not asked for. "
        "Try again, or use another source.",
    )


class Decompressor:
    """For a body that is not compressed, and the base of the others."""

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Pieces of bounded size, some of which may be empty."""
        yield data

    def is_finished(self) -> bool:
        return True


def decompressor_for(encodings: list[str]) -> Decompressor:
    if encodings in (["gzip"], ["deflate"]):
        return _Zlib()
    if encodings == ["br"]:
        return _Brotli()
    if encodings:
        raise damaged()
    return Decompressor()


class _Zlib(Decompressor):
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


class _Brotli(Decompressor):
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
