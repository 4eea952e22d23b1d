"""Builds the running text of one block: white space, emphasis, inline code and links."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from camoufoxd.content.html.dom import squeeze
from camoufoxd.content.markdown.code import inline_code

# Stands for <br> until white space is collapsed. The parser lets no NUL through.
BREAK = "\0"
_BREAKS = re.compile(r"\0[ \0]*")
_SPACE = " \t\n\r\f\xa0\0"

Style = Literal["code", "link", "control", "image", "**", "*", "~~"]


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
        self._plain: list[str] = []
        self._links: list[tuple[str, str]] = []
        self._chars = {"link": 0, "control": 0, "image": 0}
        self._spans: list[_Span] = []

    def add(self, text: str) -> None:
        self.parts.append(text)
        self._plain.append(text)

    def add_picture(self, alt: str, url: str) -> None:
        """Call this inside an open "image" span."""
        words = alt.replace("[", "\\[").replace("]", "\\]")
        self.parts.append(f" ![{words}]({_escape_parentheses(url)}) ")
        self._plain.append(f" {alt or 'image'} ")

    def holds_only(self, texts: Container[str]) -> bool:
        return len(self.parts) < 8 and "".join(self._plain).strip() in texts

    def inside(self, style: Style) -> bool:
        return bool(self._spans) and style in [span.style for span in self._spans]

    def open(self, style: Style, url: str = "") -> None:
        self._spans.append(_Span(style, url, len(self.parts), len(self._plain)))

    def close(self) -> None:
        self._apply_style(self._spans.pop())

    def take_counts(self) -> tuple[int, int, int, list[tuple[str, str]]]:
        """How many characters were links, controls and images since last asked, and the links."""
        counts = self._chars["link"], self._chars["control"], self._chars["image"], self._links
        self._chars = dict.fromkeys(self._chars, 0)
        self._links = []
        return counts

    def take(self) -> tuple[str, str]:
        """The Markdown and the plain words. Open spans go on in the next block."""
        for span in reversed(self._spans):
            self._apply_style(span)
            span.start = span.plain_start = 0
        text = squeeze("".join(self.parts))
        is_unstyled = self.parts == self._plain and BREAK not in text
        plain = text if is_unstyled else squeeze("".join(self._plain).replace(BREAK, " "))
        if BREAK in text:
            text = _BREAKS.sub(_newlines, text.replace(" \0", BREAK)).strip()
        self.parts.clear()
        self._plain.clear()
        return text, plain

    def _apply_style(self, span: _Span) -> None:
        whole = "".join(self.parts[span.start :])
        text = whole.strip(_SPACE)
        if not text or text.isspace():
            return
        style = span.style
        if style == "code":
            marked = inline_code(text.replace(BREAK, " "))
        elif style == "link":
            marked = self._link(span, text)
        elif style in ("control", "image"):
            self._chars[style] += len(self._words(span))
            return
        elif style == "~~":
            marked = BREAK.join(map(_struck, text.split(BREAK)))
        elif BREAK in text:
            return
        else:
            marked = f"{style}{text}{style}"
        lead = whole.index(text)
        self.parts[span.start :] = [whole[:lead] + marked + whole[lead + len(text) :]]

    def _words(self, span: _Span) -> str:
        return squeeze("".join(self._plain[span.plain_start :]).replace(BREAK, " "))

    def _link(self, span: _Span, text: str) -> str:
        words = self._words(span)
        self._chars["link"] += len(words)
        # A link around several blocks is written on the first.
        url = span.url
        span.url = ""
        if not url:
            return text
        self._links.append((words, url))
        if self.inside("code") or text in (url, url.partition(":")[2]):
            return text
        return f"[{text.replace(BREAK, ' ')}]({_escape_parentheses(url)})"


def _escape_parentheses(url: str) -> str:
    if url.count("(") == url.count(")"):
        return url
    return url.replace("(", "%28").replace(")", "%29")


def _struck(line: str) -> str:
    """Strikes a line out, except for a checkbox at its start."""
    box, words = (line[:4], line[4:]) if line.startswith(("[x] ", "[ ] ")) else ("", line)
    return f"{box}~~{words.strip()}~~" if words.strip() else line


def _newlines(run: re.Match[str]) -> str:
    return "\n" * min(run[0].count(BREAK), 2)
