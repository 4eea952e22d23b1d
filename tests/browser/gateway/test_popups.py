"""A site's further pages are read in a tab whose popup puts hooks before the page's scripts."""

import json

import pytest

from tests.support.processes import eventually
from tests.support.web import LAB, Reply, article, redirect

SITE = "https://popups.example.com"
# Writes what the page found on arrival. Our hooks leave `setTimeout` without its name.
REPORT = """<p id=out></p><script>
out.textContent = [
  String(setTimeout).includes("setTimeout") ? "plain" : "hooked",
  `opener=${opener} referrer=${document.referrer} name=${name} stored=${sessionStorage.length}.`,
].join(" ");
sessionStorage.left = name = "behind";
</script>"""
CLEAN = "opener=null referrer= name= stored=0."


@pytest.fixture
def read_hooked(client, web):
    """Reads new pages until one has hooks. A site's first has none, and a busy machine may skip."""

    def attempt(reply):
        page = client.read(web.page(reply, site=SITE))
        assert CLEAN in page.text
        assert "Referer" not in web.hits(page.url)[0].headers
        return "hooked" in page.text and page

    return lambda reply=None: eventually(lambda: attempt(reply or article(REPORT)), 60)


def script(code):
    return Reply(code, type="text/javascript")


def test_a_further_page_needs_no_blind_wait_and_no_more_requests(read_hooked, web, gateway):
    def blind_waits():
        return sum(event.get("path", "").endswith("/wait") for event in gateway.events())

    def page_with_script(request):
        before.append((blind_waits(), len(web.hits(app))))
        return article(f"{REPORT}<script src=/app.js></script>")

    before = []
    app = web.route(f"{SITE}/app.js", script("setTimeout(() => {})"))
    read_hooked()
    assert read_hooked(page_with_script).notes == []
    waits, requests = before[-1]
    assert (blind_waits(), len(web.hits(app))) == (waits, requests + 1)


LATE = {
    "timer": "setTimeout(() => show('LATE'), 300)",
    "fetch": "fetch('/data?_delay=300').then((r) => r.text()).then(show)",
    "slow request after a timer": """setTimeout(() => {
        const request = new XMLHttpRequest();
        request.open("GET", "/data?_delay=600");
        request.onload = () => show(request.responseText);
        request.send();
    }, 700)""",
    "script that is removed at once": """onload = () => document.head.appendChild(
        Object.assign(document.createElement("script"), { src: "/late.js?_delay=300" }),
    ).remove()""",
    "import": "import('/late.js?_delay=300')",
    "import in fetched code": "fetch('/code').then((r) => r.text()).then((code) => eval(code))",
    "image": """onload = () =>
        Object.assign(new Image(), { src: SLOW, onerror: () => show("LATE") })""",
    "style sheet": """onload = () => document.head.appendChild(Object.assign(
        document.createElement("link"), { rel: "stylesheet", href: "/late.css?_delay=300" },
    )).addEventListener("load", () => show("LATE"))""",
    "font": """onload = () => {
        document.fonts.add(new FontFace("slow", `url(${SLOW})`));
        document.fonts.load("1em slow").catch(() => show("LATE"));
    }""",
    "load event": """out.after(Object.assign(document.createElement("img"), { src: SLOW }));
        onload = () => show("LATE")""",
    "animation": "out.animate({ opacity: [0.5, 1] }, 400).onfinish = () => show('LATE')",
    "countdown": "let left = 4; setInterval(() => --left || show('LATE'), 350)",
}


@pytest.mark.parametrize("cause", LATE)
def test_late_text_is_waited_for(read_hooked, web, cause):
    web.route(f"{SITE}/data", Reply("LATE", type="text/plain"))
    web.route(f"{SITE}/late.js", script("show('LATE')"))
    web.route(f"{SITE}/late.css", Reply("", type="text/css"))
    web.route(f"{SITE}/code", script(LATE["import"]))
    shared = "var show = (text) => out.append(text), SLOW = '/data?_delay=900';"
    web.route(f"{SITE}/app.js", script(shared + LATE[cause]))
    page = read_hooked(article(f"{REPORT}<script src=/app.js></script>"))
    assert (f"{CLEAN}LATE" in page.text, page.notes) == (True, [])


def test_a_redirect_to_another_origin_is_waited_for_without_hooks(read_hooked, client, web):
    late = "<script>setTimeout(() => out.append('LATE'), 300)</script>"
    elsewhere = web.page(article(REPORT + late), site="https://popups.example.org")
    read_hooked()
    assert f"plain {CLEAN}LATE" in client.read(web.page(redirect(elsewhere), site=SITE)).text


