"""Pages that stay open to be acted on, on both browsers."""

import itertools
import json
import zlib

import pytest

from tests.contract.test_files import PNG
from tests.support.processes import eventually, failure, says
from tests.support.web import LAB, Reply, article, html

FORM = f"{LAB}/form"


def cookie_echo(request):
    return article(f"<p>Cookies: [{request.headers.get('Cookie', '')}]</p>")


def test_a_form_from_the_command_line(daemon):
    def run(*words, **options):
        done = daemon.ctl(*words, "--json", **options)
        return json.loads(done.stdout)

    opened = run("open", FORM)
    page, typed = opened["pageId"], "Dover '); \"</script> 港 $HOME"
    assert "FOOTER-TEXT" in opened["text"]
    assert [each["name"] for each in opened["controls"]] == ["Accept all", "Port", "Ask"]
    assert {"text": "Open the guide", "url": f"{LAB}/static"} in opened["links"]
    accepted = run("act", page, "click", "--target", "text=Accept all")
    assert "Gone: [Accept all]" in accepted["changes"]
    port = opened["controls"][1]["ref"]
    run("act", page, "type", "--target", port, "--text", "overwritten")
    run("act", page, "type", "--target", "#port", "--text", "-", stdin=f"{typed}\n")
    assert run("act", page, "press", "--key", "enter")["changes"].startswith(f"MARK-FOUND-{typed}")
    assert run("view", page, "--offset", "5")["text"] == run("view", page)["text"][5:]
    assert f'textbox "Port" [{port}]' in run("view", page, "--format", "snapshot")["text"]
    picture = daemon.home / "page.png"
    assert daemon.ctl("screenshot", page, "-o", picture).returncode == 0
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert run("close", page)["error"] is None
    assert "it was closed" in run("view", page)["error"]["message"]
    assert "Dover" not in daemon.log


def test_a_click_on_a_long_page_returns_only_what_changed(client, web):
    load = "fetch('/notes.txt?_delay=500').then(r => r.text()).then(t => out.textContent = t)"
    body = (
        "<p>Pilots wait for the tide.</p>" * 800
        + f'<button onclick="{load}">More</button><p id=out>'
    )
    with client.open(web.page(article(body))) as page:
        changed = page.click("text=more")
        assert changed.changes.startswith("MARK-TEXT")
        assert len(changed.changes) < 200 < 20_000 < changed.total_chars
        assert "MARK-TEXT" in page.view(max_chars=40_000).text


def test_scroll_wait_and_dialogs(client, daemon):
    daemon.configure(read={"waitForTimeoutMs": 500})
    with client.open(FORM) as page:
        assert "MARK-SCROLLED" in page.scroll().changes
        asked = page.click("#ask")
        assert "MARK-DISMISSED" in asked.changes
        assert says(asked, "dismissed")
        assert page.wait_for("text=MARK-DISMISSED").page_id == page.page_id
        assert failure(page.wait_for, "#never").code == "action_failed"


def test_selects_checkboxes_shadow_roots_and_frames(client, web):
    inner = web.page(html("<button onclick=\"this.after('FRAME-CLICKED')\">In frame</button>"))
    body = f"""<select id=s onchange="out.append('CHOSE-' + s.value)"><option>A<option value=h>Hull
        </select><label><input type=checkbox style="opacity:0">Agree</label><p id=out></p>
        <div id=host></div><div style="height:2000px"></div><iframe src="{inner}"></iframe><script>
        host.attachShadow({{mode: "open"}}).innerHTML =
          `<button onclick="out.append(' SHADOW-CLICKED')">In shadow</button>`</script>"""
    with client.open(web.page(article(body))) as page:
        assert "CHOSE-h" in page.type("#s", "hull").changes
        assert any(each.state == "[checked]" for each in page.click("text=Agree").controls)
        assert "SHADOW-CLICKED" in page.click("text=In shadow").changes
        assert "FRAME-CLICKED" in page.click("text=In frame").changes


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_consent_wall_in_another_sites_frame(client, web):
    accept = "<button onclick=\"parent.postMessage('ok', '*')\">Accept</button>"
    wall = web.page(html(accept), site="https://consent.example.org")
    body = f"""<div style="height:1500px"></div><iframe id=wall src="{wall}"></iframe>
        <script>onmessage = () => wall.replaceWith("ACCEPTED")</script>"""
    with client.open(web.page(article(body))) as page:
        assert "ACCEPTED" in page.click(page.opened.controls[0].ref).changes


