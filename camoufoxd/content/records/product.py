"""A product's price, SKU and availability, from what its page declares and shows."""

import re
from collections.abc import Iterator, Set
from decimal import Decimal
from itertools import islice
from math import log2
from urllib.parse import unquote

from camoufoxd.content.html.dom import Element, squeeze
from camoufoxd.content.records.declared import Declared, Thing
from camoufoxd.content.records.money import declared_amount
from camoufoxd.content.records.page_text import PageText, font_size, is_in_menu
from camoufoxd.content.records.prices import ShownPrice, current_prices

PRODUCTS = ("Product", "ProductGroup", "ProductModel", "IndividualProduct", "Vehicle", "Car")
_FIRST = ("name", "price", "lowPrice", "highPrice", "currency", "sku", "availability")

# How far from the title, in characters, a price or a word on stock may stand.
_BEFORE_TITLE = 300
_AFTER_TITLE = 3000
_BESIDE_TITLE = 600
# A price with a lower score is in doubt. One must lead by the margin to overrule a declared price.
_MIN_SCORE = 0.0
_MARGIN = 2.5
# A price with this score makes a product page without any other sign.
_SURE_SCORE = 4.5
_MAX_PRICE_LINE = 60

_PRICE_NAME = re.compile(r"price|preis|prix|precio|prezzo|pre[cç]o|prijs|pris|cena|amount", re.I)
_CURRENT_NAME = re.compile(r"sale|special|current|final|now|actual|our|offer", re.IGNORECASE)
_OTHER_NAME = re.compile(
    r"related|recommend|upsell|cross-?sell|similar|recently|sponsored|mini-?cart|facet|filter"
    r"|instal+ment",
    re.I,
)
_BUY = re.compile(
    r"add to (?:\w+ )?(?:cart|bag|basket|trolley)|buy (?:it )?now|pre-?order|sold out|out of stock"
    r"|warenkorb|ajouter au panier|(?:añadir|agregar) a|aggiungi al|adicionar ao|comprar|acquista"
    r"|in winkel|koszyka|košíku|varukorg|i kurv|kosárba|sepete ekle|в корзину|купить"
    r"|カートに|かごに|购物车|購物車|장바구니",
    re.IGNORECASE,
)
_SKU = re.compile(
    r"(?<![^\W\d])(?:(?:sku|asin|tcin|артикул|商品番号|商品コード|品番|货号|artikel-?(?:nummer|nr)"
    r"|varenummer|bestell-?(?:nummer|nr)|r[ée]f(?:[ée]rence|erencia|erência)?|c[óo]d(?:igo|ice)?"
    r"(?: (?:articolo|prodotto|d[eo] produc?to))?|kod(?: produktu)?)\b"
    r"(?: ?(?:#|no\b|number|code|id\b))?"
    r"|(?:item|product|produkt|article|art|stock|style|catalog(?:ue)?|cat|internet)\.?[ -]?"
    r"(?:#|n[or]\b|number|nummer|code|id\b)|(?<=\n)(?:item|style|code)(?= ?:))"
    r"[\s.:：#\u200e\u200f]{0,8}((?=[\w./-]{0,30}\d)[A-Z0-9][\w./-]{1,38}[A-Z0-9])(?![\w%])",
    re.IGNORECASE,
)
_ID_NAME = re.compile(
    r"(?:sku|asin|pid|(?:sku|product|item|article|style)s?[-_]?(?:id|code|number))$", re.IGNORECASE
)
_ID = re.compile(r"(?=.*\d)(?!(?:.*-){7})[\w.-]{3,40}")
_LONG_NUMBER = re.compile(r"(?<!\d)\d{7,14}(?!\d)")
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
        return values.pop() if len(values) == 1 else "" if values else product.text(*keys)

    prices = declared_prices(product)
    currency = agreed("priceCurrency", "priceSpecification.priceCurrency").upper()
    lifted = {
        "name": product.name,
        "price": f"{prices.copy().pop():f}" if len(prices) == 1 else "",
        "lowPrice": f"{min(prices):f}" if len(prices) > 1 else "",
        "highPrice": f"{max(prices):f}" if len(prices) > 1 else "",
        "currency": currency if re.fullmatch("[A-Z]{3}", currency) else "",
        "sku": product.text("sku") or agreed("sku"),
        "availability": _AVAILABILITIES.get(
            re.sub(r"[\W_]", "", agreed("availability").lower()), ""
        ),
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
        self._declared = declared
        self._start, self._end = page.spans[title]
        starts = (page.spans[card][0] for card in cards)
        self._first_card = min((at for at in starts if at > self._end), default=len(page.text))
        near = current_prices(page, max(self._start - _BEFORE_TITLE, 0), self._end + _AFTER_TITLE)
        scored = [(self._score(price), price) for price in near if self._is_own(price.element)]
        self._prices = sorted(scored, key=lambda each: -each[0])

    def sells_something(self) -> bool:
        """For a page that declares no product. A range alone may be a listing's filter."""
        price = self._price(set())
        if price and not price.high and self._prices[0][0] >= _SURE_SCORE:
            return True
        reach = _AFTER_TITLE if price else _BESIDE_TITLE
        buttons = _BUY.finditer(self._page.text, self._start, self._end + reach)
        has_button = any(self._is_own(self._page.owner(each.start())) for each in buttons)
        has_sku = bool(self._shown_sku() or self._id_in_markup())
        signs = [bool(price), has_button or bool(self._availability()), has_sku]
        return signs.count(True) >= 2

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
        skus = {
            "declared": product.text("sku"),
            "visible": self._shown_sku(),
            "markup": product.text("productID", "productGroupID") or self._id_in_markup(),
        }
        origin["skuFrom"] = next((source for source, sku in skus.items() if sku), "")
        fields["sku"] = skus.get(origin["skuFrom"], "")
        fields["availability"] = product.text("availability") or self._availability()
        fields["name"] = product.name or squeeze(self._page.of(self._title))
        product.fields = {key: fields[key] for key in (*_FIRST, *fields) if fields.get(key)}
        return origin

    def _price(self, declared: set[Decimal]) -> ShownPrice | None:
        if not self._prices:
            return None
        best_score, best = self._prices[0]
        for score, price in self._prices:
            if price.money.amount in declared and score >= best_score - _MARGIN:
                return price
        return best if best_score >= _MIN_SCORE + (_MARGIN if declared else 0) else None

    def _score(self, price: ShownPrice) -> float:
        """High for a large price on a line of its own, just after the title."""
        text = self._page.text
        start = price.money.start
        distance = start - self._end if start >= self._start else 4 * (self._start - start) + 100
        score = 4 - log2(1 + max(distance, 0) / 50)
        around = [price.element, *islice(price.element.iterancestors(), 3)]
        names = [f"{each.get('class')} {each.get('id')} {each.get('itemprop')}" for each in around]
        if any(map(_PRICE_NAME.search, names)):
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

    def _shown_sku(self) -> str:
        labelled = list(_SKU.finditer(self._page.text, max(self._start - _BEFORE_TITLE, 0)))
        labelled.sort(key=lambda each: not each[0].lower().startswith(("sku", "asin")))
        return next(
            (each[1] for each in labelled if self._is_own(self._page.owner(each.start()))), ""
        )

    def _id_in_markup(self) -> str:
        """An id that the address has too, or else the only value that is called a SKU."""
        stated = [
            (name.lower(), value)
            for name, value in (*self._own_attributes(), *self._declared.hidden_values)
            if _ID_NAME.search(name) and _ID.fullmatch(value)
        ]
        urls = self._declared.addresses
        address = " ".join(unquote(url.partition("://")[2].partition("/")[2]) for url in urls)
        shown = set(_LONG_NUMBER.findall(self._page.text))
        stated += [("", number) for number in _LONG_NUMBER.findall(address) if number in shown]
        in_address = {
            value
            for _, value in stated
            if len(value) > 4 and re.search(rf"(?<!\d){re.escape(value)}(?!\d)", address, re.I)
        }
        skus = {value for name, value in stated if name.endswith(("sku", "asin"))}
        choices = (in_address & skus, in_address, skus)
        return next((each.pop() for each in choices if len(each) == 1), "")

    def _own_attributes(self) -> Iterator[tuple[str, str]]:
        for element in self._page.spans:
            for name, value in element.items():
                if _ID_NAME.search(name) and self._is_own(element):
                    yield name, value

    def _availability(self) -> str:
        near = self._page.text[self._start : self._end + _BESIDE_TITLE]
        stated = [name for name, words in _STOCK.items() if words.search(near)]
        return stated[0] if len(stated) == 1 else ""
