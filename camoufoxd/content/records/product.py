"""A product's price, SKU and availability, from what its page declares and shows."""

import re
from collections.abc import Set
from decimal import Decimal
from itertools import islice
from math import log2

from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.records.declared import Declared, Thing
from camoufoxd.content.records.money import declared_amount, money_in
from camoufoxd.content.records.page_text import PageText, font_size, is_in_menu, names_of
from camoufoxd.content.records.prices import PRICE_NAME, ShownPrice, current_prices
from camoufoxd.content.records.skus import SkuFinder

PRODUCTS = ("Product", "ProductGroup", "ProductModel", "IndividualProduct", "Vehicle", "Car")
_FIRST = ("name", "price", "lowPrice", "highPrice", "currency", "sku", "availability")

# How far from the title, in characters, a price or a word on stock may stand.
_BEFORE_TITLE = 800
_AFTER_TITLE = 3000
_BESIDE_TITLE = 600
# A price with a score below 0 is in doubt. It must lead by this to overrule a declared price.
_MARGIN = 2.5
# A price with this score makes a product page without any other sign.
_SURE_SCORE = 4.5
_MAX_PRICE_LINE = 60
_PERCENTS_WITH_TAX = range(105, 128)

_CURRENT_NAME = re.compile(r"sale|special|current|final|now|actual|our|offer", re.IGNORECASE)
_OTHER_NAME = re.compile(
    r"related|recommend|upsell|cross-?sell|similar|recently|sponsored|mini-?cart|facet|filter"
    r"|refinement|instal+ment",
    re.I,
)
_BUY = re.compile(
    r"add to (?:\w+ )?(?:cart|bag|basket|trolley)|buy (?:it )?now|pre-?order|sold out|out of stock"
    r"|warenkorb|ajouter au panier|(?:añadir|agregar) a|aggiungi al|adicionar ao|comprar|acquista"
    r"|in winkel|koszyka|košík|varukorg|kurv\b|ostoskoriin|kosárba|sepete ekle|în co[sș]|καλάθι"
    r"|в корзину|купить|купити|кошик|количка|giỏ hàng|mua ngay|keranjang|ตะกร้า|السلة|سبد خرید|לסל"
    r"|カートに|かごに|购物车|購物車|장바구니",
    re.IGNORECASE,
)
_BUY_NAME = re.compile(
    r"add[-_]?(?:to|2)[-_]?(?:cart|bag|basket)|(?:btn|button)[-_](?:cart|buy)", re.I
)
_STOCK = {
    "OutOfStock": re.compile(
        r"^\W*(?:availability: ?)?(?:(?:currently |temporarily )?(?:out of stock|unavailable)"
        r"|sold out|ausverkauft|nicht (?:verfügbar|lieferbar)"
        r"|rupture de stock|épuisé|agotado|esaurito)\W*$",
        re.IGNORECASE | re.MULTILINE,
    ),
    "InStock": re.compile(
        r"^\W*(?:availability: ?)?(?:\d+ )?(?:in stock|auf lager|en stock|op voorraad)\b",
        re.IGNORECASE | re.MULTILINE,
    ),
}
_AVAILABILITIES = {
    name.lower(): name
    for name in """InStock OutOfStock SoldOut PreOrder PreSale BackOrder Discontinued InStoreOnly
    OnlineOnly LimitedAvailability MadeToOrder Reserved""".split()
} | {"oos": "OutOfStock"}


