"""Turns footnotes and sidenotes into Markdown's: `[^1]` in the text, and `[^1]: ` on the note."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from lxml import etree

from camoufoxd.content.html.dom import Element, squeeze, text_before, text_of
from camoufoxd.content.html.editing import erase, new, swap, xml_safe
from camoufoxd.content.html.tags import BLOCKS, HEADINGS
from camoufoxd.content.html.urls import Resolver

_MARK = re.compile(r"[\[(]?((?:[a-z]{1,4} )?\d{1,3}|[a-z]|[*†‡§]{1,3})[\])]?")
_NOTE_NAME = re.compile(r"(?:foot|end|side)-?note|noteref|\b_?f(?:oo)?t?n(?:ref)?(?![a-z])", re.I)
_SIDENOTE_CLASSES = frozenset({"sidenote", "side-note", "marginnote", "margin-note"})
# A note inside the sentence may have such a class, and so may small print or a note's mark.
_INLINE_NOTE_CLASS = re.compile(r"footnote(?:_+note)?(?:\s|$)")
_BACK_LINK_CLASS = re.compile(r"back-?(?:ref|link)")
_BACK_ARROW = re.compile(r"[↩↑^⤴][\ufe0e\ufe0f]?\d?")
_TABLE_TAGS = ("table", "tbody", "tr", "td", "th")
# A longer target is a section of the page, not a note.
_MAX_NOTE_CHARS = 5000

_fragment_links = etree.XPath("descendant::a/@href[contains(., '#')]/..")
_named = etree.XPath("descendant::*/@id | descendant::a/@name")
_may_be_sidenotes = etree.XPath(
    "(descendant::span | descendant::small)/@class[contains(., 'note')]/.. | descendant::d-footnote"
)


def link_footnotes(root: Element, urls: Resolver) -> None:
    labels = _Labels()
    references = [
        (link, found[1])
        for link in _fragment_links(root)
        if (found := _MARK.fullmatch(squeeze(text_of(link))))
        and urls.target(link.get("href")) == ""
        and _is_reference(link)
    ]
    targets = {str(name): name.getparent() for name in reversed(_named(root))} if references else {}
    # None for a target that is no note.
    label_by_target: dict[Element, str | None] = {}
    for link, mark in references:
        target = targets.get(unquote(link.get("href").partition("#")[2]))
        # A note's own number links back to the text, and has been emptied by now.
        if target is None or not text_of(link).strip():
            continue
        if target not in label_by_target:
            label_by_target[target] = None
            if (note := _note_at(target, mark, link)) is not None:
                label_by_target[target] = _define(note, labels.unique(mark))
        if label := label_by_target[target]:
            _refer(link, label)
    for span in _may_be_sidenotes(root):
        if _is_sidenote(span):
            _move_sidenote(span, labels)


class _Labels:
    """Each chapter or post of a page may number its notes from 1."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def unique(self, mark: str) -> str:
        label = mark.replace(" ", "-")
        self._uses[label] += 1
        return label if self._uses[label] == 1 else f"{label}-{self._uses[label]}"


def _is_reference(link: Element) -> bool:
    around = [link, *islice(link.iterancestors(), 2)]
    if any(each.tag == "pre" for each in link.iterancestors()):
        return False
    if any(e.tag == "sup" or e.get("data-cfx-script") for e in (*around, *link)):
        return True
    names = " ".join(link.get(key, "") for key in ("class", "role", "href"))
    return _NOTE_NAME.search(names) is not None


def _note_at(target: Element, mark: str, link: Element) -> Element | None:
    """The block that holds the note which starts at `target`, with its own number removed."""
    note = target
    while note.tag not in BLOCKS and (parent := note.getparent()) is not None:
        before = [parent.text, *(text_of(e) + (e.tail or "") for e in _few_before(note))]
        if "".join(filter(None, before)).strip(" \n\t[("):
            return None
        note = parent
    text = text_of(note)
    if len(text) > _MAX_NOTE_CHARS or note in link.iterancestors():
        return None
    number = re.match(rf"\s*[\[(]?{re.escape(mark)}(?:[\])][.:]?|[.:](?!\d)|(?!\d))\s*", text)
    # A bare number may be the note's first word, as in "1 in 5 agreed". An item's always is.
    if number and number[0].strip() == mark and _first_text(note).strip() != mark:
        runs_on = number[0] == number[0].rstrip() or text[number.end() :][:1].islower()
        number = None if note.tag == "li" or runs_on else number
    names = " ".join(e.get(key, "") for e in (target, note) for key in ("id", "class", "role"))
    if not (number or note.tag == "li" or _NOTE_NAME.search(names)):
        return None
    if number and number.end() == len(text):
        # The number has a term, a cell or a heading to itself.
        if (body := note.getnext()) is None or not text_of(body).strip():
            return None
        _remove_start(note, number.end())
        return body
    if note.tag in HEADINGS or not text.strip():
        return None
    _remove_start(note, number.end() if number else 0)
    return note