@pytest.mark.parametrize("place", ["first page", "further page", "other origin"])
def test_a_page_cannot_close_its_tab(read_hooked, client, web, place):
    kept = client.open(f"{LAB}/form")
    closing = article(f"THANKS{REPORT}<script>close(); setTimeout(close, 100)</script>")
    url = web.page(closing, site=SITE if place == "further page" else "https://thanks.example.org")
    if place != "first page":
        read_hooked()
    if place == "other origin":
        url = web.page(redirect(url), site=SITE)
    assert ("THANKS" in client.read(url).text, len(web.hits(url))) == (True, 1)
    assert "MARK-SCROLLED" in kept.scroll().changes
    kept.close()


POLICIES = {
    "sandbox": {"Content-Security-Policy": "sandbox allow-scripts allow-same-origin allow-popups"},
    "sources": {"Content-Security-Policy": "default-src 'unsafe-inline' 'unsafe-eval'"},
}


@pytest.mark.parametrize("policy", POLICIES)
def test_a_policy_binds_no_later_page(client, web, policy):
    def read_after_policy(reply):
        client.read(web.page(Reply(article(REPORT), headers=POLICIES[policy]), site=site))
        return client.read(web.page(reply, site=site)).text

    site = f"https://{policy}.example.com"
    assert read_after_policy(Reply("c,d", type="text/csv")) == "c,d"
    web.route(f"{site}/sent", article("SENT"))
    web.route(f"{site}/app.js", script("document.forms[0].submit()"))
    assert "SENT" in read_after_policy("<form action=/sent></form><script src=/app.js></script>")


def test_a_first_pages_download_is_not_given_to_the_next(client, web):
    def next_page(_):
        rest_of_file.set()
        return article("NEXT<script>setTimeout(() => {}, 500)</script>")

    def send_last_byte(_, connection):
        rest_of_file.wait(90)
        connection.write(b"x")

    site = "https://downloads.example.com"
    rest_of_file = web.gate()
    headers = {"Content-Length": 5001, "Content-Disposition": "attachment"}
    file = web.page(
        Reply("x" * 5000, type="text/csv", headers=headers, then=send_last_byte), site=site
    )
    link = f"<a id=link download href={file}></a><script>link.click(); setTimeout(Date)</script>"
    client.read(web.page(article(link), site=site))
    assert "NEXT" in client.read(web.page(next_page, site=site)).text


LEFT_BEHIND = {
    "popup": """close();
        open().eval("setInterval(() => opener.document.body.append('MEDDLED'), 20)")""",
    "link": "link.click()",
    "event": "link.dispatchEvent(new MouseEvent('click'))",
    "link before a redirect": "link.click(); setTimeout(() => location.replace('/onward'), 100)",
    "navigation": "onload = () => { location = link.href }",
}


@pytest.mark.parametrize("what", LEFT_BEHIND)
def test_what_a_page_leaves_running_does_not_reach_the_next(read_hooked, web, what):
    def next_page(_):
        rest_of_file.set()
        return article(f"{REPORT}<script>setTimeout(() => {{}}, 200)</script>")

    def send_last_byte(_, connection):
        rest_of_file.wait(90)
        connection.write(b"x")

    rest_of_file = web.gate()
    headers = {"Content-Length": 5001, "Content-Disposition": "attachment"}
    file = Reply("x" * 5000, type="text/csv", headers=headers, then=send_last_byte)
    link = {"href": web.page(file, site=SITE), "download": ""}
    code = f"""const link = Object.assign(document.createElement("a"), {json.dumps(link)});
        setTimeout(() => {{}}, 100);"""
    web.route(
        f"{SITE}/onward", article(f"<script>sessionStorage.clear(); name = ''</script>{REPORT}")
    )
    head = "<meta name=referrer content=no-referrer>"
    read_hooked()
    read_hooked(article(f"{REPORT}<script>{code} {LEFT_BEHIND[what]}</script>", head=head))
    assert "MEDDLED" not in read_hooked(next_page).text


def test_a_file_is_asked_for_once_and_no_tab_is_left(read_hooked, client, web, gateway):
    read_hooked()
    url = web.page(Reply("c,d", type="text/csv"), site=SITE)
    assert (client.read(url).text, len(web.hits(url))) == ("c,d", 1)
    eventually(lambda: gateway.health()["activeTabs"] == client.status().tabs.spare)


def test_a_one_time_link_to_a_download_is_asked_for_once(read_hooked, client, web):
    read_hooked()
    file = web.page(Reply("c,d", type="text/csv"), site="https://files.example.org")
    url = web.route(f"{SITE}/export/x7Kq2mZ9pLw4Rt8vB3nY6cJd", redirect(file))
    assert (client.read(url).text, len(web.hits(url))) == ("c,d", 1)


def test_a_policy_that_forbids_hooks_is_tried_once(client, web):
    site = "https://strict.example.com"
    policy = {"Content-Security-Policy": "script-src 'unsafe-inline'; report-uri /report"}
    for _ in range(3):
        page = client.read(web.page(Reply(article(REPORT), headers=policy), site=site))
        assert f"plain {CLEAN}" in page.text
    assert len(web.hits(f"{site}/report")) <= 1
