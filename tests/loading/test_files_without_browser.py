"""A file is read by plain HTTP, and the response decides what is one."""

import pytest

from tests.content.files.test_files import pdf
from tests.support.processes import failure, on_disk
from tests.support.web import Reply, article, redirect

SITE = "https://shelf.example.org"


@pytest.fixture
def browser():
    return "chromium"


def test_a_file_starts_no_browser_and_is_kept_as_any_page(own_daemon, web):
    daemon = own_daemon().start()
    files = {
        ".md": Reply("# Tides\n\nHigh water", type="text/markdown"),
        ".json": Reply('{"next": "High water"}', type="application/json"),
        ".PDF?v=2": Reply(pdf("High water"), type="application/octet-stream"),
    }
    for suffix, reply in files.items():
        url = web.page(reply, site=SITE, suffix=suffix)
        page = daemon.client.read(url)
        assert (page.served_by, page.notes, "High water" in page.text) == ("http", [], True)
        assert daemon.client.read(url).from_cache and len(web.hits(url)) == 1
    assert failure(daemon.client.read, f"{SITE}/gone.pdf").result.http_status == 404
    assert daemon.client.gather(find="high water").passages
    assert daemon.client.status().browser.pid is None


def test_a_page_or_a_refusal_goes_to_the_browser(client, web):
    def for_browsers(request):
        is_browser = "Sec-Fetch-Mode" in request.headers
        return Reply("High water", type="text/plain") if is_browser else Reply("No", status=403)

    drawn = article("<p id=out></p><script>out.append('High ' + 'water')</script>")
    for reply in (drawn, for_browsers):
        page = client.read(web.page(reply, site=SITE, suffix=".md"))
        assert (page.served_by, "High water" in page.text) == ("chromium", True)
    once = web.page(drawn, site=SITE, suffix=".pdf?token=abc")
    assert "High water" in client.read(once).text and len(web.hits(once)) == 1


def test_files_with_no_extension_teach_that_their_folder_needs_no_browser(client, web):
    def read(name, reply):
        return client.read(web.route(f"{SITE}/api/{name}", reply)).served_by

    data = Reply('{"tide": "high"}', type="application/json")
    assert [read(name, data) for name in ("a", "b/c")] == ["chromium", "http"]
    assert [read(name, article()) for name in "de"] == ["chromium", "chromium"]
    assert len(web.hits(f"{SITE}/api/e")) == 1


def test_a_public_site_cannot_lead_a_plain_request_to_an_allowed_host(client, daemon, web):
    own = f"http://127.0.0.1:{web.http_port}"
    daemon.configure(network={"allowHosts": [u.removeprefix("http://") for u in (own, web.canary)]})
    site = "https://leading.example.org"
    moved = web.page(redirect(web.canary), site=site, suffix=".txt")
    assert failure(client.read, moved).code == "private_network"
    assert failure(client.read, moved, render=False).code == "private_network"
    assert failure(client.download, moved).code == "private_network"
    web.route(f"{site}/robots.txt", Reply(f"Sitemap: {web.canary}/map.xml", type="text/plain"))
    web.route(f"{site}/", article("<a href=away>Away</a>"))
    web.route(f"{site}/away", redirect(web.canary))
    assert client.gather(site=site).pages[1].error.code == "private_network"
    assert web.leaks == []
    assert "CANARY" in client.read(web.page(redirect(web.canary), site=own), render=False).text


def test_a_file_gets_the_browsers_cookies_and_then_stays_off_the_disk(client, daemon, web):
    def statement(request):
        is_known = "sid=alice" in request.headers.get("Cookie", "")
        return Reply("hushy" if is_known else "guest", type="text/plain")

    site = "https://bank.example.org"
    client.read(web.page(article("<script>document.cookie = 'sid=alice'</script>"), site=site))
    assert client.read(web.page(statement, site=site, suffix=".txt")).text == "hushy"
    terms = web.page(Reply("published", type="text/plain"), site=site, suffix=".txt")
    client.gather([web.page(statement, site=site, suffix=".txt"), terms])
    assert b"published" in on_disk(daemon) and b"hushy" not in on_disk(daemon)
