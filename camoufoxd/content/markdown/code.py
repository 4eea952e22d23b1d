"""Recovers the exact text of a code block, however a highlighter has split and decorated it."""

import re
from itertools import islice, pairwise

from camoufoxd.content.html.dom import Element, text_of
from camoufoxd.content.html.tags import BLOCKS, UNSHOWN
from camoufoxd.content.markdown.diff_signs import sign_by_name, sign_by_tag, sign_drawn

_GUTTER = re.compile(
    r"(?:^|[\s_-])(?:line[-_]?nos?|lines?[-_]?num(?:ber)?s?(?:-rows)?|gutter|lnt?|ln-n(?:umbers)?"
    r"|blob-num)(?:\s|$)",
    re.IGNORECASE,
)
_LINE = re.compile(r"(?:^|\s)(?:line|code-line|token-line|cm-line)(?:\s|$)")
_TOKEN = re.compile(r"token|hljs|mtk|cm-|ace_|number")
_COPY = re.compile(r"(?<![a-z])cop(?:y(?!right)|ied)|clipboard", re.IGNORECASE)
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+)([\w+#.-]+)"
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,24}")
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "undefined", "wrapper"})
_MAX_LABEL_CHARS = 30
_NAME_ATTRIBUTES = ("class", "aria-label", "title")
# White space directly inside these only lays out the HTML.
_TABLE_TAGS = frozenset({"table", "tbody", "tr"})
_NO_CODE = UNSHOWN | {"button", "nav"}
_PROMPT = re.compile(r"\.\.\.|[$+>%❯-]|#(?!\w)|In \[")
_PROMPT_NAME = re.compile(r"\bgp\b|prompt", re.IGNORECASE)
_BACKTICKS = re.compile(r"`+")


def code_text(element: Element) -> tuple[str, dict[str, int]]:
    """The code, and the line on which each id inside it stands."""
    reader = _CodeReader(_unlabelled_line_numbers(element))
    text = reader.read(element).removesuffix("\n")
    if reader.signs:
        lines = enumerate(text.split("\n"))
        text = "\n".join(reader.signs.get(at, " " if line else "") + line for at, line in lines)
    return text, reader.ids


def line_text(cell: Element) -> str:
    """The text of an element that holds one line of code. Newlines in it only format the HTML."""
    return _CodeReader(set(), is_one_line=True).read(cell).strip("\n")


def _unlabelled_line_numbers(element: Element) -> set[Element]:
    """The first element of every line, if those count up and are not tokens of the code."""
    while len(element) == 1:
        element = element[0]
    numbers: dict[Element, int] = {}
    for line in element:
        if not len(line) or (line.text or "").strip():
            return set()
        names = line[0].get("class", "")
        text = text_of(line[0]).strip()
        if not names or _TOKEN.search(names) or not text.isdecimal() or len(text) > 9:
            return set()
        numbers[line[0]] = int(text)
    return set(numbers) if all(b == a + 1 for a, b in pairwise(numbers.values())) else set()


class _CodeReader:
    def __init__(self, gutter: set[Element], *, is_one_line: bool = False) -> None:
        self._parts: list[str] = []
        self.ids: dict[str, int] = {}
        self.signs: dict[int, str] = {}
        self._gutter = gutter
        self._is_one_line = is_one_line
        self._line = 0
        self._in_line = False
        # A line's element has ended its line, so a newline right after it would be a second.
        self._just_broke = False

    def read(self, element: Element) -> str:
        self._add_contents(element)
        # Highlighters pad with no-break spaces, which no compiler accepts.
        return "".join(self._parts).replace("\xa0", " ")

    def _add(self, text: str | None) -> None:
        if self._is_one_line and text and "\n" in text:
            text = "\n".join(part for part in text.split("\n") if part.strip())
        if text and self._just_broke:
            text = text.removeprefix("\n")
            self._just_broke = False
        if text:
            self._parts.append(text)
            self._line += text.count("\n")
            self._in_line = text[-1] != "\n"

    def _add_contents(self, element: Element) -> None:
        keeps_text = element.tag not in _TABLE_TAGS
        if element.tag == "pre":
            # HTML drops a newline right after <pre>; libxml2 leaves it.
            self._add((element.text or "").removeprefix("\n"))
        elif keeps_text:
            self._add(element.text)
        for child in element:
            if _is_token(child) and child not in self._gutter:
                self._add(child.text)
            else:
                self._child(child)
            if keeps_text:
                self._add(child.tail)

    def _child(self, element: Element) -> None:
        tag = element.tag
        names = element.get("class", "")
        if name := element.get("id"):
            self.ids.setdefault(name, self._line)
        if tag == "br":
            if self._is_one_line:
                self._parts.append("\n")  # `_add` drops it here.
            self._add("\n")
        elif tag in _NO_CODE or element in self._gutter or is_gutter(element):
            return
        elif not self._is_one_line and _is_line(element, names):
            self._add_line_element(element)
        elif not ("copy" in names and is_copy_button(element)):
            self._record_sign(element)
            self._add_contents(element)

    def _add_line_element(self, element: Element) -> None:
        if self._in_line:
            self._add("\n")
        self._just_broke = False
        line = self._line
        self._record_sign(element)
        self._add_contents(element)
        if self._in_line or self._line == line:
            self._add("\n")
            self._just_broke = True

    def _record_sign(self, element: Element) -> None:
        if self._in_line:
            return
        by_name = "diff" in element.get("class", "") and sign_by_name(element)
        sign = sign_drawn(element) or by_name or sign_by_tag(element)
        if sign and (element.get("data-cfx-drawn") or not text_of(element).startswith(sign)):
            lines = text_of(element).rstrip("\n").count("\n") if sign_by_tag(element) else 0
            self.signs |= dict.fromkeys(range(self._line, self._line + lines + 1), sign)


