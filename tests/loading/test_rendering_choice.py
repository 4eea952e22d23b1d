"""When a read uses the browser, and what it shares with a plain one."""

import pytest

from tests.support.web import Reply, article


@pytest.fixture
def browser():
    return "chromium"


def test_every_html_page_is_rendered_even_with_the_retired_key(daemon, web):
    daemon.configure(read={"skipBrowser": True})
    pages = [daemon.client.read(web.page(article(f"<p>Page {n}</p>"))) for n in range(7)]
    assert {page.served_by for page in pages} == {"chromium"}


def test_the_browser_and_the_plain_client_share_a_session(daemon, web):
    def echo(sets):
        cookie = {"Set-Cookie": f"{sets}=1; Path=/; Secure; HttpOnly; Domain=example.com"}
        return web.page(lambda asked: Reply(article(asked.headers.get("Cookie")), headers=cookie))

    read = daemon.client.read
    read(echo("browser"), session="both")
    assert "browser=1" in read(echo("plain"), session="both", render=False).text
    assert "plain=1" in read(echo("browser"), session="both").text
    assert "=1" not in read(web.page(lambda asked: article(asked.headers)), render=False).text
