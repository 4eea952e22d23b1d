"""A password that an agent can use but not see."""

import html as entities
import json
import shutil
from base64 import b64encode

import msgspec
import pytest

from camoufoxd.state.secrets import Secret, Secrets
from camoufoxd.web.masking import is_distinctive, mask, rejoin_split
from tests.support.processes import eventually, failure, on_disk, says
from tests.support.web import FIXTURES, Reply, article, html

VALUE = "Tr0ub4dor & <h_or*se> é%"
ELSEWHERE = "https://www.example.org"


@pytest.fixture
def client(daemon):
    stored = daemon.ctl("secret", "set", "wiki", "--site", "lab.example.com", stdin=f"{VALUE}\r\n")
    assert stored.returncode == 0, stored.stderr
    yield daemon.client
    assert "Tr0ub" not in daemon.ctl("secret", "list").stdout + daemon.log
    assert daemon.ctl("secret", "forget", "wiki").returncode == 0


def shows(*answers):
    return any(word in msgspec.json.encode(answers).decode() for word in ("Tr0ub", "VHIwdWI"))


def test_it_is_typed_and_never_shown(client, web):
    def echo(request):
        said = request.query["p"]
        body = (
            f"<p>Wrong: {entities.escape(said)}</p><pre>{entities.escape(json.dumps(said))}</pre>"
        )
        script = f"<script>console.log({json.dumps(said)})</script>"
        return article(body + script, title=entities.escape(said))

    form = f"""<form action={web.page(echo)}><input name=p id=p style="caret-color: transparent">
        <button type=button onclick="alert(p.value)">Say</button><button>Go</button></form>"""
    with client.open(web.page(html(form)), session="secret") as page:
        page.evaluate("1")
        assert "`evaluate` has run" in failure(page.type, "#p", secret="wiki").message
        page.reload()
        typed = page.type("#p", secret="wiki")
        assert "holds a typed secret" in failure(page.evaluate, "btoa(p.value)").message
        views = [page.view(format=each) for each in ("markdown", "snapshot", "html")]
        # The dots of any other value of that length look the same.
        page.type("#p", "x" * len(VALUE))
        page.press("End")
        other = page.screenshot().png
        page.type("#p", secret="wiki")
        page.press("End")
        assert page.screenshot().png == other
        said, sent = page.click("text=Say"), page.click("text=Go")
        assert "[masked]" in said.changes and "Wrong: [masked]" in sent.text
        assert says(sent, "[masked]")
        assert "shows a secret" in failure(page.screenshot).message
        views += [page.view(format=each) for each in ("snapshot", "html", "log")]
        assert not shows(typed, said, sent, views, page.evaluate("document.title"))
    assert any(each.query == {"p": VALUE} for each in web.requests)
    echoed = Reply(json.dumps({"password": VALUE}), 400, "application/json")
    error = failure(client.read, web.page(echoed, site=ELSEWHERE))
    assert "[masked]" in error.result.error_body and not shows(error.result)


