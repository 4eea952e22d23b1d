"""Whatever way a sign-in happened, its pages stay off the disk. Public ones still reach it."""

from base64 import b64encode
from hashlib import sha1

import pytest

from tests.support.processes import on_disk
from tests.support.web import Reply, article, redirect

APP = "https://app.example.com"
API = "https://api.example.com"
PROVIDER = "https://id.example.org"


@pytest.fixture
def client(daemon):
    daemon.ctl("reset")
    yield daemon.client
    daemon.ctl("reset")


def signs_in(then=None):
    cookie = {"Set-Cookie": "sid=alice; Path=/; Secure; HttpOnly"}
    if then:
        return Reply(status=302, headers=cookie | {"Location": then})
    return Reply(article("<p>Welcome</p>"), headers=cookie)


def inbox(request):
    return article(f"<p>Mail for {name_of(request)}</p>")


def by_click(client, web):
    with client.open(web.page(article(f"<a href={web.page(signs_in(), site=APP)}>In</a>"))) as page:
        page.click("text=In")


def by_link(client, web):
    client.read(web.page(signs_in(), site=APP))


def by_single_sign_on(client, web):
    """The application's host is only ever a redirect on the way."""
    back = web.page(article("<p>Done</p>"), site=PROVIDER)
    client.read(web.page(signs_in(then=back), site=APP))


@pytest.mark.parametrize("sign_in", [by_click, by_link, by_single_sign_on])
def test_a_signed_in_page_is_answered_but_not_stored(client, daemon, web, sign_in):
    web.route(f"{APP}/mail/", article("<a href=/mail/inbox>Inbox</a>"))
    web.route(f"{APP}/mail/inbox", inbox)
    sign_in(client, web)
    assert "hushy" in client.read(web.page(inbox, site=APP)).text
    assert "hushy" in client.gather(site=f"{APP}/mail/", find="mail for").passages[0].text
    assert not client.gather(find="hushy").passages and b"hushy" not in on_disk(daemon)


@pytest.mark.parametrize(
    ("keep", "show"),
    [
        ("localStorage.name = 'hu' + 'shy'", "out.append(localStorage.name)"),
        (
            "indexedDB.open('hu' + 'shy').onsuccess = () => out.append('Kept')",
            "indexedDB.databases().then(([found]) => out.append(found.name))",
        ),
    ],
)
def test_a_page_drawn_from_the_sites_storage_is_not_stored(client, daemon, web, keep, show):
    def page(script):
        return web.page(article(f"<p id=out></p><script>{script}</script>"), site=APP)

    with client.open(page(keep)) as opened:
        opened.evaluate("new Promise((done) => setTimeout(done, 300))")
    url = page(show)
    client.gather([url])
    client.gather([page(show + ";")], find="anything")
    assert "hushy" in client.read(url, wait_for="#out:not(:empty)").text
    assert b"hushy" not in on_disk(daemon)


def name_of(request):
    return "hushy" if "sid=alice" in request.headers.get("Cookie", "") else "guest"


def test_a_public_shell_does_not_vouch_for_what_is_put_into_it(client, daemon, web):
    def members(request):
        return article("<p>Members: hushy</p>" if name_of(request) == "guest" else "hushy stands")

    def with_token(request):
        return article(f"<p>published</p><input type=hidden value={len(web.requests)}x>")

    for site in (APP, API):
        client.read(web.page(signs_in(), site=site))
    name = web.page(lambda request: Reply(name_of(request), type="text/plain"), site=APP)
    fill = f"fetch('{name}').then((got) => got.text()).then((text) => out.value = text)"
    pages = [
        article(f"<label>Name <input id=out></label><script>{fill}</script>"),
        article(f"<iframe width=600 height=400 src={web.page(inbox, site=API)}></iframe>"),
        members,
        with_token,
    ]
    assert client.gather([web.page(page, site=APP) for page in pages], find="hushy").passages
    assert b"hushy" not in on_disk(daemon) and b"published" in on_disk(daemon)


