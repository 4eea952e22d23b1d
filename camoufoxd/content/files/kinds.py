"""Recognises a file's type, and passes it to that type's converter."""

import gzip
import re
import zlib
from io import BytesIO
from urllib.parse import urlsplit

import filetype  # type: ignore[import-untyped]

from camoufox_client.wire import CamoufoxError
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
_PDF_TYPE = "application/pdf"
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


def from_file(file: Fetched, url: str) -> Draft | str:
    """A draft, or HTML that is then converted like any page.

    Magic numbers come before Content-Type, which servers often get wrong.
    """
    if len(file.body) > MAX_FILE_BYTES:
        raise too_large("file", MAX_FILE_BYTES)
    path = urlsplit(url).path.lower()
    if file.body.startswith(_GZIP):
        file = _unpacked(file)
        path = path.removesuffix(".gz")
    body = file.body
    if is_pdf(body, file.content_type):
        return _from_pdf(file)
    if _is_package(body) or body.startswith((_COMPOUND, b"{\\rtf")):
        return _from_office(body)
    declared = media_type(file.content_type)
    head = decode_html(body[:_HEAD_BYTES], file.content_type)
    # Other magic numbers are short, so text can start like one ("BM", "MZ").
    is_image = declared.startswith("image/") and not head.lstrip().startswith("<")
    if is_image or len(_BINARY.findall(head)) > len(head) / 100:
        raise _not_text(body, declared)
    text = decode_html(body, file.content_type)
    looks_like_html = _HTML_START.match(head) or path.endswith((".html", ".htm"))
    if declared in _HTML_TYPES or (looks_like_html and declared in (*_UNDECLARED, _PDF_TYPE)):
        return text
    if declared == _PDF_TYPE:
        return _from_pdf(file)
    if "markdown" in declared or path.endswith((".md", ".markdown", ".mdx")):
        return Draft(sectioned(text, "verbatim"), links=links_in(text, url))
    return Draft(Layout([Block("verbatim", text)]))


def _is_package(body: bytes) -> bool:
    """An office file or an e-book, by the names of typical parts at either end of its zip."""
    ends = body[:_HEAD_BYTES] + body[-64 * _HEAD_BYTES :]
    return body.startswith(_ZIP) and _PACKAGE_PARTS.search(ends) is not None


# The converters' libraries are slow to load, so that waits until one is needed.


def _from_pdf(file: Fetched) -> Draft:
    from camoufoxd.content.files.pdf.convert import from_pdf

    return from_pdf(file.body, file.fragment, file.deadline)


def _from_office(body: bytes) -> Draft:
    from camoufoxd.content.files.office.convert import from_old_format, from_package

    return from_package(body) if body.startswith(_ZIP) else from_old_format(body)


def _unpacked(file: Fetched) -> Fetched:
    try:
        body = gzip.GzipFile(fileobj=BytesIO(file.body)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise unreadable("a damaged or incomplete archive (GZ)") from None
    if len(body) > MAX_FILE_BYTES:
        raise too_large("unpacked file", MAX_FILE_BYTES)
    is_text = media_type(file.content_type).startswith("text/")
    return file._replace(body=body, content_type=file.content_type if is_text else "")


def _not_text(body: bytes, declared: str) -> CamoufoxError:
    found = filetype.guess(body[:_HEAD_BYTES])
    family = (found.mime if found else declared).partition("/")[0]
    what = _FAMILIES.get(family, "a binary file")
    if found:
        what = "an archive" if found.extension in _ARCHIVES else what
        what += f" ({found.extension.upper()})"
    if family == "image":
        return unreadable(f"{what}, not text", "Take a screenshot of this URL to see it")
    return unreadable(f"{what}, not text", "Use another source")