def lift_offer(product: Thing) -> None:
    """Puts at the product's top level what all its offers and variants agree on."""
    offers = [part for key, part in product.parts if key.endswith(("offers", "hasVariant"))]

    def agreed(*keys: str) -> str:
        keys += tuple(f"{at}.{key}" for at in ("offers", "offers.offers") for key in keys)
        values = {offer.text(*keys) for offer in offers} - {""}
        if not values:
            return product.text(*keys)
        return values.pop() if len(values) == 1 else ""

    prices = declared_prices(product)
    currency = agreed("priceCurrency", "priceSpecification.priceCurrency").upper()
    stock = re.sub(r"[\W_]", "", agreed("availability").lower())
    lifted = {
        "name": product.name,
        "price": f"{min(prices):f}" if len(prices) == 1 else "",
        "lowPrice": f"{min(prices):f}" if len(prices) > 1 else "",
        "highPrice": f"{max(prices):f}" if len(prices) > 1 else "",
        "currency": currency if re.fullmatch("[A-Z]{3}", currency) else "",
        "sku": product.text("sku") or agreed("sku"),
        "availability": _AVAILABILITIES.get(stock, ""),
    }
    replaced = {*lifted, "priceCurrency"}
    rest = {k: v for k, v in product.fields.items() if k.removeprefix("offers.") not in replaced}
    product.fields = {key: value for key, value in lifted.items() if value} | rest


def declared_prices(product: Thing) -> set[Decimal]:
    """Zero is left out: shops declare it when they have no price."""
    parts = [
        part
        for key, part in product.parts
        if key.endswith(("offers", "hasVariant", "priceSpecification"))
        and not part.text("priceType")
    ]
    stated = {price for part in parts for price in declared_prices(part)}
    for keys in (["price"], ["priceSpecification.price"], ["lowPrice", "highPrice"]):
        for at in ("offers.", "offers.offers.", "hasVariant.offers.", ""):
            amounts = {declared_amount(product.text(at + key)) for key in keys}
            if own := set(filter(None, amounts)):
                return own if at or not stated else stated
    return stated


def declared_sku(product: Thing) -> tuple[str, str]:
    """The id that comes nearest to a SKU, and its source."""
    if own := product.text("sku", "productID", "identifier", "productGroupID"):
        return own.removeprefix("sku:"), "declared"
    return product.text("mpn", "offers.mpn"), "mpn"


def complete_as_declared(product: Thing) -> dict[str, str]:
    """`ProductPage.complete` for a page that shows no title."""
    lift_offer(product)
    sku, source = declared_sku(product)
    if sku:
        product.fields["sku"] = sku
    return {"priceFrom": "declared" if product.text("price") else "", "skuFrom": sku and source}


