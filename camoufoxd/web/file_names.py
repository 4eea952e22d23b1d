"""A safe name for a file that a site sent, and its media type."""

import mimetypes
import re
import unicodedata
from contextlib import suppress
from urllib.parse import quote, unquote, urlsplit

from camoufoxd.web.response import Response, media_type

UNKNOWN_TYPE = "application/octet-stream"

# Unicode's categories for controls, spaces, symbols and punctuation. A shell acts on some of them,
# since an agent will paste the path into a command.
_UNSAFE_CATEGORIES = frozenset("CZSP")
_SAFE_MARKS = frozenset("._-+")
_LONGEST_STEM_BYTES = 120
_STEM_AND_SUFFIX = re.compile(r"(.*?)((?:\.[A-Za-z0-9]{1,8}){0,2})")
# Not the `email` package, which prefers the plain name and ends an unquoted one at a space.
_ENCODED_NAME = re.compile(r"""filename\*\s*=\s*"?([\w-]*)'[\w-]*'([^;"]+)""", re.IGNORECASE)
_PLAIN_NAME = re.compile(r'filename\s*=\s*(?:"((?:\\"|[^"])*)"|([^;]*))', re.IGNORECASE)
_GZIP_TYPES = ("application/gzip", "application/x-gzip", "application/x-gtar-compressed")
_MEDIA_TYPE = re.compile(r"[a-z]{1,20}/[a-z0-9.+_-]{1,80}")


def attachment(name: str) -> dict[str, str]:
    """The header for a file of which a browser tells only the name."""
    return {"content-disposition": f"attachment; filename*=UTF-8''{quote(name, errors='replace')}"}


def name_of(response: Response) -> str:
    """One path component, which is not hidden and is no option of a command."""
    given = _name_in_header(response) or unquote(urlsplit(response.url or "").path).rstrip("/")
    last = unicodedata.normalize("NFC", re.split(r"[/\\]", given[-1000:])[-1])
    safe = "".join(
        each
        if each in _SAFE_MARKS or unicodedata.category(each)[0] not in _UNSAFE_CATEGORIES
        else " "
        for each in last
    )
    parts = _STEM_AND_SUFFIX.fullmatch("_".join(safe.split()).lstrip(".-+").rstrip("."))
    assert parts
    stem = parts[1].encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore") or "download"
    declared = _declared_type(response)
    return stem + (parts[2] or (declared and mimetypes.guess_extension(declared)) or "")


def type_of(response: Response, name: str, head: bytes) -> str:
    """As the site says, or else by the first bytes or the name."""
    import filetype  # type: ignore[import-untyped]  # Slow to load, and seldom needed.

    if declared := _declared_type(response):
        return declared
    by_bytes = filetype.guess_mime(head)
    by_name, compression = mimetypes.guess_type(name)
    # Many formats are zips inside.
    if by_name and not compression and by_bytes in (None, "application/zip"):
        return by_name
    return by_bytes or UNKNOWN_TYPE


def own_compression(response: Response) -> str | None:
    """The compression that belongs to the file, by its name or type, as a Content-Encoding."""
    declared = _declared_type(response)
    if declared in _GZIP_TYPES:
        return "gzip"
    # A link with a telling name often redirects to an address without one.
    for name in (name_of(response), *(urlsplit(hop).path for hop in response.hops)):
        inner, compression = mimetypes.guess_type(name.lower())
        # A web page about the file, or one that asks for a login, may have the file's address.
        if compression and (declared != "text/html" or inner == declared):
            return compression
    return None


def _declared_type(response: Response) -> str:
    declared = media_type(response.content_type)
    return declared if _MEDIA_TYPE.fullmatch(declared) and "octet-stream" not in declared else ""


def _name_in_header(response: Response) -> str:
    header = response.headers.get("content-disposition", "")[:2000]
    # Servers send UTF-8 where the standard has Latin-1.
    with suppress(UnicodeError):
        header = header.encode("latin-1").decode()
    if encoded := _ENCODED_NAME.search(header):
        return unquote(encoded[2], "latin-1" if "8859" in encoded[1] else "utf-8")
    plain = _PLAIN_NAME.search(header)
    return unquote((plain[1] or plain[2] or "").replace('\\"', "")) if plain else ""
