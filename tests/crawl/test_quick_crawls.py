"""A site is searched unrendered, and every passage is from a rendered page."""

import gzip
import itertools
import sqlite3
from contextlib import closing

import pytest

from camoufoxd.crawl.patterns import PageFilter
from tests.support.processes import failure, says
from tests.support.web import PROSE, Reply, article, html

_numbers = itertools.count()


def serve(web, pages):
    """Returns the address of a new site with these pages."""
    site = f"https://quick{next(_numbers)}.example.org"
    for path, reply in pages.items():
        web.route(site + path, reply)
    return site


def links(*targets):
    return "".join(f"<p><a href='{each}'>On to {each}</a></p>" for each in targets)


def text(body, **options):
    return Reply(body, type="text/plain", **options)


def paths(found, site):
    return [page.url.removeprefix(site) for page in found.pages if not page.error]


@pytest.mark.parametrize("browser", ["chromium", "gateway"])
def test_only_shells_and_quoted_pages_are_rendered(client, web, browser):
    sidebar = "<nav id=bar></nav><script>bar.innerHTML = '<a href=drawn>Drawn</a>'</script>"
    mend = "<p id=old>Herons nest in May.</p><script>old.remove()</script>"
    fill = f"<div id=root></div><script>root.innerHTML = '<p>Terns dive.</p>{PROSE}'</script>"
    pages = {
        "/": article(links("stale", "true", "shell", "other", "dead", "notes.txt") + sidebar),
        "/stale": article(mend),
        "/true": article("<h2>Nests</h2><p>Herons nest high up in old trees.</p>"),
        "/shell": html(fill),
        "/other": article("<p>Egrets wade.</p><script>var analytics</script>"),
        "/notes.txt": text("Gulls steal chips."),
        "/drawn": article("<h2>Rails</h2><p>Rails hide.</p>"),
    }
    site = serve(web, pages)
    listed = client.gather(site=site)
    assert sorted(paths(listed, site)) == sorted(pages) and says(listed, "4 pages went unrendered")
    assert "Terns dive" in client.gather(site=site, find="terns", max_chars=900).passages[0].text

    found = client.gather(site=site, find="herons nest in May", max_chars=900)
    assert found.passages[0].url == f"{site}/true" and "May" not in str(found.passages)
    for each in found.passages:
        assert client.read(each.url, offset=each.offset).text.startswith(each.text)
    # A gateway asks once more, without cookies, to learn that a page is public.
    once = 1 if browser == "chromium" else 2
    assert [len(web.hits(site + path)) for path in ("/other", "/notes.txt")] == [once, once]
    assert len(web.hits(f"{site}/dead")) == 1

    # The store's unrendered copies neither answer a read nor supply a passage.
    web.route(f"{site}/drawn", article("<h2>Rails</h2><p>Rails squeal.</p>"))
    (best, *_) = client.gather(find="rails", include=site, max_chars=900).passages
    assert "Rails squeal" in best.text
    assert "steal" in client.gather(find="gulls", include=site).passages[0].text
    assert "Egrets" in client.gather(find="egrets", include=site, render=False).passages[0].text
    page = client.read(f"{site}/other")
    assert (page.served_by, page.from_cache) == (browser, False)


def test_render_chooses_all_pages_or_none(client, web):
    add = "<p id=out></p><script>out.append('Ter' + 'ns dive.')</script>"
    site = serve(web, {"/": article(links("a")), "/a": article(f"<p>Egrets wade.</p>{add}")})
    plain = client.gather(site=site, find="egrets", render=False)
    assert says(plain, "2 pages went unrendered") and len(web.hits(f"{site}/a")) == 1
    rendered = client.gather(site=site, find="terns", render=True)
    assert "Terns dive" in rendered.passages[0].text and not says(rendered, "unrendered")


def test_a_page_that_cannot_be_rendered_gives_no_passage(client, web):
    site = serve(web, {"/": article(links("a")), "/a": article("<p>Egrets wade.</p>")})
    client.gather(site=site)
    web.route(f"{site}/a", Reply("Down", status=500))
    found = client.gather(site=site, find="egrets")
    assert "Egrets" not in str(found.passages) and says(found, "could not be rendered")


def test_an_unrendered_copy_of_the_first_release_answers_nothing(own_daemon, web):
    daemon = own_daemon().start()
    stale = article("<p id=old>Herons nest in May.</p><script>old.remove()</script>")
    urls = [web.page(stale) for _ in range(2)]
    daemon.client.gather(urls, render=False)
    daemon.ctl("stop")
    (file,) = daemon.home.rglob("pages.sqlite")
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE pages SET is_complete = 1")
    client = daemon.start().client
    assert "May" not in client.read(urls[0], max_age_ms=10**6).text
    assert "May" not in str(client.gather(find="herons nest in May").passages)


def test_a_page_that_was_rendered_since_answers_with_the_site_down(daemon, client, web):
    site = serve(web, {"/": article(links("a")), "/a": article("<p>Avocets sweep.</p>")})
    client.gather(site=site)
    assert says(client.read(f"{site}/a", changes=True), "No changes")
    daemon.configure(store={"freshMs": 0})
    web.route(f"{site}/a", Reply("Down", status=500))
    assert "Avocets" in client.gather(find="avocets", include=site).passages[0].text


def test_one_text_at_every_address_is_taken_for_an_application(client, web):
    app = article(
        links("/a", "/b") + "<p id=out></p><script>out.append(location.pathname)</script>"
    )
    site = serve(web, {"/*": app, "/robots.txt": text("")})
    found = client.gather(site=site)
    assert paths(found, site) == ["/", "/a", "/b"] and not says(found, "unrendered")


