"""Acting leaves no trace in a page, shares no clipboard, and never invites a blind repeat."""

import pytest

from tests.contract.test_actions import opened
from tests.support.processes import eventually, failure, kill_tree, says
from tests.support.web import Reply, html

OBSERVER = """<script>var changed = []; onload = () => new MutationObserver(
    (records) => changed.push(...records.map((each) => each.attributeName ?? each.type)),
    ).observe(document, {subtree: true, attributes: true, childList: true})</script>"""


def test_acting_changes_nothing_in_the_dom(client, daemon, web, tmp_path):
    (tmp_path / "a.txt").write_text("tide")
    body = """<input id=text><input id=key type=password><select><option>A<option>B</select>
        <button id=ask onclick="confirm('Sure?')">Ask</button><button id=attach
        onclick="Object.assign(document.createElement('input'), {type: 'file'}).click()">File
        </button><button id=tell onclick="alert('CHANGED [' + changed + ']')">Tell</button>"""
    steps = [
        {"action": "type", "target": "#text", "text": "two\twords"},
        {"action": "type", "target": "#key", "secret": "key"},
        {"action": "select", "target": "select", "text": "B"},
        {"action": "hover", "target": "#ask"},
        {"action": "click", "target": "#ask", "dialog": "accept"},
        {"action": "upload", "target": "#attach", "files": [str(tmp_path / "a.txt")]},
        {"action": "click", "target": "#tell"},
    ]
    daemon.ctl("secret", "set", "key", "--site", "lab.example.com", stdin="open sesame 42")
    try:
        with opened(client, web, body + OBSERVER) as page:
            assert "CHANGED []" in page.act(steps=steps).changes
    finally:
        daemon.ctl("secret", "forget", "key")


def test_a_click_lands_on_its_element_or_on_none(client, web):
    """A host's own child and its shadow root's child stand at the same place."""
    body = """<div id=host><button id=light onclick="say('LIGHT')">One</button></div>
        <div id=rows><button onclick="say('WRONG')" hidden>Delete</button></div><script>
        host.attachShadow({mode: "open"}).innerHTML =
          `<button id=dark onclick="say('DARK')">Two</button><slot></slot>`;
        const row = Object.assign(rows.firstChild.cloneNode(true), {id: "row", hidden: false});
        const other = Object.assign(rows.firstChild, {hidden: false});
        row.onclick = () => say("RIGHT");
        row.addEventListener("mouseenter", () => rows.prepend(other), {once: true});
        rows.replaceChildren(row)</script>"""
    with opened(client, web, body) as page:
        for target, word in (("#light", "LIGHT"), ("#dark", "DARK"), ("#row", "RIGHT")):
            assert word in page.click(target).changes


def test_each_session_has_a_clipboard_of_its_own(client, web):
    url = web.page(
        html("""<input id=source value=BY-KEY><textarea id=pad></textarea>
        <button id=api onclick="navigator.clipboard.writeText('BY-API')">Copy</button>
        <button id=old onclick="document.oncopy = (event) => { event.preventDefault();
          event.clipboardData.setData('text/plain', 'BY-COMMAND') };
          document.execCommand('copy')">Copy too</button>
        <button id=read onclick="navigator.clipboard.readText().then(
          (text) => pad.value = text, () => {})">Read</button>""")
    )

    def pasted(page, *keys):
        steps = [{"action": "press", "target": "#pad", "key": key} for key in keys]
        script = {"action": "evaluate", "text": "const {value} = pad; pad.value = ''; value"}
        return page.act(steps=[*steps, script])

    with client.open(url, session="one") as one, client.open(url, session="two") as two:
        one.act(
            steps=[{"action": "press", "target": "#source", "key": f"Control+{k}"} for k in "ax"]
        )
        nothing = pasted(two, "Control+v", "Shift+Insert", "Meta+v", "Control+Shift+V")
        assert (nothing.value, says(nothing, "Nothing was pasted")) == ("", True)
        assert pasted(one, "Control+v", "Shift+Insert").value == "BY-KEYBY-KEY"
        two.click("#api")
        one.click("#old")
        assert pasted(two, "Control+v").value == "BY-API"
        with client.open(url, session="one") as same_session:
            assert pasted(same_session, "Control+v").value == "BY-COMMAND"
        two.click("#read")
        assert two.evaluate("pad.value").value == "BY-API"


@pytest.mark.parametrize("victim", ["browser", "gateway", "daemon"])
def test_a_crash_says_which_step_was_sent(own_daemon, request, web, threads, victim):
    gateway = request.getfixturevalue("own_gateway")() if victim == "gateway" else None
    daemon = own_daemon({"gatewayUrl": gateway.url} if gateway else None).start()
    order = web.page(Reply(gate=web.gate()))
    page = opened(daemon.client, web, f"<input><button onclick=\"fetch('{order}')\">Order</button>")
    steps = [
        {"action": "type", "target": "input", "text": "2"},
        {"action": "click", "target": "button"},
        {"action": "wait_for", "target": "#never"},
    ]
    call = threads.submit(failure, page.act, steps=steps)
    eventually(lambda: web.hits(order))
    if gateway:
        gateway.stop()
    elif victim == "daemon":
        kill_tree(daemon.process.pid)
    else:
        for child in daemon.process.children():
            if "chrom" in child.name() or "headless" in child.name():
                kill_tree(child.pid)
    message = call.result().message
    assert "Step 2 of 3 (click) was sent and may have taken effect" in message
    assert "Check what happened" in message and "Try again" not in message
    if victim != "daemon":
        assert "No action was sent" in failure(page.click, "button").message


def test_a_typed_secret_is_checked_and_stays_out_of_sight(client, daemon, web):
    body = """<input id=key type=password><input id=plain><input id=cut oninput="value = 'open s'">
        <button id=show onclick="key.type = 'text'; key.before(document.createElement('hr'))">
        Show</button><a href=/static>Leave</a>"""
    daemon.ctl("secret", "set", "key", "--site", "lab.example.com", stdin="open sesame 42")
    try:
        with opened(client, web, body) as page:
            error = failure(page.type, "#cut", secret="key")
            assert "does not hold" in error.message and "open s" not in repr(error.result)
            page.type("#key", secret="key")
            page.type("#plain", secret="key")
            page.click("#show")
            assert page.view(format="snapshot").text.count("•" * 14) == 2
            assert page.screenshot().png
            page.click("text=Leave")
            page.back()
            assert page.evaluate("key.value.length + plain.value.length").value == 0
    finally:
        daemon.ctl("secret", "forget", "key")
