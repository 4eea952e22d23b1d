"""`depth`, `sameSite` and `maxLinks`, through the `read` method."""

import pytest

from camoufox_client.wire import Link
from camoufoxd.methods.reading.view import _on_site
from tests.support.fake import SITE, FakePage

MANUAL = "<h1>Manual</h1>" + "".join(
    f"<h2>Part {n}</h2>" + "<h3>A step of the work</h3><p>Do it with care.</p>" * 40
    for n in range(10)
)


def links(count):
    return "".join(
        f"<p><a href=/{n}>Here</a> and <a href=https://example.org/{n}>there</a>.</p>"
        for n in range(count)
    )


@pytest.fixture
def daemon(fake_daemon, autojump_clock):
    daemon = fake_daemon()
    pages = {"/manual": MANUAL, "/links": links(40), "/many": links(600)}
    daemon.browser.pages |= {path: FakePage(html, seconds=0) for path, html in pages.items()}
    return daemon


async def test_outline_fits_and_says_what_it_left_out(daemon):
    page = await daemon.read("/manual", outline=True)
    assert (len(page.sections), page.has_more, page.truncated) == (11, False, True)
    assert any("400 headings below depth 2" in note for note in page.notes)
    deep = await daemon.read("/manual", depth=3)
    rest = await daemon.read("/manual", depth=3, offset=deep.next_offset)
    assert len(deep.sections + rest.sections) == 411


async def test_links_on_the_same_site_up_to_a_limit(daemon):
    page = await daemon.read("/links", sameSite=True, maxLinks=30)
    assert [link.url for link in page.links] == [f"{SITE}/{n}" for n in range(30)]
    assert any("30 links of 40" in note for note in page.notes)
    assert len((await daemon.read("/links", maxLinks=1000)).links) == 80
    assert "maxLinks" in (await daemon.read("/links", maxLinks=1001)).error.message


async def test_a_list_does_not_pass_for_whole_where_links_were_not_kept(daemon):
    page = await daemon.read("/many", sameSite=True, maxLinks=1000)
    assert any("first 1000 links" in note for note in page.notes)


def test_a_site_is_its_registered_domain():
    hosts = ["ana.github.io", "docs.ana.github.io", "bo.github.io"]
    found = _on_site([Link(host, f"https://{host}/") for host in hosts], "http://ana.github.io/x")
    assert [link.text for link in found] == hosts[:2]