class ProductPage:
    """What a page shows beside its title."""

    def __init__(
        self, page: PageText, title: Element, cards: Set[Element], declared: Declared
    ) -> None:
        """`cards` are those of other products."""
        self._page = page
        self._title = title
        self._around_title = set(title.iterancestors())
        self._cards = cards
        self._start, self._end = page.spans[title]
        starts = (page.spans[card][0] for card in cards)
        self._first_card = min((at for at in starts if at > self._end), default=len(page.text))
        first = max(self._start - _BEFORE_TITLE, 0)
        near = current_prices(page, first, self._end + _AFTER_TITLE)
        scored = [(self._score(price), price) for price in near if self._is_own(price.element)]
        self._prices = sorted(scored, key=lambda each: -each[0])
        self._skus = SkuFinder(page, declared, first, self._is_own)

    def sells_something(self, *, is_hinted: bool) -> bool:
        """For a page that declares no product, or only hints at one."""
        price = self._price(set())
        if price and not price.high and self._prices[0][0] >= _SURE_SCORE:
            return True
        has_sku = bool(self._skus.shown() or self._skus.in_markup())
        is_on_sale = self._has_buy_button() or bool(self._availability())
        is_hinted = is_hinted or self._skus.is_stated_plainly()
        return [is_hinted, bool(price), is_on_sale, has_sku].count(True) >= 2

    def _has_buy_button(self) -> bool:
        labels = _BUY.finditer(self._page.text, self._start, self._end + _AFTER_TITLE)
        buttons = [self._page.owner(label.start()) for label in labels]
        buttons += [
            element
            for element, (start, _) in self._page.spans.items()
            if start > self._start and _BUY_NAME.search(names_of(element))
        ]
        return any(map(self._is_own, buttons))

    def complete(self, product: Thing) -> dict[str, str]:
        """Adds what is shown to the product, and returns where its price and SKU are from."""
        declared = declared_prices(product)
        lift_offer(product)
        fields = product.fields
        origin = {"priceFrom": "declared" if "price" in fields else ""}
        shown = self._price(declared)
        if shown and declared == {shown.money.amount} and not shown.high:
            fields.setdefault("currency", shown.money.currency)
        elif shown:
            origin["priceFrom"] = "visible"
            fields["declaredPrice"] = fields.pop("price", "")
            if not shown.money.may_be_in(product.text("currency")):
                fields.pop("currency", None)
            fields |= shown.fields()
        fields["sku"], origin["skuFrom"] = self._sku(product)
        fields["availability"] = product.text("availability") or self._availability()
        fields["name"] = product.name or squeeze(self._page.of(self._title))
        product.fields = {key: fields[key] for key in (*_FIRST, *fields) if fields.get(key)}
        return origin

    def _sku(self, product: Thing) -> tuple[str, str]:
        """The surest one, and its source."""
        if own := product.text("sku"):
            return own, "declared"
        if shown := self._skus.shown():
            return shown, "visible"
        declared, source = declared_sku(product)
        if source == "declared":
            return declared, source
        if in_markup := self._skus.in_markup():
            return in_markup, "markup"
        part_number = declared or self._skus.part_number()
        return part_number, "mpn" if part_number else ""

    def _price(self, declared: set[Decimal]) -> ShownPrice | None:
        if not self._prices:
            return None
        best_score, best = self._prices[0]
        for score, price in self._prices:
            if price.money.amount in declared and score >= best_score - _MARGIN:
                return price
        is_contested = declared and not self._explains(best, declared)
        return best if best_score >= (_MARGIN if is_contested else 0) else None

    def _explains(self, price: ShownPrice, declared: set[Decimal]) -> bool:
        """Whether what the page declares looks like this price before a discount, or before tax."""
        if any(each.money.amount in declared for _, each in self._prices):
            return False
        ratio = price.money.amount / min(declared)
        near = self._page.text[self._start : price.money.end + _BESIDE_TITLE]
        is_shown = declared <= {each.amount for each in money_in(near)}
        return ratio < 1 if is_shown else round(100 * ratio, 1) in _PERCENTS_WITH_TAX

    def _score(self, price: ShownPrice) -> float:
        """High for a large price on a line of its own, just after the title."""
        text = self._page.text
        start = price.money.start
        distance = start - self._end if start >= self._start else 4 * (self._start - start) + 100
        score = 4 - log2(1 + max(distance, 0) / 50)
        around = [price.element, *islice(price.element.iterancestors(), 3)]
        names = list(map(names_of, around))
        if any(map(PRICE_NAME.search, names)):
            score += 2
        if price.element.tag == "ins" or any(map(_CURRENT_NAME.search, names[:2])):
            score += 0.5
        if text.find("\n", start) - text.rfind("\n", 0, start) > _MAX_PRICE_LINE:
            score -= 3
        if start > self._first_card:
            score -= 2
        if size := font_size(price.element):
            score += 3 * log2(min(size, 40) / 16)
        return score

    def _is_own(self, element: Element) -> bool:
        """False in a menu, and in what is about another product."""
        for each in (element, *element.iterancestors()):
            if each in self._around_title:
                break
            is_link = each.tag == "a" and not each.get("href", "#").startswith(("#", "javascript"))
            if each in self._cards or _OTHER_NAME.search(each.get("class", "")):
                return False
            if is_link and each.find(".//img") is not None:
                return False
        return not is_in_menu(element) or is_in_menu(self._title)

    def _availability(self) -> str:
        near = self._page.text[self._start : self._end + _BESIDE_TITLE]
        stated = [name for name, words in _STOCK.items() if words.search(near)]
        return stated[0] if len(stated) == 1 else ""
