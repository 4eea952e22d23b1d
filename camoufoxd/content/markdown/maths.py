"""Gives a formula as TeX, once, whichever library typeset it."""

from camoufoxd.content.html.dom import Element, squeeze, text_of

# Classes of elements that hold both a formula's source and its typeset form.
_WRAPPERS = frozenset({"katex", "katex-display", "mwe-math-element"})
# MathJax 2 puts these before the <script> that has the source.
_MATHJAX_OUTPUT = frozenset(
    """MathJax MathJax_Preview MathJax_Display MathJax_CHTML MathJax_SVG MathJax_SVG_Display
    MJXc-display""".split()
)

_SCRIPTS = {
    "msub": "{}_{}",
    "msup": "{}^{}",
    "msubsup": "{}_{}^{}",
    "munder": "{}_{}",
    "mover": "{}^{}",
    "munderover": "{}_{}^{}",
}


def formula(element: Element) -> str | None:
    """`$…$` or `$$…$$`; None if `element` holds no source."""
    if element.tag == "script":
        source = element.text or ""
        display = "display" in element.get("type", "")
    elif (math := next(element.iter("math"), None)) is not None:
        source = _annotation(math) or math.get("alttext") or _tex(math)
        display = math.get("display") == "block" or "katex-display" in element.get("class", "")
    else:
        return None
    marks = "$$" if display else "$"
    return f"{marks}{squeeze(source)}{marks}" if source.strip() else ""


def is_source(element: Element) -> bool:
    return element.tag == "script" and element.get("type", "").startswith("math/")


def is_formula(element: Element) -> bool:
    names = element.get("class", "").split()
    is_named = not (_WRAPPERS.isdisjoint(names) and _MATHJAX_OUTPUT.isdisjoint(names))
    return is_named or element.tag in ("math", "script", "mjx-container")


def is_rendered_copy(element: Element) -> bool:
    """Whether it only shows a formula whose source follows."""
    if _MATHJAX_OUTPUT.isdisjoint(element.get("class", "").split()):
        return False
    following = element.getnext()
    if following is not None and not is_source(following):
        following = following.getnext()
    return following is not None and is_source(following)


def _annotation(math: Element) -> str:
    notes = math.iter("annotation")
    return next((text_of(note) for note in notes if "tex" in note.get("encoding", "").lower()), "")


def _tex(element: Element) -> str:
    """MathML as TeX, as far as needed to keep x² from reading as x2."""
    tag = str(element.tag)
    if tag.startswith("annotation"):
        return ""
    parts = [_tex(child) for child in element]
    if tag in _SCRIPTS and len(parts) == _SCRIPTS[tag].count("{}"):
        return _SCRIPTS[tag].format(parts[0], *(f"{{{part}}}" for part in parts[1:]))
    if tag == "mfrac" and len(parts) == 2:
        return f"\\frac{{{parts[0]}}}{{{parts[1]}}}"
    if tag == "mroot" and len(parts) == 2:
        return f"\\sqrt[{parts[1]}]{{{parts[0]}}}"
    if tag == "msqrt":
        return f"\\sqrt{{{''.join(parts)}}}"
    separator = {"mtable": r" \\ ", "mtr": " & "}.get(tag, "")
    return (element.text or "").strip() + separator.join(parts)
