"""An open page's text: its Markdown, with each control and its ref where the control stands."""

import re
import secrets
from collections import Counter, defaultdict

from msgspec.structs import replace

from camoufox_client.prose import control_line
from camoufox_client.wire import Control
from camoufoxd.content.blocks import Block, Box, Layout
from camoufoxd.content.draft import Draft
from camoufoxd.content.html.dom import Element, parse, squeeze
from camoufoxd.content.html.editing import anchors_in, erase, new, placeholder, prepend, swap
from camoufoxd.content.html.tags import BLOCKS, HEADINGS, STRUCK
from camoufoxd.content.markdown.render import render
from camoufoxd.content.snapshot.names import Names
from camoufoxd.content.snapshot.namesakes import with_row_context
from camoufoxd.content.snapshot.roles import FIELDS, role_of, shown_text
from camoufoxd.content.snapshot.states import row_flags
from camoufoxd.content.snapshot.tree import Tree
from camoufoxd.content.snapshot.values import MAX_VALUE_CHARS, value_flag, without_value
from camoufoxd.notes.pages import modal_open

# A longer name is a card's text, which reads better as text than between quotes.
_MAX_NAME_CHARS = 100
# A longer item of a list is an article, and keeps its paragraphs.
_MAX_CARD_CHARS = 400
# Words go before these, not inside.
_NO_LEAD = ("pre", "table", "svg", "img")
_STRUCTURE = ("pre", "table", "td", "th", *HEADINGS)
# A field with no <label> is named after the words before it. They stay if they end a phrase.
_NAME_SAID_TWICE = re.compile(r'(?<!\S)(?<!\w )(\S.{0,59}?) (\[e\d+\] \w+ "\1")')


def add_refs(draft: Draft, html: str, url: str) -> None:
    """Replaces the draft's text, and lists its controls. A modal is the main content."""
    # Widgets fill an empty box with a zero-width space, to keep its height.
    root = parse(html.replace(">\u200b<", "><"))
    controls = Tree(root, url, has_refs=True).controls
    draft.refs = with_row_context(controls)
    covered = _bring_modal_to_front(root)
    draft.layout = _text_with_refs(root, url, controls)
    draft.main = None
    ends = [anchor.start for anchor in draft.layout.anchors if anchor.name == covered]
    if ends and 0 < ends[0] < len(draft.layout.blocks):
        draft.main = list(range(ends[0]))
        draft.notes.append(modal_open())


def _text_with_refs(root: Element, url: str, controls: dict[Element, Control]) -> Layout:
    """Changes the tree. `controls` are in document order."""
    controls = {element: each for element, each in controls.items() if each.role != "heading"}
    names = Names(root)
    for element, control in controls.items():
        is_box = control.role in ("checkbox", "radio")
        if is_box and names.is_from_nearby_text(element, control.role):
            controls[element] = replace(control, name="")
    _remove_labels(names, controls)
    for row in root.xpath("//tr|//li|//*[@role='row']"):
        if row not in controls and (flags := row_flags(row)):
            _lead_with(row, flags)
    holders = {ancestor for element in controls for ancestor in element.iterancestors()}
    for element, control in controls.items():
        if element.tag == "select" or (element not in holders and _fits(element, control)):
            _replace(element, _marker(control))
        else:
            _annotate(element, control)
    for link in root.iter("a"):
        if link.get("data-cfx-ref"):
            link.attrib.pop("href", None)
    layout = render(root, url)
    for block in layout.blocks:
        if block.kind == "text" and '"' in block.text:
            block.text = _NAME_SAID_TWICE.sub(r"\2", block.text)
    _join_cards(layout)
    return layout


def _bring_modal_to_front(root: Element) -> str | None:
    """Returns the id of the element that then holds all that the modal covers."""
    front = root.xpath("//*[@data-cfx-front][not(ancestor::*[@data-cfx-front])]")
    body = root.find("body")
    # A layer with nothing to use, such as a spinner's, is no dialog.
    if body is None or not any(each.xpath("descendant::*[@data-cfx-ref]") for each in front):
        return None
    modal = new("div")
    for each in front:
        swap(each, new("div"))
        modal.append(each)
    covered = new("div", body.text or "", id=secrets.token_hex(8))
    covered.extend(list(body))
    body.text = None
    body.extend([modal, covered])
    return covered.get("id")


def _marker(control: Control) -> str:
    """What only takes a click is written as a Markdown link, with its ref for an address."""
    if control.role in ("link", "button") and control.name:
        return f"[{control.name}][{control.ref}] {control.state.replace('[control]', '')}"
    if f"[{value_flag(control.name)}]" in control.state and control.role == "combobox":
        control = replace(control, state=without_value(control.state))
    if not control.name:
        return f"[{control.ref}] {control.role} {control.state}"
    return control_line(control)


def _fits(element: Element, control: Control) -> bool:
    """Whether the control's name and state say all that it shows."""
    if element.tag == "input":
        return len(element.get("value", "")) <= MAX_VALUE_CHARS
    if element.tag == "textarea":
        text = element.text or ""
        return len(text) <= MAX_VALUE_CHARS and "\n" not in text.strip()
    text = squeeze(shown_text(element))
    if not text or (control.name and not "".join(element.itertext()).strip()):
        return element.tag not in ("tr", *_STRUCTURE)
    if next(element.iter(*_STRUCTURE, *STRUCK), None) is not None:
        return False
    if control.role in FIELDS:
        is_editor = control.role in ("textbox", "canvas")
        return not is_editor and text in control.state
    return _holds(control.name, text) and len(control.name) <= _MAX_NAME_CHARS