def test_a_bad_target_leaves_the_page_usable(client, web):
    body = """<button onclick="this.remove()">Once</button>
        <button>Twin</button><button>Twin</button>
        <button disabled>Off</button><button hidden id=h>Hid</button><a href=/static>Leave</a>
        <div style="position:relative"><button>Under</button>
        <div style="position:absolute;inset:0"></div></div>"""
    with client.open(web.page(article(body))) as page:
        once = page.opened.controls[0].ref
        page.click(once)
        for target, words in {
            once: "stale",
            "text=Twin": "2 elements",
            "#nothing": "Nothing matches",
            "a[": "not a valid",
            "text=Off": "disabled",
            "#h": "hidden",
            "text=Under": "covers",
            'text="]); alert(1); //': "Nothing matches",
        }.items():
            error = failure(page.click, target)
            assert (error.code, words in error.message) == ("action_failed", True), target
        assert "takes no text" in failure(page.type, "h1", "x").message
        assert failure(page.press, "Enterr").code == "unsupported"
        assert page.click("text=Leave").url == f"{LAB}/static"
        assert "stale" in failure(page.click, page.opened.controls[1].ref).message


def test_a_slow_link_is_followed_to_its_end(client, web):
    with client.open(web.page(article("<a href='/static?_delay=2000'>Slow</a>"))) as page:
        assert "MARK-STATIC" in page.click("text=Slow").text


def test_a_click_on_a_download(client, web):
    file = web.page(Reply("a,b\n", type="text/csv"))
    with client.open(web.page(article(f"<a href='{file}'>Table</a>"))) as page:
        assert page.click("text=Table").text == "a,b\n"
        after = page.scroll()
        assert ("Gauge A" in page.view().text, after.changes) == (True, "")


def test_an_opened_file_can_be_paged_through(client, daemon, web):
    rows = "".join(f"{number},tide\n" for number in range(6000))
    with client.open(web.page(Reply(rows, type="text/csv"))) as page:
        for call in (page.scroll, page.screenshot):
            error = failure(call)
            assert (error.code, "`view`" in error.message) == ("unreadable_content", True)
        slices = [page.view()]
        while slices[-1].has_more:
            slices.append(page.view(offset=slices[-1].next_offset))
        assert (len(slices) > 1, "".join(each.text for each in slices)) == (True, rows)
        assert "0,tide" in page.view(format="snapshot").text
        daemon.configure(blockedHosts=["example.com"])
        assert failure(page.view).code == "host_blocked"


@pytest.mark.parametrize("popup", ["", "target=_blank"])
def test_the_guard_checks_after_every_action(client, browser, web, popup):
    with client.open(web.page(article(f"<a href='{web.intranet}' {popup}>Staff</a>"))) as page:
        for call in (lambda: page.click("text=Staff"), page.view, page.screenshot, page.scroll):
            error = failure(call)
            assert error.code == "private_network"
            assert "CANARY" not in repr(error.result)
    assert browser == "gateway" or web.leaks == []


def test_a_tightened_policy_hides_an_open_page(client, daemon):
    with client.open(FORM) as page:
        daemon.configure(blockedHosts=["example.com"])
        assert failure(page.view).code == failure(page.screenshot).code == "host_blocked"


def test_actions_on_one_page_run_in_order_and_others_beside_them(client, web, threads):
    gate = web.gate()
    late = web.page(Reply("", gate=gate))
    script = f"<script>fetch('{late}').then(() => out.textContent = 'READY')</script>"
    with client.open(web.page(article(f"<p id=out></p>{script}"))) as one, client.open(FORM) as two:
        waiting = threads.submit(one.wait_for, "text=READY")
        eventually(lambda: client.status().clients == 2)
        viewing = threads.submit(one.view)
        assert "MARK-SCROLLED" in two.scroll().changes
        assert not viewing.done()
        gate.set()
        assert "READY" in waiting.result().changes
        assert "READY" in viewing.result().text


def test_cookies_are_shared_unless_a_session_is_named(client, daemon, web):
    daemon.ctl("reset")
    echo = web.page(cookie_echo)
    assert "[]" in client.read(echo).text
    assert "[]" in client.read(echo, session="other").text
    with client.open(FORM) as page:
        page.click("text=Accept all")
        assert "seen=yes" in client.read(echo).text
    assert not client.read(FORM).from_cache
    apart = client.read(echo, session="other")
    assert apart.from_cache
    assert "[]" in client.read(echo, session="other", fresh=True).text
    kept = client.open(FORM, session="other")
    kept.click("text=Accept all")
    assert daemon.ctl("reset").returncode == 0
    assert "reset" in failure(kept.view).message
    assert "[]" in client.read(echo).text
    assert "[]" in client.read(echo, session="other").text


def test_pages_are_bounded_and_never_starve_reads(client, web):
    url, pages = web.page(article()), []
    try:
        with pytest.raises(Exception, match="busy: Too many pages"):
            for _ in range(17):
                pages.append(client.open(url))
        assert "Gauge A" in client.read(url).text
        assert all(page.view().text for page in pages)
    finally:
        for page in pages:
            page.close()


