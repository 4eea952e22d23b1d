"""What is particular to the local browser."""

import json
import shlex
import signal
import sys
from functools import partial

import psutil
import pytest

from camoufoxd.browser.chromium import executable
from tests.benchmarks.process_tree import kill_services, with_role
from tests.support import late_settings
from tests.support.processes import eventually, failure, is_alive, says, slow
from tests.support.rpc import Raw
from tests.support.web import LAB, Reply, article


def program(folder, script, name="chromium"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return folder / name


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_a_read_and_the_cookies_survive_the_browser(client, web, threads, blow):
    gate = web.gate()
    cookie = f"blow={blow}"
    client.read(web.page(Reply(article(), headers={"Set-Cookie": f"{cookie}; HttpOnly"})))
    page = client.open(f"{LAB}/form")
    url = web.page(Reply(article(), gate=gate))
    read = threads.submit(client.read, url)
    eventually(lambda: web.hits(url))
    browser = psutil.Process(client.status().browser.pid)
    browser.send_signal(blow)
    gate.set()
    assert "Gauge A" in read.result().text
    assert cookie in web.hits(url)[1].headers["Cookie"]
    assert "crashed" in failure(page.scroll).message
    eventually(lambda: not is_alive(browser))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the network keeps its own process")
def test_a_read_and_the_cookies_survive_the_browsers_services(own_daemon, web, threads):
    daemon = own_daemon().start()
    read = partial(daemon.client.read, session="shop")
    read(web.page(Reply(article(), headers={"Set-Cookie": "login=kept; HttpOnly"})))
    gate = web.gate()
    url = web.page(Reply(article(), gate=gate))
    in_flight = threads.submit(read, url)
    eventually(lambda: web.hits(url))
    kill_services(daemon.process.pid)
    gate.set()
    assert "Gauge A" in read(after := web.page(article())).text
    assert web.hits(after)[0].headers.get("Cookie") == "login=kept"
    assert "Gauge A" in in_flight.result().text


def test_a_page_that_never_yields_costs_only_its_read(client, daemon, web):
    daemon.configure(timeoutMs=2000, read={"waitForTimeoutMs": 1000})
    assert failure(client.read, web.page(article("<script>for (;;);</script>"))).code == "timeout"
    daemon.configure()
    assert "Gauge A" in client.read(web.page(article())).text


def test_a_reused_tab_carries_nothing_over(client, daemon, web):
    daemon.ctl("reset")
    report = web.page(
        article("""<p id=out></p><script>
        out.append(`name=[${name}] stored=${sessionStorage.length} from=[${document.referrer}]`);
        setInterval(() => history.length === 1 && (out.id = "no-history"), 10)</script>""")
    )
    in_new_tab = client.read(report, wait_for="#no-history").text
    # Or the next read would open a second tab.
    eventually(lambda: client.status().tabs.spare == 1)
    leave = "name = 'left'; sessionStorage.left = 1;"
    untidy = f"""<script>{leave} history.pushState(0, '', '#a');
        onpagehide = () => {{ {leave} }};
        onbeforeunload = () => {{ {leave} return 'stay' }};
        setInterval(() => fetch('/beat'), 20);
        setTimeout(() => location = '/late', 3000)</script>"""
    client.read(web.page(article(untidy)))
    eventually(lambda: client.status().tabs.spare == 1)
    client.read(f"{LAB}/static", render=False)
    beats = len(web.hits(f"{LAB}/beat"))
    in_reused_tab = client.read(report, wait_for="#no-history")
    assert (in_reused_tab.text, in_reused_tab.notes) == (in_new_tab, [])
    assert "name=[] stored=0" in in_new_tab
    assert (len(web.hits(f"{LAB}/beat")), web.hits(f"{LAB}/late")) == (beats, [])


def test_no_load_overtakes_its_tabs_settings(own_daemon, chromium_folder, web, tmp_path):
    relay = shlex.join([sys.executable, late_settings.__file__])
    real = shlex.quote(str(chromium_folder / "chromium"))
    lagging = program(tmp_path, f'{relay} <&3 4>&- | {real} "$@" 3<&0')
    client = own_daemon({"browser": {"executable": str(lagging)}}).start().client
    versions = iter(["first", "second"])
    kept = {"Cache-Control": "max-age=999"}
    script = web.page(lambda _: Reply(f"v = '{next(versions)}'", 200, "text/javascript", kept))
    report = f"""<p id=out></p><script src={script}></script>
        <script>out.append(`${{v}} ${{document.hasFocus()}} [${{name}}]`);
        setInterval(() => name = 'left', 10);
        onpagehide = () => name = 'left'</script>"""
    url = web.page(article(report))
    in_new_tab = client.read(url)
    assert (in_new_tab.url, "first true []" in in_new_tab.text) == (url, True)
    eventually(lambda: client.status().tabs.spare == 1)
    assert "first true []" in client.read(f"{url}?in-reused-tab").text
    assert "second true []" in client.read(url, fresh=True).text


def test_media_is_blocked_on_reads_unless_the_config_says(client, daemon, web):
    media = [web.page(Reply(b"", type="image/png")) for _ in range(3)]
    body = f"""<img src="{media[0]}"><video src="{media[1]}" autoplay></video>
        <style>@font-face {{ font-family: f; src: url({media[2]}) }} p {{ font-family: f }}</style>
        <script>onload = () => document.body.id = "loaded"</script>"""
    url = web.page(article(body))
    client.read(url, wait_for="#loaded")
    assert not any(map(web.hits, media))
    before = client.status().browser.pid
    daemon.configure(browser={"blockMedia": False})
    client.read(url, wait_for="#loaded")
    assert all(map(web.hits, media))
    assert client.status().browser.pid != before


def test_a_relaunch_lets_calls_in_flight_finish(client, daemon, web, threads):
    gate = web.gate()
    url = web.page(Reply(article(), gate=gate))
    first = threads.submit(client.read, url)
    eventually(lambda: web.hits(url))
    daemon.configure(browser={"blockMedia": False})
    second = threads.submit(client.read, web.page(article()))
    eventually(lambda: client.status().clients == 3)
    gate.set()
    assert first.result().text == second.result().text
    assert len(web.hits(url)) == 1


def test_the_wait_for_a_relaunch_counts_against_a_calls_time(client, daemon, web, threads):
    gate = web.gate()
    url = web.page(Reply(article(), gate=gate))
    first = threads.submit(client.read, url)
    eventually(lambda: web.hits(url))
    daemon.configure(browser={"blockMedia": False}, timeoutMs=1000, read={"waitForTimeoutMs": 500})
    for call in (client.read, client.open):
        error = failure(call, f"{LAB}/form?relaunch")
        assert (error.code, "relaunched" in error.message) == ("busy", True)
    daemon.configure()
    gate.set()
    assert "Gauge A" in first.result().text


def test_nothing_says_headless(client, web):
    url = web.page(
        article("<p id=o></p><script>o.append(JSON.stringify(navigator.userAgentData))</script>")
    )
    seen = client.read(url).text + str(web.hits(url)[0].headers)
    assert "Chrome/" in seen
    assert "headless" not in seen.lower()


def test_client_hints_agree_with_the_user_agent_in_pages_frames_and_workers(client, web):
    ask = """navigator.userAgentData.getHighEntropyValues(["fullVersionList", "architecture"])
        .then(hints => ({...hints, agent: navigator.userAgent}))"""
    worker = web.page(Reply(f"{ask}.then(postMessage)", type="text/javascript"))
    frame = web.page(
        f"<script>{ask}.then(hints => parent.postMessage(hints, '*'))</script>",
        site="https://other.example.org",
    )
    sink = web.page("")
    script = f"""<script>Promise.all([{ask}, ...[window, new Worker("{worker}")].map(
          source => new Promise(got => source.onmessage = event => got(event.data)))])
        .then(all => fetch("{sink}?" + new URLSearchParams({{all: JSON.stringify(all)}})))
        .then(() => document.body.id = "told")</script><iframe src="{frame}"></iframe>"""
    wanted = {"Accept-CH": "Sec-CH-UA-Full-Version-List"}
    client.read(web.page(Reply(article(script), headers=wanted)), wait_for="#told")
    [told], version = web.hits(sink), client.status().browser.version
    page, in_frame, in_worker = json.loads(told.query["all"])
    assert page == in_frame == in_worker
    assert page["architecture"]
    assert f"Chrome/{version.partition('.')[0]}.0.0.0" in page["agent"]
    assert {"brand": "Chromium", "version": version} in page["fullVersionList"]
    # The short list is the browser's own.
    majors = [
        each | {"version": each["version"].partition(".")[0]} for each in page["fullVersionList"]
    ]
    assert majors == page["brands"]
    headers = {name.lower(): value for name, value in told.headers.items()}
    assert f'"Chromium";v="{version}"' in headers["sec-ch-ua-full-version-list"]


def test_an_untrusted_certificate_fails_the_read(own_daemon):
    config = {"browser": {"executable": executable.find(None)}}
    client = own_daemon(config, SSL_CERT_FILE="").start().client
    error = failure(client.read, f"{LAB}/static")
    assert (error.code, "ERR_CERT" in error.message) == ("navigation_failed", True)
    assert "certificate is self-signed, or from an authority" in error.message
    assert "later" not in error.message


def test_an_idle_browser_is_let_go(client, daemon, web):
    daemon.configure(browser={"idleMs": 1500})
    client.read(web.page(article()))
    browser = psutil.Process(client.status().browser.pid)
    eventually(lambda: not is_alive(browser))
    assert client.read(web.page(article())).served_by == "chromium"


def test_plain_http_on_purpose(client, web):
    url = web.page(article("<script>document.write('SCRIPTED')</script>"))
    page = client.read(url, render=False)
    assert (page.served_by, "SCRIPTED" in page.text) == ("http", False)
    assert says(page, "not rendered")
    assert "SCRIPTED" in client.read(url).text
    assert failure(client.read, web.intranet, render=False).code == "private_network"


@pytest.mark.parametrize(
    ("said", "advice"),
    [("No usable sandbox!", "browser.sandbox"), ("Missing X server or $DISPLAY", "headless")],
)
def test_a_browser_that_cannot_start_says_why(client, daemon, web, said, advice):
    script = f"[ $1 = --version ] && echo Chromium 150.0.0.0 || echo '{said}' >&2"
    daemon.configure(browser={"executable": str(program(daemon.home / "broken", script))})
    error = failure(client.read, web.page(article()))
    assert (error.code, advice in error.message) == ("browser_unavailable", True)


def test_an_executable_that_is_not_there(client, daemon, web):
    daemon.configure(browser={"executable": "/nowhere/chrome"})
    assert "browser.executable" in failure(client.read, web.page(article())).message


def test_the_browser_makes_no_requests_of_its_own(own_daemon, web):
    daemon = own_daemon({"network": {"proxy": f"http://127.0.0.1:{web.proxy_port}"}}).start()
    script = "<script>setTimeout(() => document.body.id = 'later', 2000)</script>"
    daemon.client.read(
        web.page(article(f"<form><input name=email></form>{script}")), wait_for="#later"
    )
    assert {head.split()[1] for head in web.proxied} == {b"lab.example.com:443"}


def test_a_service_worker_does_not_answer_for_the_site(client, web):
    site = "https://offline.example.org"
    script = "onfetch = e => e.respondWith(new Response('OLD COPY'))"
    worker = web.page(Reply(script, type="text/javascript"), site=site)
    install = f"""<script>navigator.serviceWorker.register("{worker}");
        navigator.serviceWorker.ready.then(() => document.body.id = "installed")</script>"""
    assert not client.read(web.page(article(install), site=site), wait_for="#installed").notes
    assert "Gauge A" in client.read(web.page(article(), site=site)).text


def test_a_browser_that_hears_nothing_is_replaced_beside_its_open_page(client, daemon, web):
    daemon.ctl("reset")
    page, echo = client.open(f"{LAB}/form"), web.page(article())
    old = psutil.Process(client.status().browser.pid)
    for _ in range(8):
        with Raw(daemon) as leaver:
            leaver.send("read", url=(silent := web.page(Reply(gate=web.gate()))))
            eventually(lambda silent=silent: web.hits(silent))
    eventually(lambda: client.status().browser.pid is None)
    client.read(echo)
    page.click("text=Accept all")
    client.read(echo)
    assert "seen=yes" in web.hits(echo)[1].headers["Cookie"]
    page.close()
    eventually(lambda: not is_alive(old))


@slow
def test_tabs_and_the_browser_are_recycled_beside_a_call_and_an_open_page(own_daemon, web, threads):
    client = own_daemon({"timeoutMs": 120_000}).start().client
    page, url, gate = client.open(f"{LAB}/form"), web.page(article()), web.gate()
    old = psutil.Process(client.status().browser.pid)

    def read(times):
        assert all("Gauge A" in client.read(url, fresh=True).text for _ in range(times))

    read(5)
    renderers = with_role("renderer", old)
    read(30)
    eventually(lambda: not all(map(is_alive, renderers)))
    read(455)
    in_flight = threads.submit(client.read, held := web.page(Reply(article(), gate=gate)))
    eventually(lambda: web.hits(held))
    assert client.status().browser.pid == old.pid
    read(10)
    assert client.status().browser.pid != old.pid
    gate.set()
    assert ("Gauge A" in in_flight.result().text, len(web.hits(held))) == (True, 1)
    assert "MARK-DISMISSED" in page.click("#ask").changes
    page.close()
    eventually(lambda: not is_alive(old))
