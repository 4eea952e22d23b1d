"""An office file or an e-book as a draft."""

import re
from functools import partial

import anydoc

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.draft import Draft
from camoufoxd.content.files.markdown_tables import lift_titles
from camoufoxd.content.files.office import epub, excel, open_document, powerpoint, word
from camoufoxd.content.files.office.old_formats import with_formats
from camoufoxd.content.files.office.package import Package, damaged, locked, zipped
from camoufoxd.content.files.text import sectioned
from camoufoxd.content.limits import MAX_FILE_BYTES, MAX_LINKS, too_large, unreadable
from camoufoxd.notes import files as notes

_PREPARE = {
    "epub": epub.prepare,
    "docx": word.prepare,
    "pptx": powerpoint.prepare,
    **dict.fromkeys(("odt", "ods", "odp"), open_document.prepare),
}
_SLIDE = re.compile(rf"^(?:#+ )?{powerpoint.SLIDE_MARK} (\d+)(?:\n\n## (.+))?", re.MULTILINE)
_SPEAKERS_NOTES = re.compile(r"(?<=\n\n)> ")
# The control words before a superscript or subscript that starts with a number.
_RTF_SCRIPT = re.compile(rb"\\(?:(super)|sub)\b(?:\s*\\(?!nosuper|plain)[a-z]++-?\d*+)*+ ?(?=-?\d)")
_LINK = re.compile(r"(?<![!\\])\[([^\[\]\n]*)\]\((https?://[^\s()]+)\)")


def from_package(body: bytes) -> Draft:
    package = Package(body)
    kind = anydoc.format_from_bytes(body)
    if kind is None:
        raise unreadable("an archive (ZIP), not text", "Look for what it holds elsewhere")
    if kind == "xlsx" and excel.WORKBOOK in package.parts:
        draft = excel.from_workbook(package)
    else:
        if prepare := _PREPARE.get(kind):
            prepare(package)
        draft = _draft(_markdown(zipped(package.parts), kind))
    if not draft.layout.blocks:
        raise unreadable("a document with no text to be seen")
    metadata = package.tree("docProps/core.xml" if "meta.xml" not in package.parts else "meta.xml")
    draft.title = " ".join(metadata.findtext(".//{*}title", "").split())
    if package.hides_text:
        draft.notes.insert(0, notes.hidden_left_out())
    if package.has_tracked_changes:
        draft.notes.append(notes.tracked_changes())
    return draft


def from_old_format(body: bytes) -> Draft:
    """Converts Word, Excel and PowerPoint files up to 2003, and RTF."""
    # An encrypted file of the newer formats is in the old container too.
    if "EncryptedPackage".encode("utf-16-le") in body:
        raise locked()
    if (kind := anydoc.format_from_bytes(body)) is None:
        raise unreadable("a damaged document, or one of a format that cannot be read")
    if kind == "rtf":
        body = _RTF_SCRIPT.sub(lambda found: found[0] + (b"^" if found[1] else b"_"), body)
    text = _markdown(body, kind)
    amended = None if kind == "rtf" else with_formats(text, body, partial(_markdown, kind=kind))
    text, has_tracked_changes = amended or (text, False)
    draft = _draft(text)
    draft.notes.append(notes.hidden_unchecked())
    if kind != "rtf" and not amended:
        draft.notes.append(notes.scripts_unchecked())
    if has_tracked_changes:
        draft.notes.append(notes.tracked_changes())
    return draft


def _markdown(body: bytes, kind: anydoc.Format) -> str:
    try:
        # Any other value of `ocr` would send the file to an online service.
        text = anydoc.to_markdown_bytes(body, kind, ocr="reject").strip()
    except anydoc.EncryptedError:
        raise locked() from None
    except anydoc.ResourceLimitError:
        raise CamoufoxError(
            "too_large",
            "The document has too many cells or parts, or they are nested too deeply, so none of "
            "it was read. Look for a smaller version, or save it with `download`.",
        ) from None
    except anydoc.ConvertError:
        raise damaged() from None
    if len(text) > MAX_FILE_BYTES:
        raise too_large("document's text", MAX_FILE_BYTES)
    if not text:
        raise unreadable("a document with no text to be seen")
    if kind in ("ppt", "pptx", "odp"):
        text = _SPEAKERS_NOTES.sub("> Speaker's notes: ", _SLIDE.sub(_slide_heading, text))
    if kind in ("xlsx", "ods"):
        text = lift_titles(text)
    return text


def _draft(text: str) -> Draft:
    links = {url: words for words, url in _LINK.findall(text)[:MAX_LINKS]}
    return Draft(sectioned(text, "line"), links=links)


def _slide_heading(found: re.Match[str]) -> str:
    return f"## Slide {found[1]}" + (f": {found[2]}" if found[2] else "")
