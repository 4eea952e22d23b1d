"""Finds a product's SKU in a page that does not declare it."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from camoufoxd.content.html.dom import Element
from camoufoxd.content.records.declared import Declared
from camoufoxd.content.records.page_text import PageText, names_of

# A label is one of `_ALONE`, or a word for the product and a word for its number, in either order.
_ALONE = r"""sku|asin|tcin|ugs|артикул|plu|cikkszám|termékkód|tuotekoodi|šifra|sifra|κωδικός|מק["״]ט
    |商品番号|商品コード|商品管理番号|品番|货号|貨號|商品编号|商品編號|상품코드|상품번호|รหัสสินค้า"""
_PRODUCT = r"""item|produ[ck]?t[a-z]{0,2}|prod|prodotto|produit|art(?:icle|ikel|icolo|[ií]culo|igo
    |ykułu|ikla)?|stock|stok|style|[ck]atalog\w{0,3}|[ck]at|internet|bestell?|best(?=\.)|vare|tuote|ürün
    |zboží|tovaru|objednací|izdelka|proizvoda|prekės|товар[ау]|продукт[ау]?|προϊόντος|sản[ ]phẩm
    |sp|barang|المنتج|محصول|کالا"""
_NUMBER = r"""\#|№|n[or°º]|num(?:ber|mer|ero|éro|er)?|número|[ck][oó]d(?:e|igo|ice|u|as)?|id|číslo
    |r[ée]f(?:[ée]rence|erencia|erência)?|šifra|код|номер|κωδικός|mã|رمز|کد"""
_LABEL = rf"""(?:(?:{_PRODUCT})\.?[ -]{{0,2}}(?:{_NUMBER})
    |(?:{_NUMBER})\.?[ ]?(?:d[eou][l]?[ ]|d['’]|de[ ]l['’]|на[ ])?(?:{_PRODUCT})
    |(?:{_ALONE})(?:[ ]?(?:{_NUMBER}))?)"""
# These mean other things in a sentence, as in "with the code SAVE10".
_AT_LINE_START = r"""(?:(?:item|style|article|artikel|id|symbol|indeks)(?=[ ]?[:\n])
    |r[ée]f(?:[ée]rence|erencia|erência|erentie|erenz)?|rif(?:erimento)?|art|арт|код
    |[ck][oó]d(?:e|igo|ice)?)(?:\.?[ ]?(?:\#|n[or°º]|number))?"""
_MAKERS = r"""(?:mpn|(?:(?:mf[gr]|manufacturer(?:'s)?)\.?[ ])?(?:part|model|mf[gr])\.?[ ]?
    (?:\#|no|number|code)|hersteller-?(?:nummer|nr)|型番|型号
    |(?<=\n)(?:model[lo]{0,2}|modèle|модель)(?=[ ]?[:\n]))"""
# Only a line of its own shows where a value with spaces or with no digit ends.
_VALUE = r"""(?:(?<![^\W\d])|(?<=[\u4e00-\ud7a3])|(?![^\W\d]))[\s.:：\#\u200e\u200f-]{0,8}(
    (?-i:(?=.{0,20}\d)[A-Z\d][A-Z\d./-]*(?:[ ](?!UPC|EAN)[A-Z\d][A-Z\d./-]*){1,3}(?<![.])(?=\n))
    |(?=[\w./-]{0,30}\d)[^\W_][\w./+-]{1,38}[^\W_](?![\w%]|,\d)
    |(?<=:[ ])(?-i:[A-Z][A-Z_-]{2,30})(?=\n))"""


def _labelled(label: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d]){label}{_VALUE}", re.IGNORECASE | re.VERBOSE)


_SURE = _labelled(_LABEL)
_PLAIN = _labelled(rf"(?<=\n)(?:{_ALONE}|product[ ]code)")
_LIKELY = _labelled(rf"(?:(?<=[\n(])|(?<=[|•/][ ]))(?:{_AT_LINE_START})")
_PART_NUMBER = _labelled(_MAKERS)
_SKU_CLASS = re.compile(
    r"(?<![a-z])(?:sku|arti[ck]ul|(?:product|item|article)[-_]*(?:sku|code|number|ref(?:erence)?))"
    r"(?:[-_]*(?:value|number))?(?!\S)",
    re.IGNORECASE,
)
_ID_NAME = re.compile(
    r"(?:sku|asin|pid|(?:sku|product|item|article|style)s?[-_]?(?:id|code|number))$", re.IGNORECASE
)
# Not a UUID or a slug.
_ID = re.compile(r"(?=.*\d)(?!(?:.*-){7}|(?:\w{4,8}-){4}\w{12})[\w.-]{3,40}")
_LONG_NUMBER = re.compile(r"(?<!\d)\d{7,14}(?!\d)")


class SkuFinder:
    def __init__(
        self, page: PageText, declared: Declared, start: int, is_own: Callable[[Element], bool]
    ) -> None:
        """Looks from `start` on, in the elements that are about the page's own product."""
        self._page = page
        self._declared = declared
        self._start = start
        self._is_own = is_own

    def shown(self) -> str:
        """After a label, or else in an element that is named for it, whatever the language."""
        return self._after(_SURE) or self._in_named_element() or self._after(_LIKELY)

    def is_stated_plainly(self) -> bool:
        """Under a label that only a product has, unlike "Article number"."""
        return bool(self._after(_PLAIN))

    def part_number(self) -> str:
        return self._after(_PART_NUMBER)

    def in_markup(self) -> str:
        """An id that the address has too, or else the only value that is called a SKU."""
        stated = [
            (name.lower(), value)
            for name, value in (*self._attributes(), *self._declared.hidden_values)
            if _ID_NAME.search(name) and _ID.fullmatch(value)
        ]
        paths = (url.partition("://")[2].partition("/")[2] for url in self._declared.addresses)
        address = unquote(" ".join(paths))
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

    def _after(self, label: re.Pattern[str]) -> str:
        found = label.finditer(self._page.text, self._start)
        return next((each[1] for each in found if self._is_own(self._page.owner(each.start()))), "")

    def _in_named_element(self) -> str:
        for element, (start, _) in self._page.spans.items():
            is_named = start >= self._start and _SKU_CLASS.search(names_of(element))
            if is_named and self._is_own(element):
                value = self._page.of(element).rpartition(":")[2].strip(" \n#")
                if _ID.fullmatch(value):
                    return value
        return ""

    def _attributes(self) -> Iterator[tuple[str, str]]:
        for element in self._page.spans:
            for name, value in element.items():
                if _ID_NAME.search(name) and self._is_own(element):
                    yield name, value
