"""Pages that are not all there yet: waited for, scrolled through, or said to be partial."""

import re

import pytest

from tests.support.processes import says
from tests.support.web import LAB, PROSE, Reply, article, html

RECYCLERS = {
    "placed": """<div id=box style="height:300px;overflow:auto"><div id=rows
        style="position:relative;height:3600px"></div></div><script>
        const draw = () => rows.innerHTML = near(box.scrollTop).map(n =>
          `<div style="position:absolute;top:${n * 30}px">Boat ${n}</div>`).join("");
        box.onscroll = () => setTimeout(draw, 80); draw()</script>""",
    "spacers": """<table id=grid></table><script>const draw = () => {
        const shown = near(scrollY, 40);
        const gap = rows => `<tr><td style="height:${rows * 30}px;padding:0">`;
        grid.innerHTML = gap(shown[0]) + shown.map(n => `<tr style="height:30px">
          <td>Boat ${n}<td>ok`)
          .join("") + gap(119 - shown.at(-1)) }; onscroll = draw; draw()</script>
        <style>table { border-spacing: 0 } * { overflow-anchor: none }</style>""",
}
NEAR = """<script>const near = (y, count = 14) => Array.from({length: count},
    (_, n) => Math.max(0, Math.floor(y / 30) - 4) + n).filter(n => n < 120)</script>"""


def boats(page):
    return [int(number) for number in re.findall(r"Boat (\d+)", page.text)]


@pytest.mark.parametrize("kind", RECYCLERS)
def test_recycled_rows_are_said_and_scroll_gets_each_once(client, web, kind):
    url = web.page(html(f"<main><h1>Boats</h1>{NEAR}{RECYCLERS[kind]}</main>"))
    assert says(client.read(url), "`scroll`")
    whole = client.read(url, scroll=True, full=True)
    assert (boats(whole), says(whole, "`scroll`")) == (list(range(120)), False)


def test_a_table_of_figures_is_not_called_short(client, web):
    rows = "".join(f"<tr><td>{n}<td>{n * 1001}" for n in range(100))
    page = client.read(web.page(f"<title>Tides</title><table>{rows}</table><script>0</script>"))
    assert "| 99 | 99099 |" in page.text and not says(page, "very short")


def test_a_list_that_grows_is_said_and_scrolled_to_its_end(client, web):
    body = """<main><div id=list></div><div id=end></div></main><script>let n = 0;
        const more = () => { for (let i = 0; i < 10 && n < 40; i++) list.insertAdjacentHTML(
          "beforeend", `<p style="height:120px">Boat ${n++} waits below the flight.</p>`) }; more();
        new IntersectionObserver(([e]) => e.isIntersecting && setTimeout(more, 100)).observe(end)
        </script>"""
    url = web.page(html(body))
    assert says(client.read(url), "loads more")
    assert boats(client.read(url, scroll=True, full=True)) == list(range(40))


def test_stated_sizes_and_unloaded_tabs_are_said(client, web):
    grid = "<div role=grid aria-rowcount=90><div role=row><div role=gridcell>A</div></div></div>"
    tabs = """<div role=tablist><button role=tab aria-selected=true>One</button>
        <button role=tab aria-controls=two>Two</button><button role=tab aria-controls=three>Three
        </button></div><div role=tabpanel>1</div><div role=tabpanel id=two hidden>2</div>"""
    page = client.read(web.page(article(grid + tabs)))
    assert says(page, "90 rows") and says(page, "1 tab is not loaded")


def test_a_whole_list_beside_empty_space_gets_no_note(client, web):
    rows = "".join(
        f"<li>Boat {number} waits below the flight of locks.</li>" for number in range(60)
    )
    body = f"""<main><h1>Boats</h1><ul>{rows}</ul><div style="height:3000px"></div></main>
        <script>addEventListener("scroll", () => {{}})</script>"""
    assert client.read(web.page(html(body))).notes == []


PRICE = "price.textContent = 49"
SLEEP = "const sleep = ms => new Promise(done => setTimeout(done, ms));"
TIMERS = {
    "timeout": f"setTimeout(() => {PRICE}, 800)",
    "interval": f"let n = 0; setInterval(() => {{ if (++n == 3) {PRICE} }}, 200)",
    "chain": f"{SLEEP} for (const ms of [300, 300, 600]) await sleep(ms); {PRICE}",
    "count-up": "const up = setInterval(() => ++price.textContent == 49 && clearInterval(up), 25)",
}


@pytest.mark.parametrize("kind", TIMERS)
def test_a_figure_that_a_timer_sets_is_waited_for(client, web, kind):
    module = web.page(Reply(TIMERS[kind], type="text/javascript"))
    body = f"<p>Price: <span id=price>0</span> EUR</p><script type=module src={module}></script>"
    page = client.read(web.page(article(body)))
    assert ("49 EUR" in page.text, page.settled) == (True, True)


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_figure_that_a_delayed_task_sets_is_waited_for(client, web):
    script = f"scheduler.postTask(() => {PRICE}, {{delay: 600}})"
    body = f"<p>Price: <span id=price>0</span> EUR</p><script>{script}</script>"
    assert "49 EUR" in client.read(web.page(article(body))).text


