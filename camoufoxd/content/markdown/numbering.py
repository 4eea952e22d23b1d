"""The markers of an ordered list's items, as the page shows them and its text refers to them."""

from string import ascii_lowercase

from camoufoxd.content.html.dom import Element, integer

_TENS = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc")
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_NUMERALS = {"a": list(ascii_lowercase), "i": [t + u for t in _TENS for u in _UNITS][1:]}


class Numbering:
    def __init__(self, ordered: Element) -> None:
        self._type = ordered.get("type", "")
        self._step = 1 if ordered.get("reversed") is None else -1
        first = 1 if self._step > 0 else len(ordered.findall("li"))
        self._next = integer(ordered.get("start"), first)

    def number(self, item: Element) -> int:
        number = integer(item.get("value"), self._next)
        self._next = number + self._step
        return number

    def marker(self, item: Element) -> str:
        number = self.number(item)
        numerals = _NUMERALS.get(self._type.lower(), [])
        numeral = numerals[number - 1] if 0 < number <= len(numerals) else str(number)
        return f"{numeral.upper() if self._type.isupper() else numeral}. "