def test_links_in_a_folded_menu_are_found(client, web):
    start = article(f"<nav>{links('a')}</nav>", head="<link rel=stylesheet href=menu.css>")
    style = Reply("nav { display: none }", type="text/css")
    site = serve(web, {"/": start, "/menu.css": style, "/a": article("A")})
    assert paths(client.gather(site=site), site) == ["/", "/a"]


def test_a_page_and_its_markdown_version_are_read_once(client, web):
    pages = {
        "/llms.txt": text("- [A](/a.md)\n- [B](/b.html.md)\n- [Lost](/lost.md)"),
        "/": article(links("a/", "b.html", "lost")),
        "/a.md": text("# A\n\nSee [C](c) and [B](b.html)."),
        "/b.html.md": text("# B"),
        "/c": article("C"),
        "/lost": article("Found"),
    }
    site = serve(web, pages)
    found = client.gather(site=site)
    assert sorted(paths(found, site)) == ["/", "/a.md", "/b.html.md", "/c", "/lost"]
    assert len(found.pages) == 5

    pages = {"/llms.txt": text("- [A](/a)"), "/": article(), "/a": article(links("a.md"))}
    site = serve(web, pages | {"/a.md": text("# A")})
    assert paths(client.gather(site=site), site) == ["/", "/a"]


def test_the_wait_for_a_crawl_delay_is_not_a_pages_timeout(daemon, client, web):
    daemon.configure(timeoutMs=3000, read={"waitForTimeoutMs": 1000})
    rules = text("User-agent: *\nCrawl-delay: 4")
    site = serve(web, {"/robots.txt": rules, "/": article(links("a")), "/a": article("A")})
    while (found := client.gather(site=site)).pending:
        pass
    assert paths(found, site) == ["/", "/a"] and len(web.hits(f"{site}/a")) == 1


def test_a_follow_up_question_keeps_the_crawl_and_retries_only_what_may_work(daemon, client, web):
    daemon.configure(cache={"maxBytes": 1}, store={"enabled": False})
    pages = {"/": article(links("a.txt", "dead", "down")), "/a.txt": text("Egrets wade.")}
    site = serve(web, pages | {"/down": Reply("Later", status=500)})
    client.gather(site=site, max_pages=200)
    web.route(f"{site}/down", text("Up"))
    web.requests.clear()
    found = client.gather(site=site, find="egrets")
    assert [each.url for each in web.requests] == [f"{site}/down".removeprefix("https:")]
    assert found.passages and paths(found, site) == ["/", "/a.txt", "/down"]


def test_a_dead_link_is_remembered_for_as_long_as_a_page(daemon, client, web):
    daemon.configure(cache={"pageMs": 0})
    site = serve(web, {"/": article(links("dead"))})
    for _ in range(2):
        assert "404" in client.gather(site=site).pages[1].error.message
    assert len(web.hits(f"{site}/dead")) == 1
    web.route(f"{site}/dead", text("Back"))
    assert paths(client.gather(site=site, max_age_ms=0), site) == ["/", "/dead"]


def test_what_is_refused_to_a_plain_client_is_fetched_by_the_browser(client, web):
    def for_browsers(reply):
        return lambda asked: reply if "Sec-Fetch-Mode" in asked.headers else text("No", status=403)

    pages = {
        "/robots.txt": text("User-agent: *\nDisallow: /secret"),
        "/sitemap.xml": Reply("<urlset><url><loc>/a</loc></url></urlset>", type="text/xml"),
        "/": article(links("secret")),
        "/a": article("A"),
    }
    site = serve(web, {path: for_browsers(reply) for path, reply in pages.items()})
    found = client.gather(site=site)
    assert paths(found, site) == ["/", "/a"] and says(found, "forbids 1 page")

    huge = Reply(gzip.compress(b"<urlset>" + b" " * 51 * 2**20, 1), type="application/gzip")
    pages = {"/robots.txt": text("No", status=403), "/sitemap.xml": huge, "/": article()}
    found = client.gather(site=serve(web, pages))
    assert says(found, "robots.txt (HTTP 403)") and says(found, "too large")


def test_include_and_exclude_choose_the_pages(client, daemon, web):
    pages = {
        "/": article(links("guide", "old")),
        "/guide": article(links("api/a", "api/old/b")),
        "/api/a": article("A"),
    }
    site = serve(web, pages)
    found = client.gather(site=site, include="/api/*", exclude=["old"])
    assert paths(found, site) == ["/api/a"] and says(found, "`exclude`: 2 pages")
    assert not [each for each in web.requests if "old" in each.url]
    done = daemon.ctl("gather", "--site", site, "--include", "*.pdf", "/blog")
    assert "No page fits" in done.stdout
    assert "not regular" in failure(client.gather, site=site, include=r".*\.pdf$").message


@pytest.mark.parametrize(
    ("pattern", "fits"),
    [
        *((each, True) for each in ("/docs/api/*", "/api/**", "api", "api/", "./api", "*.HTML")),
        *((each, True) for each in ("**/v2/*", "/docs/**/api/**/é.html", "%C3%A9", "*?x=*", "*")),
        *((each, True) for each in ("http://www.docs.example.com/docs/api", "docs.example.com")),
        *((each, True) for each in (" blog, api ", "*.{pdf,html}", "*.example.com/*/v?x, */v2/*")),
        *((each, False) for each in ("/v2", "ap", "example", "*.pdf", "https://example.com/docs")),
    ],
)
def test_patterns_are_taken_as_people_type_them(pattern, fits):
    url = "https://docs.example.com/docs/api/v2/%C3%A9.html?x=1"
    assert PageFilter.of(pattern, None, "/docs").accepts(url) is fits
    assert PageFilter.of(None, [pattern], "/docs").accepts(url) is not fits
