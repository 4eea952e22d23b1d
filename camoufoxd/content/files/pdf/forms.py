"""Reads a form's fields, and pairs each with the words on the page that label it."""

from collections.abc import Callable, Iterator, Sequence
from ctypes import POINTER, cast, create_string_buffer
from dataclasses import dataclass
from typing import Any

from camoufoxd.content.blocks import Block
from camoufoxd.content.files.pdf import geometry
from camoufoxd.content.files.pdf.drawing import Viewport
from camoufoxd.content.files.pdf.geometry import Rect, Style, Word, lines_of, merge_words, runs_of
from camoufoxd.content.files.pdf.pdfium import Page, raw

_CHECKBOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_MAX_ANNOTATIONS = 2000
# In points. A label at the left may be a whole row of leader dots away.
_NEAR = 16
_FAR = 300


@dataclass(slots=True, eq=False)
class Field(Rect):
    value: str
    is_checkbox: bool
    # Its tooltip, or else its name, for when nothing on the page labels it.
    name: str

    def as_word(self) -> Word:
        """Its value, so that it can fill the cell of a table."""
        size = min(self.height, 10)
        left = self.left + 1
        right = min(self.right - 1, left + size / 2 * len(self.value))
        return Word(left, self.y - size / 2, right, self.y + size / 2, self.value, Style(size))


def fields_of(page: Page, viewport: Viewport) -> list[Field]:
    """Includes empty fields, so that their labels are not given to other fields."""
    fields = []
    box = raw.FS_RECTF()
    for at in range(min(raw.FPDFPage_GetAnnotCount(page), _MAX_ANNOTATIONS)):
        widget = raw.FPDFPage_GetAnnot(page, at)
        if raw.FPDFAnnot_GetRect(widget, box) and not raw.FPDFAnnot_GetFlags(widget) & _HIDDEN:
            place = viewport.rect(box.left, box.bottom, box.right, box.top)
            is_seen = viewport.bounds.holds(place) and min(place.width, place.height) >= 2
            if is_seen and (field := _field(page.formenv, widget, place)):
                fields.append(field)
        raw.FPDFPage_CloseAnnot(widget)
    return fields


def _field(form: Any, widget: Any, place: Rect) -> Field | None:
    # A form without fields is filled in by typing on it.
    if raw.FPDFAnnot_GetSubtype(widget) == raw.FPDF_ANNOT_FREETEXT:
        value = _string(raw.FPDFAnnot_GetStringValue, widget, b"Contents")
        return Field(*place.edges, value, is_checkbox=False, name="Annotation")
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else None
    if kind in _CHECKBOXES:
        value = "[x]" if raw.FPDFAnnot_IsChecked(form, widget) else "[ ]"
    elif kind == raw.FPDF_FORMFIELD_TEXTFIELD:
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
        if value and raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
            value = "••••"
    elif kind in _CHOICES:
        value = ", ".join(_selected_options(form, widget))
        value = value or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    else:
        return None
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    return Field(*place.edges, value, kind in _CHECKBOXES, name)


def _selected_options(form: Any, widget: Any) -> Iterator[str]:
    """The options' labels, since the field's value may be only a code."""
    for at in range(raw.FPDFAnnot_GetOptionCount(form, widget)):
        if raw.FPDFAnnot_IsOptionSelected(form, widget, at):
            yield _string(raw.FPDFAnnot_GetOptionLabel, form, widget, at)


def _string(getter: Callable[..., int], *subject: object) -> str:
    buffer = create_string_buffer(max(getter(*subject, None, 0), 2))
    getter(*subject, cast(buffer, POINTER(raw.FPDF_WCHAR)), len(buffer))
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())


def place_fields(fields: Sequence[Field], words: list[Word]) -> list[Word]:
    """The words, with a placeholder for each field and its label."""
    if not fields:
        return words
    marked = [word for word in words if word.text.strip("._…") and not word.block]
    runs = {merge_words(run): run for line in lines_of(marked) for run in _split_line(line, fields)}
    pairs = [
        (distance, number, label)
        for number, field in enumerate(fields)
        for label in runs
        if (distance := _distance(label, field, fields)) is not None
    ]
    labels: dict[int, Word] = {}
    for _, number, label in sorted(pairs, key=lambda pair: pair[:2]):
        if number not in labels and label not in labels.values():
            labels[number] = label
    for number, field in enumerate(fields):
        found = labels.get(number)
        name = (found.text if found else field.name).rstrip(" :._…")
        text = f"{field.value} {name}" if field.is_checkbox else f"{name}: {field.value}".strip()
        place: Rect = field
        if found:
            place = geometry.bounding_box([found, field])
            place.top, place.bottom = found.top, found.bottom
            words = [word for word in words if word not in runs[found]]
        if found or field.value:
            words = [*words, geometry.placeholder(place, Block("text", text))]
    return words


def _split_line(line: Sequence[Word], fields: Sequence[Field]) -> Iterator[list[Word]]:
    """Splits a line into runs, at wide gaps and at checkboxes."""
    beside = [field for field in fields if field.top <= line[0].y <= field.bottom]
    for run in runs_of(line):
        parts: dict[int, list[Word]] = {}
        for word in run:
            boxes_before = sum(field.x < word.x for field in beside if field.is_checkbox)
            parts.setdefault(boxes_before, []).append(word)
        yield from parts.values()


def _distance(label: Word, field: Field, fields: Sequence[Field]) -> float | None:
    """Lower for a likelier label, and None for an impossible one.

    A checkbox's label usually follows it. Other fields have theirs to the left or above.
    """
    gap = -field.shared_width(label)
    if field.top - 2 <= label.y <= field.bottom + 2 and gap > -label.height:
        left, right = sorted((label.x, field.x))
        if any(other.shared_height(label) > 2 and left < other.x < right for other in fields):
            return None
        if label.x > field.x:
            return gap / 4 if field.is_checkbox and gap < 2 * _NEAR else None
        penalty = _NEAR if field.is_checkbox else 0
        return min(gap, _NEAR) + gap / 100 + penalty if gap < _FAR else None
    if gap < 0 and abs(label.left - field.left) < 2 * _NEAR and not field.is_checkbox:
        penalty = 0 if label.y < field.y else _NEAR
        space = max(-field.shared_height(label), 0)
        return _NEAR + 4 + space + penalty if space < _NEAR else None
    return None
