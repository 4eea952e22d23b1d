"""Renders the elements inside a line: emphasis, links and pictures. `render` adds the blocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.html.urls import Resolver
from camoufoxd.content.markdown import hints, maths, pictures
from camoufoxd.content.markdown.line import BREAK, Line, Style

_STYLES: dict[str, Style] = {
    **dict.fromkeys(("b", "strong"), "**"),
    **dict.fromkeys(("em", "i"), "*"),
    **dict.fromkeys(("del", "s", "strike"), "~~"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
}


class InlineRenderer(ABC):
    def __init__(self, urls: Resolver, images: bool) -> None:
        self._urls = urls
        self._images = images
        self._line = Line()
        # The level of the heading that is being rendered, or 0.
        self._level = 0
        self._in_term = False
        self._handlers: dict[str, Callable[[Element], None]] = {
            **dict.fromkeys(_STYLES, self._styled),
            **dict.fromkeys(("button", "label"), self._control),
            **dict.fromkeys(("text", "tspan", "foreignobject"), self._svg_text),
            "a": self._link,
            "br": lambda _: self._line.add(BREAK),
            "img": self._image,
            "rt": self._ruby_annotation,
        }

    @abstractmethod
    def _visit(self, element: Element) -> None: ...

    @abstractmethod
    def _anchors_inside(self, element: Element) -> None: ...

    def _children(self, element: Element) -> None:
        line = self._line
        # White space between blocks is most of a page's text nodes.
        if (text := element.text) and (line.parts or not text.isspace()):
            line.add(text)
        for child in element:
            self._visit(child)
            if (text := child.tail) and (line.parts or not text.isspace()):
                line.add(text)

    def _spaced(self, element: Element) -> None:
        self._line.add(" ")
        self._children(element)
        self._line.add(" ")

    def _span(self, element: Element, style: Style, url: str = "") -> None:
        self._line.open(style, url)
        self._children(element)
        self._line.close()

    def _styled(self, element: Element) -> None:
        style = _STYLES[str(element.tag)]
        line = self._line
        # In headings and signatures emphasis says nothing, and its stars would read as syntax.
        is_needless = style in ("*", "**") and (self._level or self._in_term)
        if is_needless or line.inside("code") or line.inside(style):
            self._children(element)
        elif style == "code" and (url := self._sole_link(element)):
            line.open("link", url)
            self._span(element, style)
            line.close()
        else:
            self._span(element, style)

    def _sole_link(self, element: Element) -> str | None:
        if len(element) != 1 or element.text or element[0].tail or self._line.inside("link"):
            return None
        href = element[0].get("href")
        return self._urls.target(href) if href else None

    def _link(self, element: Element) -> None:
        href = element.get("href")
        if href is None or self._line.inside("link"):
            self._children(element)
        elif hints.is_permalink(element, href, bool(self._level or self._in_term)):
            self._anchors_inside(element)
        else:
            self._span(element, "link", self._urls.target(href) or "")
        # Only CSS keeps adjacent links apart, so add a space.
        if not element.tail and (after := element.getnext()) is not None and after.tag == "a":
            self._line.add("" if self._line.inside("code") else " ")

    def _image(self, element: Element) -> None:
        alt = squeeze(element.get("alt", ""))
        if alt and (formula := maths.pictured_formula(element, alt)):
            self._formula(formula)
            return
        url = pictures.image_url(element, self._urls) if self._images else ""
        if not url and pictures.needs_mark(element):
            alt = f"[picture: {alt}]" if alt else "[picture]"
        if alt or url:
            self._line.open("image")
            if url:
                self._line.add_picture(alt, url)
            else:
                self._line.add(f" {alt} ")
            self._line.close()

    def _formula(self, formula: str) -> None:
        self._line.add(f" {formula} " if formula.startswith("$$") else formula)

    def _ruby_annotation(self, element: Element) -> None:
        """A pronunciation is shown above its word, so parentheses keep it apart."""
        self._line.add("(")
        self._children(element)
        self._line.add(")")

    def _svg_text(self, element: Element) -> None:
        """Adds white space between SVG labels, which only their coordinates keep apart."""
        if element.tag != "tspan":
            self._line.add(" ")
            self._children(element)
            self._line.add(BREAK)
        elif any(element.get(key) for key in ("x", "y", "dy")):
            self._spaced(element)
        else:
            self._children(element)

    def _control(self, element: Element) -> None:
        self._line.open("control")
        self._spaced(element)
        self._line.close()
