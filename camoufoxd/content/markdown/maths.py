"""Gives a formula as TeX, once, whichever library typeset it."""

import re

from camoufoxd.content.html.dom import Element, parse, squeeze, text_of
from camoufoxd.content.markdown.tex import from_katex, from_mathml

# Classes of elements that hold both a formula's source and its typeset form.
_WRAPPERS = frozenset({"katex", "katex-display", "mwe-math-element"})
# MathJax 2 puts these before the <script> that has the source.
_MATHJAX_OUTPUT = frozenset(
    """MathJax MathJax_Preview MathJax_Display MathJax_CHTML MathJax_SVG MathJax_SVG_Display
    MJXc-display""".split()
)
_FORMULA_CLASS = re.compile(r"\b(?:math|(?:la)?tex|equation|formula(?:Inl|Dsp))\b")
_TEX_COMMAND = re.compile(r"\\[a-zA-Z]+ ?\{|[_^]\{|^\\\(.+\\\)$|^\\\[.+\\\]$|^\$.+\$$")
_DELIMITED = re.compile(r"(\$\$|\\\[|\$|\\\()(.+?)(?:\$\$|\\\]|\$|\\\))")


def formula(element: Element) -> str | None:
    """`$…$` or `$$…$$`; None if `element` holds no formula."""
    if element.tag == "script":
        kind = element.get("type", "")
        if "mml" in kind:
            return formula(parse(element.text or "")) or ""
        return _delimited(element.text or "", is_display="display" in kind)
    is_display = element.get("display") == "true" or "katex-display" in element.get("class", "")
    math = next(element.iter("math"), None)
    typeset = element.find(".//mjx-math")
    if typeset is None:
        typeset = element.find(".//g[@data-mml-node='math']")
    if typeset is not None and typeset.get("data-latex"):
        source = typeset.get("data-latex", "")
    elif math is not None:
        source = _annotation(math) or math.get("alttext") or from_mathml(math)
        is_display |= math.get("display") == "block"
    elif typeset is not None:
        source = from_mathml(typeset)
    elif "katex" in element.get("class", ""):
        source = from_katex(element)
    else:
        return None
    return _delimited(source, is_display=is_display)


def pictured_formula(image: Element, alt: str) -> str | None:
    """The formula, if a picture's alt text is TeX. Its class may say so, or its wrapper's."""
    wrappers = [image]
    while len(wrappers) < 3 and (parent := wrappers[-1].getparent()) is not None:
        if len(parent) > 2 or (parent.text or "").strip():
            break
        wrappers.append(parent)
    named = [each for each in wrappers if _FORMULA_CLASS.search(each.get("class", ""))]
    if not named and not _TEX_COMMAND.search(alt):
        return None
    if found := _DELIMITED.fullmatch(alt):
        return _delimited(found[2], is_display=found[1] in ("$$", "\\["))
    return _delimited(alt, is_display=any(each.tag == "div" for each in named))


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


def _delimited(source: str, *, is_display: bool) -> str:
    marks = "$$" if is_display else "$"
    return f"{marks}{squeeze(source)}{marks}" if source.strip() else ""


def _annotation(math: Element) -> str:
    notes = math.iter("annotation")
    return next((text_of(note) for note in notes if "tex" in note.get("encoding", "").lower()), "")
