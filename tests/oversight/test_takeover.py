"""A person takes a page over, and an agent asks for that."""

import signal
from io import BytesIO

import pytest
from PIL import Image

from camoufox_client import CamoufoxError
from tests.support.person import Person
from tests.support.processes import eventually, failure, says
from tests.support.web import FIXTURES, LAB, Reply, article, html

local_only = pytest.mark.parametrize("browser", ["chromium"])
# Each child fills a quarter of the window's height, so that a click can be aimed without looking.
ROWS = """<style>body { margin: 0; overflow: hidden }
    body > * { display: block; width: 100%; height: 25vh }</style>"""


def ask(page, reason="Please sign in", **options):
    return page.ask_person(reason, **options)


def still_waiting(page, reason="Please sign in"):
    error = failure(ask, page, reason, timeout_ms=1)
    assert error.code == "pending"
    return error.message


def test_what_the_person_types_reaches_the_site_and_no_agent(daemon, client, web):
    api = web.page("thanks")
    body = f"""<input id=user aria-label=User><input id=pin aria-label=PIN>
        <input id=word type=password aria-label=Password>
        <p id=out style='position: fixed; bottom: 0; height: 10vh; margin: 0; transition: 1s'>Hi</p>
        <script>onkeydown = async (event) => {{
          if (event.key != 'Enter') return;
          console.log(word.value.split('').join('.'));
          await fetch('{api}', {{ method: 'POST', body: [user.value, pin.value, word.value] }});
          history.replaceState(null, '', '/pin/' + pin.value);
          out.textContent = 'Welcome, ' + user.value; location.hash = user.value;
        }}</script>"""
    with client.open(web.page(html(body, head=ROWS))) as page:
        assert "camoufoxctl watch" in still_waiting(page)
        with Person(daemon, page.page_id).holding() as person:
            for call in (page.view, page.screenshot, page.reload):
                assert failure(call).code == "busy"
            assert "has the page" in still_waiting(page)
            person.click(0.5, 0.1)
            person.send("text", text="zoëlla")
            person.press("ArrowLeft", "Backspace", "Tab")
            person.send("text", text="47")
            person.press("Tab")
            person.send("paste", text="tr0ub4dor&3")
            person.press("Enter")
            assert eventually(lambda: web.hits(api))[0].body.decode() == "zoëla,47,tr0ub4dor&3"
            eventually(lambda: "#" in person.look().url)
            person.answer()
        answer = ask(page)
        assert says(answer, "handed the page back") and "Welcome, [masked]" in answer.text
        views = [page.view(format=each) for each in ("snapshot", "html", "log")]
        views.append(page.view(format="requests", find="page"))
        shown = [f"{each.url} {each.text}" for each in (answer, *views)]
        assert not [each for each in shown if '"47"' in each or ",47," in each]
        shown += [daemon.ctl("activity").stdout, daemon.ctl("status").stdout, daemon.log]
        assert "/pin/47" not in daemon.ctl("activity").stdout
        for typed in ("zoëla", "zo%C3%ABla", "tr0ub4dor", "t.r.0"):
            assert not [each for each in shown if typed in each]
        assert "refused" in failure(page.evaluate, "pin.value").message
        shot = page.screenshot()
        picture = Image.open(BytesIO(shot.png))
        greeting = picture.crop((0, picture.height * 0.9, picture.width / 2, picture.height))
        assert says(shot, "left blank") and len(greeting.getcolors()) == 1
        assert "Welcome, [masked]" in page.view(fresh=True).text


@local_only
def test_a_form_that_puts_what_was_typed_into_the_address(daemon, client, web):
    done = web.page(
        html("<p data-login=acme>Hello</p><p><b>ac</b>me</p>"), site="https://acme.example.org"
    )
    fields = "".join(f"<input name={name}>" for name in ("team", "pin", "user", "word"))
    form = f"<form action={done}>{fields}<button>Sign in as admin</button></form>"
    with client.open(web.page(Reply(form, type="text/html; charset=windows-1252"))) as page:
        with Person(daemon, page.page_id).holding() as person:
            for text in ("acme", "47", "jörg", "admin"):
                person.press("Tab")
                person.send("paste", text=text)
            assert "at most" in failure(person.send, "paste", text="x" * 5001).message
            person.press("Enter")
            assert eventually(lambda: web.hits(done))[0].url.endswith("47&user=j%F6rg&word=admin")
        for each in ("snapshot", "requests"):
            query = page.view(format=each).url.partition("?")[2]
            assert query == "team=[masked]&[masked]&user=[masked]&[masked]"
        # No one element holds the whole name.
        assert "secret" in failure(page.screenshot).message
        page.back()
        assert page.evaluate("document.forms[0].pin.value").value == ""
        page.goto(web.route(f"{LAB}/pin/47", article()))
    assert "/pin/47" not in daemon.ctl("activity").stdout