def _few_before(element: Element) -> Iterator[Element]:
    return islice(element.itersiblings(preceding=True), 5)


def _text_nodes(element: Element) -> Iterator[tuple[Element, str]]:
    """Each place for text inside the element, in order, as an element and "text" or "tail"."""
    yield element, "text"
    for child in element:
        yield from _text_nodes(child)
        yield child, "tail"


def _first_text(element: Element) -> str:
    texts = (getattr(holder, side) or "" for holder, side in _text_nodes(element))
    return next(filter(str.strip, texts), "")


def _remove_start(element: Element, count: int) -> None:
    for holder, side in _text_nodes(element):
        if count > 0 and (text := getattr(holder, side)):
            setattr(holder, side, xml_safe(text[count:]))
            count -= len(text)


def _define(note: Element, label: str) -> str:
    for part in list(note.iter("a", "span")):
        is_arrow = _BACK_ARROW.fullmatch(text_of(part).strip()) and part.tag == "a"
        if is_arrow or _BACK_LINK_CLASS.search(part.get("class", "")):
            erase(part)
    if note.tag == "table":
        for part in note.iter(*_TABLE_TAGS):
            part.tag = "div"
    note.set("data-cfx-footnote", "")
    # The label goes into the note's first paragraph, so that the two share a line.
    first = note
    while not (first.text or "").strip():
        child = next((e for e in first if (text_of(e) + (e.tail or "")).strip()), None)
        if child is None or child.tag not in ("p", "div") or not text_of(child).strip():
            break
        first = child
    for empty in list(first):
        if empty.tag in BLOCKS and not text_of(empty).strip():
            erase(empty)
    first.text = f"[^{label}]: {xml_safe(first.text or '')}"
    return label


def _refer(link: Element, label: str) -> None:
    whole = link
    for parent in islice(link.iterancestors(), 2):
        if parent.tag == "sup" and _MARK.fullmatch(squeeze(text_of(parent))):
            whole = parent
    erase(whole).text = f"[^{label}]"


def _is_sidenote(span: Element) -> bool:
    names = span.get("class", "")
    if span.tag == "d-footnote" or not _SIDENOTE_CLASSES.isdisjoint(names.split()):
        return True
    text = squeeze(text_of(span))
    has_words = " " in text and not _MARK.fullmatch(text) and not text.startswith("[^")
    touches_text = bool(text_before(span)[-1:].strip())
    return has_words and touches_text and _INLINE_NOTE_CLASS.search(names) is not None


def _move_sidenote(span: Element, labels: _Labels) -> None:
    """A sidenote stands inside the sentence that it annotates. It goes after the paragraph."""
    block = next(span.iterancestors(*BLOCKS), None)
    if block is None or text_of(span).strip() in ("", text_of(block).strip()):
        return
    # The number that a style sheet draws, and the checkbox that shows the note on a phone.
    for toggle in list(_few_before(span))[:2]:
        if toggle.tag in ("label", "input") and not (toggle.tail or "").strip():
            erase(toggle)
    label = labels.unique(_take_number(span) or "note")
    swap(span, new("span", f"[^{label}]"))
    span.tag = "div"
    span.attrib.pop("data-cfx", None)
    if block.tag == "p" or block.tag in HEADINGS:
        while (after := block.getnext()) is not None and after.get("data-cfx-footnote") is not None:
            block = after
        block.addnext(span)
    else:
        block.append(span)
    _define(span, label)


def _take_number(note: Element) -> str | None:
    """Removes the raised number that starts the note. LaTeXML writes it three times."""
    first = note.find(".//sup")
    number = "" if first is None else text_of(first).strip()
    if not number.isdecimal() or _first_text(note).strip() != number:
        return None
    while (text := _first_text(note)).strip() == number:
        _remove_start(note, text_of(note).index(text) + len(text))
    return number
