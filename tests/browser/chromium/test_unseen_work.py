"""Work that is neither a timer nor a request must not pass for a page at rest."""

import pytest

from tests.support.processes import says
from tests.support.web import PROSE, Reply, article, html

SLICES = """const channel = new MessageChannel(), began = Date.now();
    channel.port1.onmessage = () =>
      Date.now() - began < 200 ? channel.port2.postMessage(0) : draw();
    channel.port2.postMessage(0)"""
WORK = {
    "worker": "new Worker('data:,setTimeout(postMessage, 200, 1)').onmessage = draw",
    "wasm": """(async () => { for (const began = Date.now(); Date.now() - began < 200; )
        await WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])); draw() })()""",
    "animation": "out.animate({opacity: 0.5}, 200).onfinish = draw",
}
DRAW = "const draw = () => out.textContent = 'high'.toUpperCase() + '-WATER';"


@pytest.fixture
def browser(chromium):
    return "chromium"


@pytest.mark.parametrize("work", WORK)
def test_a_spinner_beside_the_text_is_waited_for(client, web, work):
    spinner = "<div id=out><div class=spinner>.</div></div>"
    url = web.page(html(f"{PROSE}{spinner}<script>{DRAW}{WORK[work]}</script>"))
    assert "HIGH-WATER" in client.read(url).text


@pytest.mark.parametrize("work", [SLICES, "new ResizeObserver(draw).observe(out)"])
def test_a_full_page_is_drawn_to_its_end(client, web, work):
    data = web.page(Reply("", type="text/plain"))
    code = f"{DRAW} fetch('{data}').then(() => {{ {work} }})"
    url = web.page(article(f"<p id=out></p><script>{code}</script>"))
    assert "HIGH-WATER" in client.read(url).text


def test_a_feed_of_paragraphs_from_one_address_is_said_to_load_more(client, web):
    rows = web.page(Reply("<p style='height:99px'>A boat waits.</p>" * 20, type="text/plain"))
    code = f"""const more = async () => list.innerHTML += await (await fetch('{rows}')).text();
        more(); onscrollend = more"""
    script = web.page(Reply(code, type="text/javascript"))
    url = web.page(html(f"<main id=list></main><script src='{script}'></script>"))
    assert says(client.read(url), "loads more")


def test_a_list_keeps_its_note_while_it_asks_for_more(client, web):
    slow = web.page(Reply("", gate=web.gate()))
    code = f"""const more = () => list.innerHTML += "<li style='height:99px'>A boat".repeat(20);
        more(); addEventListener("scroll", () => {{ more(); fetch("{slow}") }}, {{once: true}})"""
    url = web.page(html(f"<main><ul id=list></ul></main><script>{code}</script>"))
    assert says(client.read(url), "loads more")