def test_markup_base64_and_placeholders_do_not_hide_it_from_masking(client, web):
    start, end = entities.escape(VALUE[:3]), entities.escape(VALUE[3:])
    split = f"<p>{start}<b>{end}</b></p><div>{start}</div><div><!-- --><a href=/x>{end}</a></div>"
    tokens = [b64encode(f"{user}:{VALUE}".encode()).decode() for user in ("al", "ali", "alic")]
    url = web.page(article(f"{split}<pre>{' '.join(tokens)}</pre>"))
    for format in ("markdown", "html", "snapshot"):
        text = client.read(url, format=format).text
        assert text.count("masked") == 5 and "ub4dor" not in text
        assert not any(token[10:20] in text for token in tokens)
    hinting = web.page(article(f'<input placeholder="{entities.escape(VALUE)}">'))
    assert "shows a secret" in failure(client.screenshot, url=hinting).message


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_word_is_masked_only_on_its_site_and_never_on_disk(daemon, web):
    def page(site):
        return web.page(article("<p>PostgreSQL logs in as postgres.</p>"), site=site)

    def texts():
        own, other = page("https://db.example.com"), page(ELSEWHERE)
        daemon.client.gather([own, other])
        return [daemon.client.read(url).text for url in (own, other)]

    daemon.ctl("reset")
    texts()
    stored = daemon.ctl("secret", "set", "db", "--site", "db.example.com", stdin="postgres\n")
    try:
        assert "Removed 1 stored page" in stored.stdout + stored.stderr
        own, other = texts()
        assert "PostgreSQL logs in as [masked]." in own and "[masked]" not in other
        assert b"db.example.com" not in on_disk(daemon)
    finally:
        daemon.ctl("secret", "forget", "db")
    assert not any("[masked]" in text for text in texts()) and b"masked" not in on_disk(daemon)


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_new_secret_leaves_the_store(daemon, web):
    daemon.ctl("reset")
    bodies = ("<p>Herons wade.</p>", "<p>The key is k3yQ7x9z2w.</p>")
    daemon.client.gather([web.page(article(body), site=ELSEWHERE) for body in bodies])
    assert b"k3yq7x9z2w" in on_disk(daemon).lower()
    daemon.ctl("secret", "set", "key", "--site", "lab.example.com", stdin="k3yQ7x9z2w")
    daemon.ctl("secret", "forget", "key")
    assert b"k3yq7x9z2w" not in on_disk(daemon).lower()
    assert daemon.client.gather(find="herons").passages


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_secret_that_is_set_during_a_crawl_is_masked_from_then_on(daemon, web, threads):
    gate = web.gate()
    start = web.route(f"{ELSEWHERE}/keys/", Reply(article("<a href=next>Next</a>"), gate=gate))
    web.route(f"{start}next", article("<p>The key is k3yQ7x9z2w.</p>"))
    crawl = threads.submit(daemon.client.gather, site=start, find="the key is")
    eventually(lambda: web.hits(start))
    daemon.ctl("secret", "set", "key", "--site", "lab.example.com", stdin="k3yQ7x9z2w")
    gate.set()
    best = crawl.result().passages[0].text
    daemon.ctl("secret", "forget", "key")
    assert "[masked]" in best and b"k3yq7x9z2w" not in on_disk(daemon).lower()


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("postgres", False),
        ("Administrator", False),
        ("Summer2024", False),
        ("12345678", False),
        ("correct horse battery staple", False),
        ("s3cr3t", False),
        ("hunter2-x9", True),
        ("qwhdkzmcnvhdyetsgalpoq", True),
    ],
)
def test_which_values_are_masked_on_every_site(value, expected):
    assert is_distinctive(value) == expected
    assert mask(f"It is **{value[:3]}**{value[3:]}.", (value,)) == ("It is **[masked].", 1)


@pytest.mark.parametrize(
    ("markup", "count"),
    [
        ("<td>Key</td><td><a href=/x>hun</a>ter<sup>2</sup></td>", 1),
        ("<td>hunter</td><td>2</td>", 0),
        ("<p>hunter<sup>2</sup>5</p>", 0),
    ],
)
def test_a_short_value_is_found_across_the_tags_inside_one_word(markup, count):
    rejoined = rejoin_split(markup, ("hunter2",))
    assert mask(rejoined, ("hunter2",))[1] == count and (count or rejoined == markup)


def test_only_the_fields_own_frame_counts(client, browser, web):
    field = html("<input id=p type=password oninput=\"fetch('/typed')\">")
    ours, theirs = web.page(field), web.page(field, site=ELSEWHERE)
    framing = '<h1>Sign in</h1><iframe src="{}" width=500 height=300></iframe>'.format
    with client.open(theirs, session="secret") as page:
        assert "only for lab.example.com" in failure(page.type, "#p", secret="wiki").message
        assert "wiki (lab.example.com)" in failure(page.type, "#p", secret="other").message
        assert "in place of" in failure(page.type, "#p", "text", secret="wiki").message
        page.goto(web.page(html(framing(theirs))))
        assert failure(page.type, "#p", secret="wiki").code == "action_failed"
        assert not web.hits(f"{ELSEWHERE}/typed")
        if browser == "chromium":
            page.goto(web.page(html(framing(ours)), site=ELSEWHERE))
            assert "•" in page.type("#p", secret="wiki").acted_on[0].state


@pytest.mark.parametrize(
    ("site", "url", "expected"),
    [
        ("example.com", "https://login.example.com", True),
        ("wiki.example.com", "https://blog.example.com", False),
        ("wiki.example.com", "https://wiki.example.com.example.org", False),
        ("github.io", "https://someone.github.io", False),
        ("https://example.com", "http://example.com", False),
        ("localhost:3000", "http://localhost:3001", False),
        ("example.com", "null", False),
    ],
)
def test_a_secrets_site(site, url, expected):
    assert Secret("a", site, "b").is_for(url) == expected


def test_the_first_format_is_read_and_damage_costs_one_secret(tmp_path):
    shutil.copytree(FIXTURES / "state" / "secrets", tmp_path / "secrets")
    (tmp_path / "secrets" / "other.json").write_text('{"version": 1, "na')
    secrets = Secrets(tmp_path)
    assert secrets.get("wiki").value == VALUE
    assert "other.damaged" in failure(secrets.get, "other").message
