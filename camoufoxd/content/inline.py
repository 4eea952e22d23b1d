"""The running text of one block: white space, emphasis, inline code and links."""

import re
from dataclasses import dataclass
from typing import Literal

from camoufoxd.content.code import ticked
from camoufoxd.content.dom import squeeze

# Stands for <br> until white space is collapsed. The parser lets no NUL through.
BREAK = "\0"
_BREAKS = re.compile(r"\0[ \0]*")
_SPACE = " \t\n\r\f\xa0\0"
_PERMALINK = re.compile(r"[\s¶#§🔗\u200b]*|(?:perma)?link|anchor|edit", re.IGNORECASE)

Style = Literal["code", "link", "local", "control", "image", "**", "*", "~~", "^", "_"]


@dataclass(slots=True)
class _Span:
    style: Style
    url: str
    start: int
    plain_start: int


class Line:
    """Gathers text until `take`. Spans may stay open across blocks, as a card's link does."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.plain: list[str] = []
        self.links: list[tuple[str, str]] = []
        self.chars = {"link": 0, "control": 0, "image": 0}
        self._spans: list[_Span] = []

    def add(self, text: str) -> None:
        self.parts.append(text)
        self.plain.append(text)

    def inside(self, style: Style) -> bool:
        return any(span.style == style for span in self._spans)

    def open(self, style: Style, url: str = "") -> None:
        self._spans.append(_Span(style, url, len(self.parts), len(self.plain)))

    def close(self) -> None:
        self._mark(self._spans.pop())

    def end_spans(self) -> None:
        """Mark up what the open spans hold so far, and let them go on in the next block."""
        for span in reversed(self._spans):
            self._mark(span)
            span.start = span.plain_start = 0

    def take(self) -> tuple[str, str]:
        """The Markdown and the plain words."""
        text = squeeze("".join(self.parts))
        plain = squeeze("".join(self.plain).replace(BREAK, " "))
        if BREAK in text:
            text = _BREAKS.sub(_newlines, text.replace(" \0", BREAK)).strip()
        self.parts.clear()
        self.plain.clear()
        return text, plain

    def _mark(self, span: _Span) -> None:
        whole = "".join(self.parts[span.start :])
        text = whole.strip(_SPACE)
        if not text or text.isspace():
            return
        style = span.style
        if style == "code":
            marked = ticked(text.replace(BREAK, " "))
        elif style == "link" or style == "local":
            marked = self._link(span, text)
        elif style == "control" or style == "image":
            self.chars[style] += len(self._words(span))
            return
        elif style in ("^", "_"):
            marked = _raised(style, text)
        elif BREAK in text:
            return
        else:
            marked = f"{style}{text}{style}"
        lead = whole.index(text)
        self.parts[span.start :] = [whole[:lead] + marked + whole[lead + len(text) :]]

    def _words(self, span: _Span) -> str:
        return squeeze("".join(self.plain[span.plain_start :]).replace(BREAK, " "))

    def _link(self, span: _Span, text: str) -> str:
        words = self._words(span)
        if span.style == "local" and not self.inside("code") and _PERMALINK.fullmatch(words):
            del self.plain[span.plain_start :]
            return ""
        self.chars["link"] += len(words)
        # A link around several blocks is written on the first.
        url, span.url = span.url, ""
        if not url:
            return text
        self.links.append((words, url))
        if self.inside("code") or text == url:
            return text
        if url.count("(") != url.count(")"):
            url = url.replace("(", "%28").replace(")", "%29")
        return f"[{text.replace(BREAK, ' ')}]({url})"


def _newlines(run: re.Match[str]) -> str:
    return "\n" * min(run[0].count(BREAK), 2)


def _raised(sign: str, text: str) -> str:
    """Superscripts and subscripts, so that 10<sup>6</sup> does not read as 106."""
    if text[0] in "[(*†‡®™©" or text in ("st", "nd", "rd", "th", "TM"):
        return text
    return f"{sign}{text}" if text.lstrip("-−+").isalnum() else f"{sign}({text})"