def _is_token(element: Element) -> bool:
    """A fast path for most of a highlighter's output: `<span class="kn">import</span>`."""
    attributes = element.items()
    if len(attributes) != 1 or len(element) or element.tag != "span":
        return False
    name, value = attributes[0]
    return name == "style" or (name == "class" and len(value) < 3 and value != "ln")


def _is_line(element: Element, names: str) -> bool:
    if (shown := element.get("data-cfx")) and shown not in ("pre", "gone"):
        # The cells of a flex or grid line count as blocks too, but stand side by side.
        return shown == "block" and not _follows_gutter(element)
    if element.tag in BLOCKS:
        return element.tag not in ("td", "th") and not _follows_gutter(element)
    # Raw HTML has no computed style, so go by the class, where no newline ends the line.
    following = element.getnext()
    return (
        "line" in names
        and _LINE.search(names) is not None
        and not element.tail
        and following is not None
        and following.tag == element.tag
    )


def _follows_gutter(element: Element) -> bool:
    before = element.getprevious()
    return before is not None and element.getnext() is None and is_gutter(before)


def is_gutter(element: Element) -> bool:
    """Whether the element holds line numbers."""
    names = element.get("class", "")
    if element.get("data-cfx") == "gutter":
        # Prompts and diff signs are unselectable too, and the code needs those.
        return not (_PROMPT_NAME.search(names) or _PROMPT.search(text_of(element)))
    # The same names also mark code that has line numbers.
    return len(names) > 1 and bool(_GUTTER.search(names)) and _only_digits(text_of(element))


def _only_digits(text: str) -> bool:
    return not text.strip("0123456789 \t\n\xa0.:|")


def is_line_numbers(element: Element, code: str) -> bool:
    """Whether this code block is just 1, 2, 3… beside another, and so an unlabelled gutter."""
    lines = code.split("\n")
    if any(line.strip() != str(number) for number, line in enumerate(lines, 1)):
        return False
    holders = (element, *islice(element.iterancestors(), 2))
    after = next((n for holder in holders if (n := holder.getnext()) is not None), None)
    beside = None if after is None else next(after.iter("pre"), None)
    if after is None or beside is None:
        return False
    has_same_length = text_of(beside).strip("\n").count("\n") + 1 == len(lines)
    return after.tag == "td" or (has_same_length and len(lines) > 1)


def is_copy_button(element: Element) -> bool:
    text = text_of(element).strip()
    if len(text) > _MAX_LABEL_CHARS or next(element.iter("pre", "code"), None) is not None:
        return False
    is_named = _COPY.search(" ".join(element.get(key, "") for key in _NAME_ATTRIBUTES))
    says_so = _COPY.match(text)
    if element.tag == "button":
        return bool(is_named or says_so)
    return bool(is_named and (says_so or text == ">>>"))


def language_of(element: Element) -> str:
    for holder in (*element.findall("code")[:1], element, *islice(element.iterancestors(), 2)):
        match = _LANGUAGE.search(holder.get("class", ""))
        name = holder.get("data-language") or holder.get("data-lang") or (match and match[1])
        if name and _LANGUAGE_NAME.fullmatch(name) and name.lower() not in _NO_LANGUAGE:
            return name.lower()
    return ""


def fenced(code: str, language: str) -> str:
    fence = _enough_backticks(code, 3)
    return f"{fence}{language}\n{code}\n{fence}"


def inline_code(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    ticks = _enough_backticks(code, 1)
    return f"{ticks} {code} {ticks}"


def _enough_backticks(code: str, minimum: int) -> str:
    return "`" * max([minimum, *(len(run) + 1 for run in _BACKTICKS.findall(code))])
