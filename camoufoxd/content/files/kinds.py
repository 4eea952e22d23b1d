"""The table of file types: how to recognise each, and its converter."""

import gzip
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple, NoReturn
from urllib.parse import urlsplit

import filetype  # type: ignore[import-untyped]

from camoufoxd.content.blocks import Block, Layout
from camoufoxd.content.draft import Draft
from camoufoxd.content.files.fetched import Fetched
from camoufoxd.content.files.pdf.screenshot import is_pdf
from camoufoxd.content.files.text import links_in, sectioned
from camoufoxd.content.html.dom import decode_html
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large, unreadable
from camoufoxd.web.response import media_type

_HEAD_BYTES = 8192
_UNDECLARED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_HTML_START = re.compile(
    r"\s*(?:(?:<\?xml[^>]*>|<!--.*?-->)\s*)*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
# The bytes that the MIME Sniffing standard says no text has.
_BINARY = re.compile(r"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_FAMILIES = {"image": "an image", "audio": "audio", "video": "a video", "font": "a font"}
_ARCHIVES = ("zip", "tar", "rar", "gz", "bz2", "7z", "xz", "zst", "lz", "lz4", "Z", "deb", "rpm")
_ZIP = b"PK\x03\x04"
_GZIP = b"\x1f\x8b\x08"
# The container of Office's formats up to 2003.
_COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PACKAGE_PARTS = re.compile(rb"\[Content_Types\]\.xml|mimetype|_rels/|docProps/|content\.xml")


@dataclass(frozen=True)
class File:
    body: bytes
    # The whole header, which may be empty.
    content_type: str
    url: str
    path: PurePosixPath
    fragment: str
    deadline: float

    @property
    def media_type(self) -> str:
        return media_type(self.content_type)

    @cached_property
    def head(self) -> str:
        return decode_html(self.body[:_HEAD_BYTES], self.content_type)

    @property
    def text(self) -> str:
        return decode_html(self.body, self.content_type)


class FileType(NamedTuple):
    recognises: Callable[[File], object]
    # To a draft, or to HTML that is then converted like any page.
    convert: Callable[[File], Draft | str]


def from_file(fetched: Fetched, url: str) -> Draft | str:
    path = PurePosixPath(urlsplit(url).path.lower())
    return _convert(File(url=url, path=path, **fetched._asdict()))


def _convert(file: File) -> Draft | str:
    if len(file.body) > MAX_FILE_BYTES:
        raise too_large("file", MAX_FILE_BYTES)
    return next(kind for kind in FILE_TYPES.values() if kind.recognises(file)).convert(file)


def _is_package(file: File) -> bool:
    """Looks for the names of typical parts: in the zip's directory at its end, or at its start."""
    ends = file.body[:_HEAD_BYTES] + file.body[-64 * _HEAD_BYTES :]
    return file.body.startswith(_ZIP) and _PACKAGE_PARTS.search(ends) is not None


def _is_binary(file: File) -> bool:
    # Magic numbers are short, so text can start like one ("BM", "MZ").
    is_image = file.media_type.startswith("image/") and not file.head.lstrip().startswith("<")
    return is_image or len(_BINARY.findall(file.head)) > len(file.head) / 100


def _is_html(file: File) -> bool:
    looks_like_html = _HTML_START.match(file.head) or file.path.suffix in (".html", ".htm")
    is_undeclared = file.media_type in (*_UNDECLARED, "application/pdf")
    return file.media_type in _HTML_TYPES or bool(is_undeclared and looks_like_html)


def _is_markdown(file: File) -> bool:
    return "markdown" in file.media_type or file.path.suffix in (".md", ".markdown", ".mdx")


def _markdown(file: File) -> Draft:
    text = file.text
    return Draft(sectioned(text, "verbatim"), links=links_in(text, file.url))


# The converters' libraries are slow to load, so that waits until one is needed.


def _pdf(file: File) -> Draft:
    from camoufoxd.content.files.pdf.convert import from_pdf

    return from_pdf(file.body, file.fragment, file.deadline)


def _office(file: File) -> Draft:
    from camoufoxd.content.files.office.convert import from_old_format, from_package

    return from_package(file.body) if file.body.startswith(_ZIP) else from_old_format(file.body)


def _gunzip(file: File) -> Draft | str:
    try:
        body = gzip.GzipFile(fileobj=BytesIO(file.body)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise unreadable("a damaged or incomplete archive (GZ)") from None
    if len(body) > MAX_FILE_BYTES:
        raise too_large("unpacked file", MAX_FILE_BYTES)
    # A file can be made to unpack to itself.
    if body.startswith(_GZIP):
        _refuse(file)
    content_type = file.content_type if file.media_type.startswith("text/") else ""
    path = PurePosixPath(str(file.path).removesuffix(".gz"))
    return _convert(replace(file, body=body, content_type=content_type, path=path))


def _refuse(file: File) -> NoReturn:
    found = filetype.guess(file.body[:_HEAD_BYTES])
    family = (found.mime if found else file.media_type).partition("/")[0]
    what = _FAMILIES.get(family, "a binary file")
    if found:
        what = "an archive" if found.extension in _ARCHIVES else what
        what += f" ({found.extension.upper()})"
    advice = (
        "Take a screenshot of this URL to see it" if family == "image" else "Use another source"
    )
    raise unreadable(f"{what}, not text", advice)


# The first type that recognises a file converts it. Magic numbers come before Content-Type, which
# servers often get wrong.
FILE_TYPES = {
    "PDF": FileType(lambda file: is_pdf(file.body, file.content_type), _pdf),
    "office file or e-book": FileType(_is_package, _office),
    "older office file": FileType(
        lambda file: file.body.startswith((_COMPOUND, b"{\\rtf")), _office
    ),
    "gzip": FileType(lambda file: file.body.startswith(_GZIP), _gunzip),
    "binary": FileType(_is_binary, _refuse),
    "HTML": FileType(_is_html, lambda file: file.text),
    "PDF by its Content-Type": FileType(lambda file: file.media_type == "application/pdf", _pdf),
    "Markdown": FileType(_is_markdown, _markdown),
    "text": FileType(lambda file: True, lambda file: Draft(Layout([Block("verbatim", file.text)]))),
}
