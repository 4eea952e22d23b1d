"""Sites with no end, and those that only look so."""

import re
from urllib.parse import urljoin

import pytest

from camoufoxd.crawl.frontier import Frontier
from camoufoxd.crawl.scope import Scope
from camoufoxd.crawl.sitemaps import parse_sitemap

SITE = "https://example.com/docs/"


def crawled(links_on):
    frontier, pages = Frontier(Scope.around(SITE), lambda url: True), []
    frontier.add_listed([SITE])
    while frontier and len(pages) < 1000:
        pages.append(url := (frontier.ordinary or frontier.suspect).popleft())
        frontier.add_linked([urljoin(url, link) for link in links_on(url)], url)
    return pages


def number(url):
    return int(["0", *re.findall(r"\d+", url)][-1])


@pytest.mark.parametrize(
    "links_on",
    [
        lambda url: [f"{SITE}calendar?month={number(url) + step}" for step in (1, 2)],
        lambda url: [f"{SITE}events/{2000 + number(url)}/{number(url) + 1}/"],
        lambda url: [f"{SITE}day/2026-{number(url) % 12 + 1}-{day}" for day in range(1, 29)],
        lambda url: [f"{url}{'&' if '?' in url else '?'}{name}=1" for name in "abcdef"],
        lambda url: ["more/"],
    ],
)
def test_a_trap_costs_few_pages(links_on):
    assert 1 < len(crawled(links_on)) < 50


@pytest.mark.parametrize(
    "links_on",
    [
        lambda url: [f"chapter{min(number(url) + 1, 120)}.html"],
        lambda url: [f"index.php?title=T{n}" for n in range(120)],
        lambda url: (
            [f"{SITE}?page={min(n + 1, 60)}", f"post-{n}"] if (n := number(url)) < 61 else []
        ),
    ],
)
def test_a_long_site_is_read_to_its_end(links_on):
    assert len(crawled(links_on)) >= 120


@pytest.mark.parametrize("start", ["/docs", "/docs/", "/docs/intro.html", "/docs/?a=1#b"])
def test_a_site_is_the_folder_of_its_address(start):
    scope = Scope.around(f"https://example.com{start}")
    assert scope.page_at("http://www.example.com/docs/a#b") == f"{SITE}a"
    for path in ("/docs2/a", "/docs/../a", ".evil.example/docs/", ":8443/docs/a"):
        assert scope.page_at(f"https://example.com{path}") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sitemap_is_read_as_people_save_it(encoding):
    text = f"\r\n<urlset><url><loc>\r\n {SITE}é?a=1&amp;b=2 </loc></url></urlset>"
    listed = parse_sitemap(text.encode(encoding), SITE, Scope.around(SITE))
    assert listed.pages == [f"{SITE}%C3%A9?a=1&b=2"]
    assert parse_sitemap(b"<!doctype html><p>Not found", SITE, Scope.around(SITE)) is None
