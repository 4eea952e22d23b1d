"""Records, next pages and CSV, through the socket and the browsers."""

import csv
import json

import pytest

from tests.support.processes import failure, says
from tests.support.web import PROSE, Reply, article, html, redirect

on_chromium = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def listing(web, pages, last_link=""):
    """`pages` has the numbers of the mugs on each page."""

    def reply(request):
        number = int(request.query.get("page", 1))
        cards = "".join(
            f"<li class=mug><a href=/mug/{n}>Mug {n}</a><p>£{n}.50</li>" for n in pages[number - 1]
        )
        link = f"?page={number + 1}" if number < len(pages) else last_link
        return article(f"<ul>{cards}</ul>" + (f"<a href='{link}'>Next page</a>" if link else ""))

    return web.page(reply)


def titles(page):
    return [int(record["title"].split()[1]) for record in page.records]


def test_a_capture_keeps_what_records_need(client, web):
    head = """<style>.a{text-decoration:line-through}.b{font-size:30px}.c{font-size:14px}</style>
        <meta property=og:description content=Boils><script type=application/ld+json>
        {"@type":"Product","name":"Gauges","offers":{"price":30,"priceCurrency":"USD"}}</script>"""
    body = """<p><span class=a>$30</span><p><span class=b>$19</span> <span class=c>99</span>
        <div hidden itemscope itemtype=https://schema.org/Product><i itemprop=name>Gauges</i>
        <meta itemprop=sku content=G-1></div><div role=grid>
        <div role=row><b role=columnheader>Port</b><b role=columnheader>Low</b></div>
        <div role=row><i role=gridcell>Hull</i><i role=gridcell>1</i></div>
        <div role=row style="display:none"><i role=gridcell>X</i><i role=gridcell>2</i></div>
        </div>"""
    url = web.page(article(body, head=head))
    assert "Boils" not in client.read(url).text
    product, row = client.read(url, format="records").records
    keys = ("price", "currency", "sku", "description", "@priceFrom")
    assert [product[key] for key in keys] == ["19.99", "USD", "G-1", "Boils", "visible"]
    assert (row["Port"], row["Low"], row["@from"], row["@url"]) == ("Hull", "1", "table 1", url)
    assert client.read(url, format="records", target="table 1").records == [row]


@on_chromium
def test_slices_end_between_records(client, web):
    body = f"name,note\ntea,{'long ' * 200}\nsteak,b\ngreen tea,c\n"
    options = {"format": "records", "render": False}
    url = web.page(Reply(body, type="text/csv"))
    first = client.read(url, max_chars=200, **options)
    assert first.records[0]["@cut"] == ["note"] and len(first.text) <= 200
    rest = client.read(url, offset=first.next_offset + 3, **options)
    assert [each["name"] for each in rest.records] == ["steak", "green tea"]
    found = client.read(url, find="TEA", **options)
    assert [each["name"] for each in found.records] == ["tea", "green tea"]
    assert failure(client.read, url, max_chars=10, **options).code == "too_large"
    empty = client.read(web.page(article()), **options)
    assert not empty.records and says(empty, "markdown")


@on_chromium
def test_next_pages_are_joined_without_repeats(client, web):
    url = listing(web, [[1, 2, 3], [3, 4, 5], [6]], last_link="?page=2")
    options = {"format": "records", "max_pages": 9}
    whole = client.read(url, **options)
    assert titles(whole) == [1, 2, 3, 4, 5, 6]
    assert says(whole, "page 3, whose next link leads back") and says(whole, "Dropped 1 record")
    assert whole.records[-1]["@url"] == f"{url}?page=3" and whole.next_page is None
    text, offset = "", 0
    while offset is not None:
        part = client.read(url, offset=offset, max_chars=500, **options)
        text, offset = text + part.text, part.next_offset
    assert text == whole.text and len(web.hits(url)) == 3
    two = client.read(url, format="records", max_pages=2)
    assert (titles(two), two.next_page) == ([1, 2, 3, 4, 5], f"{url}?page=3")


@on_chromium
def test_what_was_read_is_kept_when_a_later_page_fails(daemon, client, web):
    daemon.configure(timeoutMs=2000, read={"waitForTimeoutMs": 500, "waitForSettleMs": 500})
    elsewhere = web.page(article(), site="https://www.example.org")
    for reply, said in (
        (Reply("Gone", 404), "page 2 failed"),
        (redirect(elsewhere), "another site"),
        (Reply(article(), gate=web.gate()), "time ran out"),
    ):
        url = listing(web, [[1, 2, 3]], last_link=web.page(reply))
        page = client.read(url, format="records", max_pages=3, render=False)
        assert titles(page) == [1, 2, 3] and says(page, said)


@on_chromium
def test_an_article_in_parts(client, web):
    def part(request):
        number = int(request.query.get("page", 1))
        link = "<a href=?page=2>Next</a>" if number == 1 else ""
        code = f"<pre>start()\n\nrun({number})</pre>"
        return html(f"<h1>Tides</h1><h2>Part {number}</h2>{code}{PROSE}{link}")

    page = client.read(url := web.page(part), max_pages=5, full=True, render=False)
    assert [page.text.count(each) for each in ("# Tides", "Gauge A", "start()")] == [1, 1, 2]
    assert says(page, "Read 2 pages") and not says(page, "one of several pages")
    second = client.read(url, max_pages=5, full=True, render=False, outline=True).sections[-1]
    assert page.text[second.offset :].startswith("## Part 2")


@on_chromium
def test_csv_is_the_largest_table_and_runs_no_formula(daemon, web):
    cells = ["=1+1", "-2.5", "-2+3", "@SUM(A1)", "+cmd", "-1,234.50", "a;=1", "-1 $"]
    rows = "".join(f"<tr><td>{cell}<td>a, b" for cell in cells)
    small = "<table><tr><th>Port<th>Low<tr><td>Hull<td>1</table>"
    url = web.page(article(f"{small}<table><tr><th>=Sum<th>Note{rows}</table>"))
    done = daemon.ctl("read", url, "--format", "csv", "--no-render")
    printed = [row[0] for row in csv.reader(done.stdout.splitlines())]
    assert printed[7:] == ["a;'=1", "-1 $"]
    assert printed[:7] == ["'=Sum", "'=1+1", "-2.5", "'-2+3", "'@SUM(A1)", "'+cmd", "-1,234.50"]
    assert "'table 1' (1 row: Port, Low)" in done.stderr


@on_chromium
def test_gather_saves_a_sites_records_with_one_load_a_page(daemon, web, tmp_path):
    site = "https://mugs.example.com/"
    for n in (1, 2):
        body = f"<h1>Mug {n}</h1><p class=price>£{n}.50<p><button>Add to cart</button>{PROSE}"
        web.route(f"{site}mug/{n}", html(body))
    web.route(site, article("<a href=/mug/1>One</a> <a href=/mug/2>Two</a>"))
    file = tmp_path / "mugs.jsonl"
    done = daemon.ctl("gather", "--site", site, "-o", file)
    assert "Saved 3 of 3 pages" in done.stdout and "Records: 2." in done.stdout
    saved = {each["@url"]: each["price"] for each in map(json.loads, file.read_text().splitlines())}
    assert saved == {f"{site}mug/1": "1.50", f"{site}mug/2": "2.50"}
    assert len(web.hits(f"{site}mug/1")) == 1
