"""Which of the amounts in a part of a page could be what something costs now."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from camoufoxd.content.html.dom import Element
from camoufoxd.content.records.money import Money, money_in
from camoufoxd.content.records.page_text import PageText, font_size, is_struck, names_of

PRICE_NAME = re.compile(
    r"price|preis|prix|precio|prezzo|pre[cç]o|prijs|pris|cena|fiyat|amount", re.I
)
# A style sheet or an icon may draw the sign, and some countries leave it out, as in "199,-".
_BARE_LINE = re.compile(r"^(?:[^\d\n]{2,20}: ?|R ?|S/ ?)?(\d[\d.,' ^]{1,12}[-–]?)$", re.MULTILINE)
# Words around an old price, a saving, a fee, a threshold, an instalment or a price by weight.
_OTHER_BEFORE = re.compile(
    r"(?:\b(?:was|rrp|m\.?s?r\.?p\.?|uvp|pvpr|statt|avant|antes|de(?=:)|adviesprijs|alter preis"
    r"|(?:list|retail|old|original|previous)(?: price)?|ancien prix|prix conseillé|старая цена"
    r"|compare(?:d? at| to)?(?: price)?|valued?(?: at)?|worth|sav(?:e|ings?)(?: of)?|sparen"
    r"|économisez|ahorras?|risparmi|экономия|скидка|discount|over|above|under|up to|spend"
    r"|orders? of|dès|shipping|delivery|postage|versand|livraison|envío|spedizione|доставка"
    r"|(?:payments|instal+ments) of|as low as|ex(?:cl)?\.? (?:tax|vat)|sin iva|без ндс"
    r"|earn|get|extra|deposit|fee)|\d ?x(?: de)?|(?<!\S)[-−+](?=$)|\+)[ :(]*$",
    re.IGNORECASE,
)
_OTHER_AFTER = re.compile(
    r"\+(?![\d$£€])|\)? ?(?:(?:off|discount|savings?|value|credit|gift|coupon|cash ?back|rebate"
    r"|or more|shipping(?! [ci])|delivery|postage|versand|rabatt|de réduction|d.achat)\b"
    r"|(?:/|per|a|pro|par) ?(?:mo|month|monat|mois|wk|week|1?0* ?(?:k?g|m?l)|oz|fl|ounce|count"
    r"|serving|lit(?:er|re))\b)",
    re.IGNORECASE,
)
_OLD = r"old|was|rrp|msrp|strike\w*|crossed|compare(?:[-_]?at)?|original|before|previous"
_OLD_NAME = re.compile(
    rf"(?<![a-z])(?:{_OLD}|list)[-_]*price|price[-_]*(?:{_OLD})|(?<!\S)(?:old|was|line-through)(?!\S)",
    re.IGNORECASE,
)
_COUNT_NAME = re.compile(r"qty|quantity|(?<!dis)count|rating|percent|point|sku|code", re.IGNORECASE)
_RANGE = re.compile(r"\s?(?:[-–—~]|to|bis|à)\s?")
_SALE_LABEL = re.compile(r" ?|\s?(?:sale price|regular price|reg\.?|now):?\s?", re.IGNORECASE)
_TAX = re.compile(r"\W{0,2}(?:ex|in[ck]|ht\b|ttc|net)", re.IGNORECASE)
_CONTEXT_CHARS = 30


class ShownPrice(NamedTuple):
    money: Money
    element: Element
    # The upper end, where the price is a range.
    high: Money | None = None

    def fields(self) -> dict[str, str]:
        amount = str(self.money.amount)
        fields = {"lowPrice": amount, "highPrice": str(self.high.amount)} if self.high else {}
        fields = fields or {"price": amount}
        return fields | {"currency": self.money.currency} if self.money.currency else fields


def current_prices(page: PageText, start: int, end: int) -> list[ShownPrice]:
    """Those in that part of the text, in order."""
    found = [*_amounts(page, start, end), *_bare_amounts(page, start, end)]
    found.sort(key=lambda money: money.start)
    upper_ends = {
        low: high
        for low, high in pairwise(found)
        if low.amount < high.amount and _RANGE.fullmatch(page.text, low.end, high.start)
    }
    upper = set(upper_ends.values())
    prices = [
        ShownPrice(money, _element_of(page, money), upper_ends.get(money))
        for money in found
        if money.amount and money not in upper
    ]
    prices = [price for price in prices if _is_current(page, price)]
    old = {_undiscounted(page.text, *pair) for pair in pairwise(prices)}
    return [price for price in prices if price not in old]


def _amounts(page: PageText, start: int, end: int, *, needs_sign: bool = True) -> list[Money]:
    found = money_in(page.text[start:end], needs_sign=needs_sign)
    return [each._replace(start=each.start + start, end=each.end + start) for each in found]


def _bare_amounts(page: PageText, start: int, end: int) -> Iterator[Money]:
    """Numbers with no sign, each alone on its line in an element that is named as a price."""
    for line in _BARE_LINE.finditer(page.text, start, end):
        owner = page.owner(line.start(1))
        names = [names_of(each) for each in (owner, *islice(owner.iterancestors(), 1))]
        is_price = "price" in " ".join(names).lower() and not _COUNT_NAME.search(names[0])
        has_sign = _amounts(page, max(line.start() - 4, start), min(line.end() + 5, end))
        found = _amounts(page, *line.span(1), needs_sign=False)
        if is_price and not has_sign and len(found) == 1:
            yield found[0]


def _undiscounted(text: str, first: ShownPrice, second: ShownPrice) -> ShownPrice | None:
    """Of two prices side by side the higher is the old one, however the page strikes it out."""
    low, high = sorted((first, second), key=lambda price: price.money.amount)
    is_pair = _SALE_LABEL.fullmatch(text, first.money.end, second.money.start)
    is_discount = low.money.amount < high.money.amount < 4 * low.money.amount
    if not is_pair or not is_discount or _TAX.match(text, second.money.end):
        return None
    has_one_sign = low.money.sign == high.money.sign
    return high if has_one_sign and font_size(low.element) >= font_size(high.element) else None


def _element_of(page: PageText, money: Money) -> Element:
    """The one that holds its first digit. The sign is often in a smaller one."""
    digits = (at for at in range(money.start, money.end) if page.text[at].isdecimal())
    return page.owner(next(digits))


def _is_current(page: PageText, price: ShownPrice) -> bool:
    text = page.text
    for depth, element in enumerate((price.element, *islice(price.element.iterancestors(), 4))):
        # A wrapper of both prices may be named for the old one.
        is_old = _OLD_NAME.search(element.get("class", "")) and (
            depth == 0 or len({each.amount for each in money_in(page.of(element)[:200])}) < 2
        )
        if is_old or is_struck(element):
            return False
    start = price.money.start
    above, _, before = text[max(start - _CONTEXT_CHARS, 0) : start].rpartition("\n")
    # A label on the line above counts if it ends in a colon, or heads the price's row of a table.
    is_in_cell = next(price.element.iterancestors("tr", "dd"), price.element).tag in ("tr", "dd")
    if not before and (above.endswith(":") or is_in_cell):
        before = above
    return not (_OTHER_BEFORE.search(before) or _OTHER_AFTER.match(text, price.money.end))
