"""Prices and SKUs, in the layouts and languages that shops use."""

import pytest

from tests.content.records.test_records import fields, linked, product, records


@pytest.mark.parametrize(
    ("shown", "sku"),
    [
        ("<table><tr><th>Artikelnummer<td>KT-100</table>", "KT-100"),
        ("<dl><dt>Référence<dd>KT100</dl>", "KT100"),
        ("<p>Réf. : 12 345 67", "12 345 67"),
        ("<p>Item #48/B", "48/B"),
        ("<p>Product Code: KETTLE", "KETTLE"),
        ("<p>Code article : 5521", "5521"),
        ("<p>Código do produto: 5521", "5521"),
        ("<p>Codice articolo 5521", "5521"),
        ("<p>Kód produktu: 5521", "5521"),
        ("<p>Nr katalogowy: 5521", "5521"),
        ("<p>Ürün Kodu : AB-12", "AB-12"),
        ("<p>Код товара: ЧК-5521", "ЧК-5521"),
        ("<p>Арт. 5521", "5521"),
        ("<p>Mã sản phẩm: AB12", "AB12"),
        ("<p>商品番号AB-12", "AB-12"),
        ("<p>Brand: Acme | Ref: AB12", "AB12"),
        ("<p>Tunnus <span class=product-code>AB12</span>", "AB12"),
        ("<p>SKU: 5521 EAN 4006381333931", "5521"),
        ("<p>Model: AB12<p>Item no. 5521", "5521"),
        ("<p>Con el código VERANO20", None),
        ("<p>SKU: N/A<p>In stock - 250 left", None),
        ("<p>State of the art 1200W heater<p>Best #100 gifts", None),
    ],
)
def test_skus(shown, sku):
    assert product(f"<p>$5</p>{shown}<p>").get("sku") == sku


def test_a_makers_part_number_is_the_last_choice_and_says_so():
    for found in (product("<p>$5", mpn="AB12"), product("<p>$5<p>Part number: AB12")):
        assert (found["sku"], found["@skuFrom"]) == ("AB12", "mpn")
    assert product("<p>$5", mpn="AB12", productID="sku:77")["sku"] == "77"


@pytest.mark.parametrize(
    "shown",
    [
        "<p>1 299 р.",
        "<p>1299 рублей",
        "<p>1.299đ",
        "<p>1.299 Euro",
        "<p class=price>1.299,-",
        "<p class=price>R 1,299",
        "<p class=price><i class='fa fa-inr'></i> 1,299",
        "<p class=price-qty>12<p>$1,299",
        "<table><tr><td>RRP<td>£1,500<tr><td>Ours<td>£1,299</table>",
        "<p class=old-price><b><b><b class=price>$1,500</b></b></b><p>$1,299",
        "<p class=has-old-price><b class=old>$1,500</b> only <b>$1,299</b>",
        "<p class=price>Ex Tax: $1,000<p class=price>$1,299",
    ],
)
def test_prices(shown):
    assert product(f"{shown}<p>")["price"] == "1299"


def test_a_declared_price_that_is_shown_struck_out_gives_way():
    found = product(f"<p>{'Boils fast. ' * 40}<p><s>$30</s> $20", offers={"price": 30})
    assert (found["price"], found["declaredPrice"]) == ("20", "30")
    assert product(f"<p>{'Boils fast. ' * 40}<p>$24", offers={"price": 20})["price"] == "24"


@pytest.mark.parametrize(
    "page",
    [
        """<div vocab=https://schema.org/ typeof=Product><h1 property=name>Blue kettle</h1>
        <meta property=sku content=K1><p property=offers typeof=Offer>
        <meta property=price content=5.50></div>""",
        """<meta property=product:price:amount content=5,50>
        <meta property=product:retailer_part_no content=K1><h1>Blue kettle</h1>""",
        """<h1>Blue kettle</h1><p itemscope itemtype=http://schema.org/Offer>
        <meta itemprop=price content=5.50><meta itemprop=sku content=K1><p>Add to cart""",
        """<title>Blue kettle for gas and induction hobs, free delivery | Acme</title>
        <h1><a href=/>Acme</a></h1><p>Basket: £1.00<p><b>Blue kettle</b><p>£5.50<p>Item: K1-0""",
    ],
)
def test_a_product_comes_first_however_it_is_stated(page):
    found = records(page)[0]
    assert (found["@type"], found["price"], found["sku"][:2]) == ("Product", "5.50", "K1")


def test_a_listing_is_no_product_and_its_columns_are_no_cards():
    cards = "".join(f"<li><a href=/m/{n}>Mug {n}</a><p>${n}.50" for n in range(1, 13))
    column = "<div class=column><h2><a href=/{0}>On {0}</a></h2><p>{1}</p>{2}</div>".format
    columns = (
        column("a", "Tea " * 99, f"<ul>{cards}</ul>")
        + column("b", "Tea", "")
        + column("c", "Tea", "")
    )
    found = records(f"<meta property=og:type content=product><h1>Mugs</h1>{columns}")
    assert [each["title"] for each in found] == [f"Mug {n}" for n in range(1, 13)]


def test_lines_with_a_link_and_a_date_are_cards_once():
    posts = "".join(f"<p><a href=/{n}>Post {n}</a>, {n} May 2024" for n in (1, 2, 3))
    found = fields(f"<div class=wide>{posts}</div><div class=narrow>{posts}</div>")
    assert [each["date"] for each in found] == [f"2024-05-0{n}" for n in (1, 2, 3)]


def test_a_product_with_no_price_or_no_title_keeps_its_sku():
    assert fields("<h1>Kettle</h1><p>SKU: K-10") == [{"name": "Kettle", "sku": "K-10"}]
    assert not fields("<h1>How to descale</h1><p>Article number: 1042")
    assert records(linked({"@type": "Product", "productID": "K1"}) + "<p>Tea")[0]["sku"] == "K1"


def test_the_sections_of_a_text_are_no_cards():
    part = "<section><h2>On {0}</h2><p>It may well fail with <a href=/{0}>Error {0}</a>.</section>"
    assert not fields("".join(map(part.format, "abcd")))
