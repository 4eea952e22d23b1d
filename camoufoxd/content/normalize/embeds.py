"""Adds a link for each document that a page embeds in a viewer, such as a PDF."""

import re
from urllib.parse import unquote

from camoufoxd.content.html.dom import Element, integer, text_of
from camoufoxd.content.html.editing import new
from camoufoxd.content.html.urls import Resolver

_DOCUMENT = re.compile(r"\.(?:pdf|docx|xlsx|pptx)(?:$|[?#])", re.IGNORECASE)
# The parameter that tells pdf.js, or Google's or Microsoft's viewer, what to show.
_VIEWED = re.compile(r"[?&](?:file|url|src)=([^&#]+)")
_MEDIA = re.compile(r"^(?:image|video|audio)/|flash|\.(?:svg|png|jpe?g|gif|webp|mp[34]|swf)\b")
# On a page with less text than this, an iframe is taken to be the content.
_NEARLY_EMPTY_CHARS = 200
_UNSHOWN = ("script", "style", "title", "iframe", "noframes")


def link_documents(root: Element, urls: Resolver) -> None:
    viewers = list(root.iter("embed", "object", "iframe", "frame"))
    is_nearly_empty = bool(viewers) and _is_nearly_empty(root)
    linked = {""}
    for viewer in viewers:
        url = urls.target((viewer.get("src") or viewer.get("data") or "#").strip()) or ""
        if not url.startswith("http") or integer(viewer.get("width"), 2) < 2:
            continue
        if (named := _VIEWED.search(url)) and _DOCUMENT.search(inner := unquote(named[1])):
            url = Resolver(new("html"), url).target(inner) or url
        if url not in linked and _shows_document(viewer, url, is_nearly_empty):
            linked.add(url)
            frame = new("div", **{"data-cfx-frame": ""})
            frame.append(new("a", "Embedded document", href=url))
            viewer.addprevious(frame)


def _is_nearly_empty(root: Element) -> bool:
    size = 0
    for element in root.iter():
        own = "" if element.tag in _UNSHOWN else element.text or ""
        size += len(own.strip()) + len((element.tail or "").strip())
        if size >= _NEARLY_EMPTY_CHARS:
            return False
    return True


def _shows_document(viewer: Element, url: str, is_nearly_empty: bool) -> bool:
    kind = viewer.get("type", "").lower()
    if "pdf" in kind or _DOCUMENT.search(url):
        return True
    if viewer.tag in ("embed", "object"):
        return not _MEDIA.search(f"{kind} {url}")
    content = viewer.getnext()
    if content is not None and content.get("data-cfx-frame") is not None:
        # The capture has inlined this frame.
        return is_nearly_empty and not text_of(content).strip()
    return is_nearly_empty
