"""Writes TeX for a formula that came without its source. Symbols stay as Unicode characters."""

import re
import unicodedata
from collections.abc import Iterator

from camoufoxd.content.html.dom import Element, squeeze, text_of

# By MathML element: the TeX, with the element's children in MathML's order.
_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{0}_{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": "{0}_{{{1}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
_ACCENTS = {"^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde", "¯": "bar", "―": "overline"}
_ACCENTS |= {"‾": "overline", "→": "vec", "⃗": "vec", "˙": "dot", "¨": "ddot"}
_TOKENS = frozenset({"mi", "mn", "mo", "ms", "mtext"})
_ELEMENTS = _TOKENS.union(
    _TEMPLATES,
    """math mrow msqrt mtable mtr mlabeledtr mtd mstyle mpadded mphantom menclose mmultiscripts
    mspace texatom inferredmrow""".split(),
)
# MathJax writes children in the order in which it draws them. This is where each of MathML's is.
_HTML_ORDER = {"msubsup": (0, 2, 1), "mroot": (1, 0), "mover": (1, 0), "munderover": (1, 2, 0)}
_SVG_ORDER = {"msubsup": (0, 2, 1)}
_CHARACTER_CLASS = re.compile(r"\bmjx-c([0-9A-F]{2,5})\b")
_CODE_POINT = re.compile(r"[0-9A-F]{2,5}")
_SPECIAL = re.compile(r"[{}%#&$]")
# Function application and the like, which nothing draws.
_INVISIBLE = re.compile("[\u2061-\u2064\u200b]")
_FUNCTION = re.compile("[A-Za-z]{2,}")


def from_mathml(element: Element) -> str:
    """Takes MathML, or the HTML or SVG that MathJax draws, which mirrors it."""
    name = _name(element)
    if name.startswith("annotation") or name == "mphantom":
        return ""
    if name in _TOKENS:
        return _token(element, name)
    if name == "apply" and len(element):
        # Content MathML names its operator first.
        operator = text_of(element[0]).strip() or _name(element[0])
        return f"\\operatorname{{{operator}}}({', '.join(map(from_mathml, element[1:]))})"
    if name == "mspace":
        return " "
    children = _children(element, name)
    parts = [from_mathml(child) for child in children]
    if name == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if name == "mfrac" and len(parts) == 2 and element.get("linethickness", "1").startswith("0"):
        return f"{{{parts[0]} \\atop {parts[1]}}}"
    if name in _TEMPLATES and len(parts) == (3 if "{2}" in _TEMPLATES[name] else 2):
        if _TEMPLATES[name].startswith("{0}") and len(children[0]) > 1:
            parts[0] = parts[0] if _name(children[0]) in _TOKENS else f"{{{parts[0]}}}"
        return _TEMPLATES[name].format(*parts)
    notation = element.get("notation", "") if name == "menclose" else ""
    if "strike" in notation:
        return f"\\cancel{{{_joined(parts)}}}"
    if name == "msqrt" or notation == "radical":
        return f"\\sqrt{{{_joined(parts)}}}"
    if name == "mtable":
        return _matrix(parts)
    if name in ("mtr", "mlabeledtr"):
        return " & ".join(parts)
    if name == "mfenced":
        inside = (element.get("separators", ",").strip()[:1] or " ").join(parts)
        return _escaped(element.get("open", "(")) + inside + _escaped(element.get("close", ")"))
    if name == "mmultiscripts" and parts:
        names = [*map(_name, children), "mprescripts"]
        split = names.index("mprescripts")
        return _script_pairs(parts[split + 1 :]) + parts[0] + _script_pairs(parts[1:split])
    return _joined([(element.text or "").strip(), *parts])


def from_katex(element: Element) -> str:
    """Takes KaTeX's HTML, which stacks the parts of a formula from the bottom up."""
    names = element.get("class", "").split()
    if "vlist-t" not in names:
        own = _escaped(_INVISIBLE.sub("", element.text or ""))
        return own + "".join(map(from_katex, element)) + (" " if "mspace" in names else "")
    rows = element.findall("*/*[@class='vlist']/*")
    stack = [part for part in map(from_katex, rows) if part]
    parent = element.getparent()
    holder = "" if parent is None else parent.get("class", "")
    if "mfrac" in holder and len(stack) == 2:
        return _TEMPLATES["mfrac"].format(stack[1], stack[0])
    if "msupsub" in holder and stack:
        # "vlist-t2" marks a stack that reaches below the line.
        return _script_pairs(stack if "vlist-t2" in names else ["", *stack]).removeprefix("{}")
    if "root" in holder:
        return f"{{}}^{{{''.join(stack)}}}"
    if "sqrt" in holder:
        return f"\\sqrt{{{''.join(stack)}}}"
    if "op-limits" in holder and len(stack) == 3:
        return _TEMPLATES["munderover"].format(stack[1], stack[0], stack[2])
    if "accent" in holder and len(stack) == 2 and stack[1] in _ACCENTS:
        return f"\\{_ACCENTS[stack[1]]}{{{stack[0]}}}"
    if "col-align" in holder:
        return _matrix(stack)
    return _matrix(stack[::-1]) if len(stack) > 1 else "".join(stack)


def _name(element: Element) -> str:
    return (element.get("data-mml-node") or str(element.tag).removeprefix("mjx-")).lower()


def _children(element: Element, name: str) -> list[Element]:
    if element.tag == name:
        return list(element)
    children = list(_drawn_children(element))
    if name in ("msqrt", "mroot") and element.tag == "g":
        # The last one is the root sign.
        children = children[:-1]
    order = (_SVG_ORDER if element.tag == "g" else _HTML_ORDER).get(name, ())
    return [children[at] for at in order] if len(order) == len(children) else children


def _drawn_children(element: Element) -> Iterator[Element]:
    """Looks through the elements that are there only for layout."""
    for child in element:
        if _name(child) in _ELEMENTS and not _is_inner_munder(child):
            yield child
        elif child.tag != "mjx-surd":
            yield from _drawn_children(child)


def _is_inner_munder(element: Element) -> bool:
    """MathJax draws the lower half of an `munderover` with the tag of an `munder`."""
    ancestors = [ancestor.tag for ancestor in element.iterancestors()]
    return element.tag == "mjx-munder" and ancestors[:2] == ["mjx-box", "mjx-munderover"]


def _token(element: Element, name: str) -> str:
    text = squeeze(text_of(element)) or "".join(map(_drawn_character, element.iter()))
    # MathJax draws a variable with Unicode's italic letters.
    text = "".join(_upright(character) for character in _INVISIBLE.sub("", text))
    if name == "mtext" and text.strip():
        return f"\\text{{ {_escaped(text.strip())} }}"
    if name != "mn" and _FUNCTION.fullmatch(text):
        return f"\\operatorname{{{text}}}"
    return _escaped(text)


def _drawn_character(element: Element) -> str:
    found = _CHARACTER_CLASS.search(element.get("class", ""))
    code = found[1] if found else element.get("data-c", "")
    character = chr(int(code, 16)) if _CODE_POINT.fullmatch(code) else ""
    return character if character.isprintable() else " "


def _upright(character: str) -> str:
    name = unicodedata.name(character, "")
    is_italic = name.startswith("MATHEMATICAL ITALIC") or name == "PLANCK CONSTANT"
    return unicodedata.normalize("NFKC", character) if is_italic else character


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _joined(parts: list[str]) -> str:
    """Two numbers in a row must not read as one."""
    text = ""
    for part in parts:
        text += f" {part}" if text[-1:].isdigit() and part[:1].isdigit() else part
    return text


def _script_pairs(parts: list[str]) -> str:
    """`parts` alternate between subscripts and superscripts, and may be empty."""
    scripts = [f"{'^' if at % 2 else '_'}{{{part}}}" for at, part in enumerate(parts) if part]
    return "{}" + "".join(scripts) if scripts else ""


def _matrix(rows: list[str]) -> str:
    return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
