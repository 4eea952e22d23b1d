"""Which of the amounts in a part of a page could be what something costs now."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

from camoufoxd.content.html.dom import Element
from camoufoxd.content.records.money import Money, money_in
from camoufoxd.content.records.page_text import PageText, font_size, is_struck

# Words around an old price, a saving, a fee, a threshold, an instalment or a price by weight.
_OTHER_BEFORE = re.compile(
    r"(?:\b(?:was|rrp|msrp|uvp|pvpr|statt|avant|antes|(?:list|retail|old|original|previous)"
    r"(?: price)?|compare(?:d? at| to)?(?: price)?|valued?(?: at)?|worth|sav(?:e|ings?)(?: of)?"
    r"|sparen|économisez|ahorras?|risparmi|discount|over|above|under|up to|spend|orders? of|dès"
    r"|shipping|delivery|postage|versand|livraison|envío|spedizione|(?:payments|instal+ments) of"
    r"|as low as|earn|get|extra|deposit|fee)|\d ?x(?: de)?|(?<!\S)[-−+](?=$)|\+)[ :(]*$",
    re.IGNORECASE,
)
_OTHER_AFTER = re.compile(
    r"\+(?![\d$£€])|\)? ?(?:(?:off|discount|savings?|value|credit|gift|coupon|cash ?back|rebate"
    r"|or more|shipping(?! [ci])|delivery|postage|versand|rabatt|de réduction|d.achat)\b"
    r"|(?:/|per|a|pro|par) ?(?:mo|month|monat|mois|wk|week|1?0* ?(?:k?g|m?l)|oz|fl|ounce|count"
    r"|serving|lit(?:er|re))\b)",
    re.IGNORECASE,
)
_OLD_NAME = re.compile(
    r"(?<![a-z])(?:old|was|rrp|msrp|strike\w*|crossed|compare(?:[-_]?at)?|list|original|before)"
    r"[-_]*price|price[-_]*(?:old|was|rrp|msrp|strike|crossed|compare|original|before)",
    re.IGNORECASE,
)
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
    found = [
        money._replace(start=money.start + start, end=money.end + start)
        for money in money_in(page.text[start:end])
    ]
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
    prices = [price for price in prices if _is_current(page.text, price)]
    old = {_undiscounted(page.text, *pair) for pair in pairwise(prices)}
    return [price for price in prices if price not in old]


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


def _is_current(text: str, price: ShownPrice) -> bool:
    around = [price.element, *islice(price.element.iterancestors(), 4)]
    if any(map(is_struck, around)) or any(_OLD_NAME.search(e.get("class", "")) for e in around[:2]):
        return False
    start = price.money.start
    before = text[max(start - _CONTEXT_CHARS, 0) : start]
    # A label on the line above counts only if it ends in a colon.
    before = before.replace(":\n", ":").rpartition("\n")[2]
    return not (_OTHER_BEFORE.search(before) or _OTHER_AFTER.match(text, price.money.end))