@local_only
def test_popups_dialogs_and_other_sites_frames(daemon, client, web):
    popup = web.page(
        html(
            "<button onclick='opener.postMessage(prompt(`Code?`), `*`); self.close()'>", head=ROWS
        ),
        site="https://id.example.org",
    )
    framed = web.page(
        html("<input aria-label=Card autofocus>", head=ROWS.replace("25", "99")),
        site="https://pay.example.org",
    )
    body = f"""<button onclick="window.open('{popup}', '', 'width=400,height=400')">Go</button>
        <iframe src={framed}></iframe><div contenteditable>Note</div><p id=out></p>
        <script>onmessage = (e) => out.textContent = `Got ${{e.data.length}} digits`</script>"""
    url = web.page(html(body, head=ROWS))
    with client.open(url) as page:
        with Person(daemon, page.page_id).holding() as person:
            person.click(0.5, 0.1)
            eventually(lambda: (seen := person.look()).url == popup and seen.image)
            eventually(lambda: person.click(0.5, 0.1) or person.look().dialog)
            assert person.look().dialog.message == "Code?"
            person.send("dialog", accept=True, text="90210")
            eventually(lambda: (seen := person.look()).url == url and seen.image)
            person.click(0.5, 0.35)
            person.send("text", text="42")
            person.click(0.5, 0.6)
            person.send("text", text="okapi")
        # The person hung up, and the agent goes on.
        answer = page.view()
        assert says(answer, "took this page over")
        assert "Got 5 digits" in answer.text and "••" in answer.text and "42" not in answer.text
        assert "[masked]" in answer.text and "okapi" not in answer.text


@local_only
def test_agents_at_one_wall_share_a_request(daemon, client, chromium_folder, tmp_path, request):
    # That folder leads the daemon's PATH.
    program = chromium_folder / "notify-send"
    request.addfinalizer(program.unlink)
    program.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >> {tmp_path}/shown\n')
    program.chmod(0o755)
    pages = []
    for session in ("work", "work", "home"):
        pages.append(client.open(f"{LAB}/static", session=session))
        assert "desktop notification" in still_waiting(pages[-1], "<b>Code</b>\n\x1b \\074 $(id)")
    first, second, other = pages
    assert (tmp_path / "shown").read_text().count("&lt;b&gt;Code&lt;/b&gt; \\\\074 $(id)") == 2
    assert '"<b>Code</b> \\074 $(id)"' in daemon.ctl("status").stdout

    # A page that is only watched expires, and those that wait for the person do not.
    watched = Person(daemon, client.open(f"{LAB}/static").page_id)
    daemon.configure(pages={"idleMs": 400})

    def has_expired():
        # This makes it sweep at once.
        daemon.process.send_signal(signal.SIGHUP)
        try:
            watched.look()
        except CamoufoxError as error:
            return error.code == "tab_not_found"

    eventually(has_expired)
    daemon.configure()
    with Person(daemon, first.page_id).holding():
        pass
    assert says(ask(first), "closed before") and says(ask(second), "another page")
    still_waiting(other)
    Person(daemon, other.page_id).answer("declined")
    assert "declined" in failure(ask, other).message
    assert failure(ask, other, " ").code == "unsupported"
    for page in pages:
        page.close()


@local_only
def test_the_advice_at_a_bot_check_can_be_followed(daemon, client, web):
    button = html("<button onclick='document.cookie = `ok=1`'>I am a person</button>", head=ROWS)
    # Only the first answer is known for a bot check, or `open` would wait for it to pass.
    walls = [(FIXTURES / "content" / "challenge.html").read_text()]

    def reply(request):
        if "ok=1" in request.headers.get("Cookie", ""):
            return article()
        return Reply(walls.pop() if walls else button, 429, headers={"Retry-After": "600"})

    url = web.page(reply, site="https://walled.example.org")
    refusal = failure(client.read, url, session="wall", render=False)
    assert refusal.code == "challenge" and "ask_person" in refusal.message
    with client.open(url, session="wall") as page:
        still_waiting(page)
        with Person(daemon, page.page_id).holding() as person:
            person.click(0.5, 0.1)
            person.answer()
        ask(page)
    assert "Gauge A" in client.read(url, session="wall", render=False).text