@pytest.mark.parametrize("browser", ["chromium"])
def test_cookies_count_in_workers_sockets_and_the_browsers_cache(client, daemon, web):
    def account(request):
        cors = {"Access-Control-Allow-Origin": APP, "Access-Control-Allow-Credentials": "true"}
        return Reply(name_of(request), headers=cors | {"Cache-Control": "max-age=600"})

    def socket(request):
        key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = b64encode(sha1(key.encode()).digest()).decode()
        headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept}
        return Reply(b"\x81\x05" + name_of(request).encode(), 101, None, headers)

    def page(script):
        show = "const show = (text) => out.append(text); setTimeout(() => out.append(' '), 600)"
        return web.page(article(f"<p id=out></p><script>{show}; {script}</script>"), site=APP)

    client.read(web.page(signs_in(), site=API))
    ask = f"fetch('{web.page(account, site=API)}', {{credentials: 'include'}}).then(r => r.text())"
    worker = web.page(Reply(f"{ask}.then(postMessage)", type="text/javascript"), site=APP)
    listen = "onmessage = (event) => show(event.data)"
    for script in (
        f"new Worker('{worker}').{listen}",
        f"{ask}.then(show)",
        f"new WebSocket('{web.page(socket, site='wss://api.example.com')}').{listen}",
    ):
        assert "hushy" in client.read(page(script)).text
    assert b"hushy" not in on_disk(daemon)


def test_a_token_that_the_page_takes_out_of_its_address_still_counts(client, daemon, web):
    page = article("<p>hushy</p><script>history.replaceState(null, '', '/view')</script>")
    link = web.page(redirect(web.page(page, site=APP, suffix="?token=abc")))
    assert client.gather([link], find="hushy").passages and b"hushy" not in on_disk(daemon)


@pytest.mark.parametrize("start", ["?user=alice", ""])
def test_a_crawl_that_meets_a_sign_in_link_stores_nothing_behind_it(client, daemon, web, start):
    web.route(f"{APP}/docs/", article())
    client.gather(site=f"{APP}/docs/")
    welcome = Reply(article("<a href=/mail/inbox>Inbox</a>"), headers=signs_in().headers)
    web.route(f"{APP}/mail/", welcome if start else article("<a href=enter?token=abc>Enter</a>"))
    web.route(f"{APP}/mail/enter", welcome)
    web.route(f"{APP}/mail/inbox", inbox)
    assert client.gather(site=f"{APP}/mail/{start}", find="hushy").passages
    assert b"hushy" not in on_disk(daemon)


def test_what_a_site_marks_private_or_signs_is_not_stored(client, daemon, web):
    def page(word, suffix="", **headers):
        return web.page(Reply(article(f"<p>{word}</p>"), headers=headers), site=APP, suffix=suffix)

    repeated = {"Cache-Control": "no-store", "cache-control": "max-age=60"}
    signed = page("hushsigned", "?Expires=1&Signature=hushtoken")
    urls = [page("hushprivate", **{"Cache-Control": "private"}), page("hushtwice", **repeated)]
    urls += [signed, web.page(Reply(status=302, headers={"Location": signed})), page("published")]
    assert not any(each.error for each in client.gather(urls).pages)
    assert b"published" in on_disk(daemon) and b"hush" not in on_disk(daemon)


@pytest.mark.parametrize("was_read_before", [False, True])
def test_a_crawl_of_a_public_site_with_cookies_is_stored(client, web, browser, was_read_before):
    def page(body):
        return Reply(article(body), headers={"Set-Cookie": "visitor=1; Path=/; Secure; HttpOnly"})

    web.route(f"{APP}/robots.txt", page("None"))
    web.route(f"{APP}/docs/", page("<a href=herons>One</a> <a href=egrets>Two</a>"))
    for bird in ("herons", "egrets"):
        web.route(f"{APP}/docs/{bird}", page(f"<p>The {bird} wade.</p>"))
    if was_read_before:
        client.read(web.page(page("Hello"), site=APP))
    client.gather(site=f"{APP}/docs/")
    if browser == "chromium" and not was_read_before:
        assert len(web.hits(f"{APP}/docs/herons")) == 1
    found = {each.url for each in client.gather(find="wade").passages}
    assert found & {f"{APP}/docs/herons", f"{APP}/docs/egrets"}
    # A read that cannot be stored leaves the crawl's copy alone.
    client.read(f"{APP}/docs/herons", fresh=True)
    assert client.gather(find="herons wade").passages[0].url == f"{APP}/docs/herons"