def test_idle_pages_and_sessions_are_swept(client, daemon, web):
    sets = web.page(Reply(article(), headers={"Set-Cookie": "a=b"}))
    page = client.open(sets, session="brief")
    echo = web.page(cookie_echo)
    assert "a=b" in client.read(echo, session="brief").text
    daemon.configure(pages={"idleMs": 1, "sessionIdleMs": 1})
    eventually(lambda: client.status().tabs.pages == 0)
    assert "swept" in failure(page.view).message
    eventually(lambda: "[]" in client.read(echo, session="brief").text)
    assert "not known" in failure(client.view, "p_0123").message


@pytest.mark.parametrize("browser", ["chromium"])
def test_the_least_used_session_makes_room(client, daemon, web):
    daemon.ctl("reset")
    url = web.page(article())
    for name in range(9):
        assert says(client.read(url, session=str(name)), "session is new")
    assert failure(client.open, web.canary, session="refused").code == "private_network"
    assert not says(client.read(url, session="1", fresh=True), "session is new")
    assert client.read(url, session="8").from_cache
    assert says(client.read(url, session="0"), "session is new")


def test_screenshots_show_images(client, web):
    red = web.page(Reply(PNG, type="image/png"))
    url = web.page(html(f"<img src='{red}?_delay=300' style='position:fixed;inset:0;width:100%'>"))
    png = client.screenshot(url=url).png
    chunks, at = [], 8
    while at < len(png):
        size = int.from_bytes(png[at : at + 4])
        chunks += [png[at + 8 : at + 8 + size]] * (png[at + 4 : at + 8] == b"IDAT")
        at += size + 12
    # The first pixel of the first row, which no filter changes.
    assert zlib.decompress(b"".join(chunks))[1:4] == b"\xff\0\0"


def test_others_dead_links_and_bursts_cost_no_open_page(client, daemon, web, threads):
    # Gecko takes a second or more to open each tab.
    daemon.configure(timeoutMs=100_000)
    with client.open(FORM) as page:
        dead = [f"https://missing.example.com/{n}" for n in range(6)]
        live = [web.page(article()) for _ in range(12)]
        calls = [threads.submit(failure, client.read, url) for url in dead]
        calls += [threads.submit(client.read, url) for url in live]
        for call in itertools.islice(calls, len(dead)):
            assert call.result().code == "navigation_failed"
        assert [call.result().url for call in calls[len(dead) :]] == live
        assert "MARK-SCROLLED" in page.scroll().changes


@pytest.mark.parametrize("kind", ["blank", "closes itself", "download"])
def test_a_popup_with_no_page_costs_nobody_theirs(client, web, kind):
    address = {
        "blank": "",
        "closes itself": web.page(article("<script>setTimeout(close, 100)</script>")),
        "download": web.page(Reply("a,b", type="text/csv")),
    }[kind]
    url = web.page(article(f"<button onclick=\"window.open('{address}')\">Go</button>"))
    with client.open(FORM) as other, client.open(url) as page:
        after = page.click("text=Go")
        assert after.text == "a,b" if kind == "download" else says(after, "the id stays")
        assert page.scroll().url == url
        assert "MARK-SCROLLED" in other.scroll().changes


def test_a_covered_frame_and_an_empty_target_are_not_clicked(client, browser, web):
    sites = [LAB, "https://www.example.org"][: 2 if browser == "chromium" else 1]
    frames = "".join(
        f"<iframe src='{web.page(html(f'<button>Under {n}</button>'), site=site)}'></iframe>"
        for n, site in enumerate(sites)
    )
    cover = "<div style='position:fixed;inset:0' onclick=\"this.replaceWith('CLICKED')\"></div>"
    with client.open(web.page(article(frames + cover))) as page:
        for n in range(len(sites)):
            assert "covers" in failure(page.click, f"text=Under {n}").message
        assert failure(page.click, "").code == "unsupported"
        assert "CLICKED" not in page.view().text


def test_refs_stay_with_their_elements_and_view_catches_up(client, web):
    gate = web.gate()
    signal, done = web.page(Reply(gate=gate)), web.page(Reply())
    body = f"""<button id=b>Old</button><script>fetch('{signal}').then(() => {{
        const copy = b.cloneNode(); copy.append("Copy"); b.replaceWith(copy); fetch('{done}') }})
        </script>"""
    with client.open(web.page(article(body))) as page:
        old = page.opened.controls[0].ref
        gate.set()
        eventually(lambda: web.hits(done))
        assert "stale" in failure(page.click, old).message
        snapshot = page.view(format="snapshot").text
        assert ('"Copy"' in snapshot, f"[{old}]" in snapshot) == (True, False)


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_change_of_order_is_a_change(client, web):
    sort = "<button onclick='list.append(list.firstChild)'>Sort</button>"
    body = f"{sort}<ul id=list><li>Hull<li>Dover</ul>{'<p>Pilots wait.</p>' * 200}"
    with client.open(web.page(article(body))) as page:
        assert page.click("text=Sort").changes == "- Dover\n- Hull"
