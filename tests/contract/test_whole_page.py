"""What a page says outside its main text: in margins, closed components, or after a 404."""

import pytest

from camoufox_client import CamoufoxError
from tests.support.processes import says
from tests.support.web import PROSE, Reply, article, html


def test_find_and_gather_reach_the_margin_and_say_which_view(client, web):
    rows = "".join(f"<tr><td>Lock {n}<td>{2100 + n}" for n in range(200))
    main = f"<main><h1>Locks</h1><p>{PROSE}<table><tr><th>Lock<th>Headroom{rows}</table></main>"
    margin = "<aside><p>The launderette costs 19 tokens.</aside><a href='?page=2'>Next</a>"
    url = web.page(html(main + margin))
    found = client.read(url, find="launderette")
    (section,) = found.sections
    assert section.full and says(found, "outside the main content")
    assert client.read(url, full=True, offset=section.offset).text.startswith("The launderette")
    assert found.next_page == f"{url}?page=2"
    assert "| Lock | Headroom |" in client.read(url, find="2250").text
    for question, is_full in (("launderette", True), ("2250", False)):
        passage = client.gather(urls=[url], find=question).passages[0]
        assert (passage.full, question in passage.text) == (is_full, True)
        assert client.read(url, full=is_full, offset=passage.offset).text.startswith(passage.text)


def test_closed_roots_raised_text_and_marks(client, web, browser):
    body = """<p>Rise 12<span style="position:relative;top:-.5em;font-size:70%">2</span> feet</p>
        <canvas width=640 height=320></canvas><ul hidden><li>One<li>Two</ul>
        <lock-state></lock-state><div id=plain></div><script>
        customElements.define("lock-state", class extends HTMLElement { connectedCallback() {
          this.attachShadow({mode: "closed"}).innerHTML = "<p>Quarry is shut.</p>" } });
        plain.attachShadow({mode: "closed"}).innerHTML = "<p>Mill is open.</p>"</script>"""
    page = client.read(web.page(article(body)))
    assert "Rise 12^2 feet\n\n[chart or drawing]\n\n[hidden list: 2 items]" in page.text
    is_read = "Quarry is shut.\n\nMill is open." in page.text
    assert (is_read, says(page, "closed shadow root")) == (browser == "chromium", not is_read)


@pytest.mark.parametrize("title", ["Mill flight", "Page not found"])
def test_an_application_served_with_404_is_read_unless_it_draws_an_error(client, web, title):
    shell = f"""<div id=root></div><script>setTimeout(() =>
        root.innerHTML = `<main><h1>{title}</h1><p>{PROSE}</p></main>`, 100)</script>"""
    url = web.page(Reply(html(shell), status=404))
    if title == "Mill flight":
        page = client.read(url)
        assert (page.http_status, says(page, "HTTP 404")) == (404, True)
        assert page.text.startswith("# Mill flight")
    else:
        with pytest.raises(CamoufoxError, match="404"):
            client.read(url)