def test_a_short_open_page_waits_for_its_timer(client, web):
    script = f"onload = () => setTimeout(() => {PRICE}, 700)"
    body = f"<p><span id=price>0</span> EUR <input></p><script>{script}</script>"
    with client.open(web.page(html(body))) as page:
        assert "49 EUR" in page.opened.text


@pytest.mark.parametrize("policy", ["base-uri 'self'", "sandbox"])
def test_waiting_for_the_load_event_is_not_taken_for_a_timer(client, web, policy):
    slow = web.page(Reply("", type="text/css")) + "?_delay=400"
    body = article(f"SHOWN<script>0</script><link rel=stylesheet media=print href={slow}>")
    # With a query, a gateway has no hooks, and goes by the ids of timers.
    url = web.page(Reply(body, headers={"Content-Security-Policy": policy})) + "?plain"
    page = client.read(url)
    assert ("SHOWN" in page.text, page.notes) == (True, [])


def test_a_ticker_is_said_and_a_distant_timer_is_not_run(client, web):
    script = """setInterval(() => now.textContent = Date.now(), 150);
        setTimeout(() => now.after("EXPIRED"), 20000)"""
    page = client.read(web.page(article(f"<p id=now></p><script>{script}</script>")))
    assert page.settled and "EXPIRED" not in page.text
    assert says(page, "timers were still running")


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_page_whose_timer_is_yet_to_run_is_unfinished(client, daemon, web):
    daemon.configure(read={"waitForSettleMs": 0})
    script = "const again = n => setTimeout(Function(`again(${n + 1})`), 1400); again(0)"
    assert not client.read(web.page(article(f"<script>{script}</script>"))).settled


def test_a_request_counts_whatever_its_address(client, web):
    data = web.route(f"{LAB}/api/track/analytics", Reply("ON-THE-BOAT", type="text/plain"))
    script = f"fetch('{data}?_delay=900').then(r => r.text()).then(t => where.append(t))"
    page = client.read(web.page(article(f"<p id=where></p><script>{script}</script>")))
    assert "ON-THE-BOAT" in page.text


@pytest.mark.parametrize("browser", ["chromium"])
@pytest.mark.parametrize("when", ["go()", "onload = go", "setTimeout(go, 700)"])
def test_data_that_follows_the_article_is_waited_for(client, web, when):
    first, second = (web.page(Reply(text, type="text/plain")) for text in ("x", "REPLIES"))
    script = f"""const get = url => fetch(url + "?_delay=400").then(r => r.text());
        const go = () => get("{first}").then(() => get("{second}")).then(t => late.append(t));
        {when}"""
    assert (
        "REPLIES"
        in client.read(web.page(article(f"<p id=late></p><script>{script}</script>"))).text
    )


@pytest.mark.parametrize("browser", ["chromium"])
def test_beacons_and_sockets_are_not_awaited(client, web):
    never = Reply(gate=web.gate())
    beacon, slow = web.page(never), web.page(never)
    script = f"""fetch("{beacon}?ping", {{mode: "no-cors"}}); navigator.sendBeacon("{beacon}");
        new WebSocket("{beacon.replace("https", "wss")}"); new EventSource("{beacon}")"""
    assert client.read(web.page(article(f"<script>{script}</script>"))).notes == []
    page = client.read(web.page(article(f"<script>fetch('{slow}')</script>")))
    assert page.settled and says(page, "still unanswered")


def test_a_painted_grid_gives_the_rows_that_it_keeps_as_a_table(client, web):
    grid = """<canvas><p>FALLBACK</p><table role=grid aria-rowcount=90>
        <tr><th>Port<th>Fee<tr><td>Hull<td>4</table></canvas>"""
    page = client.read(web.page(article(grid)))
    assert "| Hull | 4 |" in page.text and "FALLBACK" not in page.text
    assert says(page, "has 90 rows")


def test_a_placeholder_amid_an_article_is_said(client, web):
    page = client.read(web.page(article("<p>Loading…</p><script>0</script>")))
    assert says(page, "still says that it is loading")
    quoted = "<p>It prints <code>Loading…</code></p><p hidden>Loading…</p><script>0</script>"
    assert client.read(web.page(article(quoted))).notes == []


def test_a_spinner_is_not_a_finished_page(client, daemon, web):
    daemon.configure(read={"waitForSettleMs": 700})
    data = web.page(Reply(PROSE))
    body = f"""<style>@keyframes go {{ to {{ transform: rotate(1turn) }} }}</style>
        <div id=app>Menu<div style="animation:go 1s infinite">*</div></div><script>
        fetch("{data}?_delay=1300").then(r => r.text()).then(t => app.innerHTML = t)</script>"""
    assert "Gauge A" in client.read(web.page(html(body))).text


def test_a_sign_in_form_is_not_waited_out(client, daemon, web):
    daemon.configure(timeoutMs=20_000, read={"waitForSettleMs": 60_000})
    form = "<h1>Sign in</h1><form><label>Name <input></label></form><script>0</script>"
    page = client.read(web.page(html(form)))
    assert (page.settled, page.notes, page.settled_in_ms < 15_000) == (True, [], True)


@pytest.mark.parametrize("kind", ["Worker", "SharedWorker"])
def test_a_workers_script_is_not_left_outstanding(client, web, kind):
    worker = web.page(Reply("", type="text/javascript"))
    page = client.read(web.page(article(f"<script>new {kind}('{worker}')</script>")))
    assert (page.settled, page.notes) == (True, [])
