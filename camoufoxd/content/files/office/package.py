"""A zip of XML parts, which can be edited and packed again."""

import posixpath
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from lxml import etree

from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.limits import MAX_UNPACKED_BYTES, too_large, unreadable

_MAX_PARTS = 20_000
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".emf", ".wmf", ".mp4", ".mp3")


class Package:
    def __init__(self, body: bytes) -> None:
        with reporting_damage(), ZipFile(BytesIO(body)) as archive:
            entries = archive.infolist()
            # `zipfile` reads no more than an entry says that it holds.
            size = sum(entry.file_size for entry in entries)
            if size > MAX_UNPACKED_BYTES or len(entries) > _MAX_PARTS:
                raise too_large("unpacked file", MAX_UNPACKED_BYTES)
            if any(entry.flag_bits & 1 for entry in entries):
                raise locked()
            self.parts = {entry.filename: _read(archive, entry.filename) for entry in entries}
        if b"encryption-data" in self.parts.get("META-INF/manifest.xml", b""):
            raise locked()
        self.hides_text = False
        self.has_tracked_changes = False

    def tree(self, name: str) -> Element:
        """The part's XML, or an empty element if there is no such part."""
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        with reporting_damage():
            root = etree.fromstring(self.parts.get(name) or b"<none/>", parser)
        # Once written back, the part would no longer declare them.
        etree.strip_elements(root, etree.Entity, with_tail=False)
        return root

    @contextmanager
    def editing(self, name: str) -> Iterator[Element]:
        root = self.tree(name)
        yield root
        if name in self.parts:
            self.parts[name] = etree.tostring(root, encoding="utf-8", xml_declaration=True)

    def hide(self, element: Element) -> None:
        self.hides_text |= bool("".join(element.itertext()).strip())
        drop(element)

    def related(self, name: str) -> dict[str | None, str]:
        """The parts that a part refers to, by the id of each relationship."""
        folder, file = posixpath.split(name)
        links = self.tree(f"{folder}/_rels/{file}.rels")
        paths = {
            each.get("Id"): posixpath.join("/", folder, each.get("Target", "")) for each in links
        }
        return {key: posixpath.normpath(path).removeprefix("/") for key, path in paths.items()}


def zipped(parts: Mapping[str, str | bytes]) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed.getvalue()


def append_nested(parent: Element, *names: str, namespace: str | None = None) -> Element:
    """Appends elements, each inside the one before, by default in the parent's namespace."""
    for name in names:
        parent = etree.SubElement(
            parent, etree.QName(namespace or etree.QName(parent).namespace, name)
        )
    return parent


def drop(element: Element) -> None:
    """Removes an element, but keeps the text that follows it."""
    parent = element.getparent()
    before = element.getprevious()
    if parent is not None:
        if before is None:
            parent.text = (parent.text or "") + (element.tail or "")
        else:
            before.tail = (before.tail or "") + (element.tail or "")
        parent.remove(element)


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str | None:
    """Ignores the namespace, which differs between the editions of each format."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), None)


def as_comment(paragraphs: Iterable[str]) -> str:
    words = squeeze(" ".join(paragraphs))
    return words and f" (Comment: {words}) "


def unless_page_number(text: str) -> str:
    """The text of a page's header or footer, or nothing if it only counts the pages."""
    return "" if re.fullmatch(r"(?i:page|of|[\W\d])*", text) else squeeze(text)


def locked() -> Exception:
    return unreadable("an encrypted file that needs a password", "Look for an unlocked copy")


def damaged() -> Exception:
    return unreadable("a damaged or incomplete document")


def _read(archive: ZipFile, name: str) -> bytes:
    return b"" if name.lower().endswith(_MEDIA) else archive.read(name)


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, SyntaxError):
        raise damaged() from None
