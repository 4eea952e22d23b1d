"""What a form field shows."""

from camoufoxd.content.html.dom import Element, integer, squeeze, text_of

CHECKBOXES = frozenset({"[x]", "[ ]", "[-]", "(x)", "( )"})
FIELDS = ("input", "select", "textarea", "progress", "meter")


def shown_value(field: Element) -> str:
    kind = field.get("type", "").lower()
    value = field.get("value", "")
    if kind in ("checkbox", "radio"):
        state = field.get("checked")
        mark = " " if state is None else "-" if state == "mixed" else "x"
        return f"[{mark}]" if kind == "checkbox" else f"({mark})"
    if field.get("data-cfx") == "unseen" or kind in ("hidden", "file"):
        return ""
    if field.tag == "select":
        return _choice(field)
    if field.tag == "textarea":
        return text_of(field).strip("\n")
    if field.tag in ("progress", "meter"):
        return value and f"{value} of {field.get('max', '1')}"
    if kind == "password":
        return "•" * len(value)
    return field.get("alt", "") if kind == "image" else value


def _choice(select: Element) -> str:
    options = list(select.iter("option"))
    chosen = [option for option in options if option.get("selected") is not None]
    if select.get("multiple") is None and integer(select.get("size"), 1) < 2:
        chosen = chosen[-1:] or [option for option in options if option.get("disabled") is None][:1]
    elif options and not chosen:
        # A list box shows its options without a click.
        return f"(none chosen of: {_names(options)})"
    return _names(chosen)


def _names(options: list[Element]) -> str:
    return ", ".join(option.get("label") or squeeze(text_of(option)) for option in options)