def _holds(text: str, part: str) -> bool:
    return "".join(part.split()).casefold() in "".join(text.split()).casefold()


def _replace(element: Element, marker: str) -> None:
    """Keeps the element's place in the layout, as a list item or a line of its own."""
    is_field = element.tag in ("input", "select", "textarea", "img", "svg", "canvas", "button", "a")
    kept = {
        name: value
        for name, value in element.items()
        if name == "data-cfx-struck" or (name == "data-cfx" and value in ("block", "inline"))
    }
    text = f" {marker.rstrip()} "
    if element.tag == "a" and not kept:
        # A link may be part of a sentence, with punctuation right after it.
        is_before_element = not element.tail and element.getnext() is not None
        text = text.lstrip() if is_before_element else text.strip()
    stand_in = new("span" if is_field else str(element.tag), text, **kept)
    stand_in.append(placeholder(anchors_in(element)))
    swap(element, stand_in)


def _annotate(element: Element, control: Control) -> None:
    """Puts the ref before the element's contents, which are shown as any other text."""
    is_named_by_text = control.role not in FIELDS and _holds(shown_text(element), control.name)
    state = control.state.replace("[control]", "")
    if control.role not in ("slider", "spinbutton"):
        state = without_value(state)
    if is_named_by_text and control.role in ("link", "button"):
        marker = f"[{control.ref}] {state}"
    elif is_named_by_text:
        marker = f"[{control.ref}] {control.role}: {state}"
    else:
        marker = control_line(replace(control, state=state))
    if element.tag == "textarea":
        _move_below_line(element, new("span", f" {marker} "))
    elif control.role in FIELDS and element.tag not in ("td", "th", "li"):
        element.addprevious(new("div" if element.tag in BLOCKS else "span", f" {marker} "))
    else:
        _lead_with(element, marker)


def _move_below_line(field: Element, stand_in: Element) -> None:
    """The field's text is a block, which would split its line only while the text is long."""
    swap(field, stand_in)
    last = stand_in
    while (after := last.getnext()) is not None and after.tag not in BLOCKS:
        last = after
    below = new("div")
    below.append(field)
    # `addnext` would put the block between the element and the text that follows it.
    if (parent := last.getparent()) is not None:
        parent.insert(parent.index(last) + 1, below)


def _lead_with(element: Element, words: str) -> None:
    """Puts the words on the line of the element's first text."""
    while not (element.text or "").strip():
        child = next((each for each in element if not _is_blank(each)), None)
        if child is None or child.get("data-cfx-ref") or child.tag in _NO_LEAD:
            break
        element = child
    prepend(element, new("span", f" {words} "))


def _is_blank(element: Element) -> bool:
    is_cell = element.tag in ("td", "th")
    return not is_cell and not (shown_text(element) + (element.tail or "")).strip()


def _remove_labels(names: Names, controls: dict[Element, Control]) -> None:
    """A field's line has its name, so the label would say it twice."""
    labels = [
        label
        for element, control in controls.items()
        for label in names.labels_of(element)
        if _is_only_a_label(label, element, control)
    ]
    for label in labels:
        if label.xpath("descendant::*[@data-cfx-ref]"):
            _clear_text(label)
        else:
            erase(label)


def _is_only_a_label(label: Element, field: Element, control: Control) -> bool:
    if label is field or role_of(label) or field in label.iterancestors():
        return False
    controls = label.xpath("descendant-or-self::*[@data-cfx-ref]")
    return controls in ([], [field]) and _holds(control.name, shown_text(label))


def _clear_text(element: Element) -> None:
    if not element.get("data-cfx-ref"):
        element.text = None
        for child in element:
            child.tail = None
            _clear_text(child)


def _join_cards(layout: Layout) -> None:
    """Makes one line of each short item of a list, so that it is found and compared as a whole."""
    alike = Counter(map(_kind, layout.boxes))
    has_cards: defaultdict[Box | None, bool] = defaultdict(bool)
    for box in reversed(layout.boxes):
        blocks = layout.blocks[box.start : box.end]
        is_item = len(blocks) > 1 and (box.tag == "li" or alike[_kind(box)] > 1)
        if is_item and not has_cards[box] and _is_short(blocks):
            blocks[0].text = " · ".join(block.text for block in blocks)
            for block in blocks[1:]:
                block.text = ""
        has_cards[box.parent] |= is_item or has_cards[box]


def _kind(box: Box) -> tuple[Box | None, str, str]:
    return box.parent, box.tag, box.names.partition(" ")[0]


def _is_short(blocks: list[Block]) -> bool:
    first, *rest = blocks
    is_plain = first.kind in ("text", "heading") and all(block.kind == "text" for block in rest)
    is_flat = all(block.indents == first.indents for block in rest)
    return is_plain and is_flat and sum(len(block.text) for block in blocks) <= _MAX_CARD_CHARS
