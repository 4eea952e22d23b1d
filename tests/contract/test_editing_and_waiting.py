"""Changing one passage, repeating, and waiting for more than an element."""

import pytest

from camoufox_client.prose import describe
from tests.contract.test_actions import opened
from tests.support.processes import failure, says
from tests.support.web import slow_echo


def test_replace_and_insert_keep_the_rest(client, web):
    body = """<div id=rich contenteditable><p>🙂 The <b>old</b> gate, <a href=/a>the
        lock</a>.</p><p>It’s shut. The end</p></div><textarea id=plain>🙂 one\ntwo one</textarea>
        <input type=email id=mail value=ann@old.example><input id=short maxlength=4 value=abc>
        <input type=password id=hush value=abc>"""
    with opened(client, web, body) as page:
        page.replace("#rich", "The old gate", "The new gate")
        page.insert("est")
        page.replace("#rich", "the lock", "a weir")
        page.replace("#rich", "It's shut. ", "")
        markup = " ".join(page.evaluate("rich.innerHTML").value.replace("&nbsp;", " ").split())
        assert markup == '<p>🙂 The <b>newest</b> gate, <a href="/a">a weir</a>.</p><p>The end</p>'
        assert "2 times" in failure(page.replace, "#plain", "one", "1").message
        assert "does not occur" in failure(page.replace, "#plain", "six", "6").message
        assert failure(page.act, "type", target="#plain", find="two", text="").code == "unsupported"
        page.replace("#plain", "two", "2\n3")
        page.replace("#mail", "old", "new")
        page.insert("!", target="#plain")
        values = page.evaluate("[plain.value, mail.value]").value
        assert values == ["🙂 one\n2\n3 one!", "ann@new.example"]
        assert "does not hold" in failure(page.replace, "#short", "abc", "abcdef").message
        assert "hides its text" in failure(page.replace, "#hush", "a", "b").message


def test_modifiers_hover_repeats_and_a_late_slider(client, web):
    body = """<style>u { display: none } @media (hover: hover) { p:hover u { display: inline } }
        </style><p>Moorings <u>Renew</u></p>
        <button onclick="say(`KEYS ${[event.ctrlKey, event.shiftKey, event.altKey]}`)">Row</button>
        <button onclick="say(`COUNT ${++count}`); disabled = count > 3">More</button>
        <div role=slider tabindex=0 aria-valuenow=4
        onkeydown="setTimeout(() => ariaValueNow++, 150)">|</div><script>var count = 0</script>"""
    with opened(client, web, body) as page:
        assert "Renew" in describe(page.hover("text=Moorings"))
        assert "true,true,false" in describe(page.act("click", target="text=Row", key="ctrl+Shift"))
        assert "COUNT 3" in describe(page.act("click", target="text=More", repeat=3))
        error = failure(page.act, "click", target="text=More", repeat=3, timeout_ms=100)
        assert "done 1 of 3 times" in error.message
        assert 'value="7"' in page.type("[role=slider]", "7").acted_on[0].state


def test_a_streamed_reply_is_said_to_be_unfinished_and_can_be_awaited(client, daemon, web):
    daemon.configure(read={"waitForSettleMs": 900})
    body = """<button onclick="timer = setInterval(() => out.append('word '), 200)">Ask</button>
        <button onclick="clearInterval(timer); setTimeout(() => remove(), 900)">Stop</button>"""
    with opened(client, web, body.replace("remove()", "this.remove()")) as page:
        asked = page.click("text=Ask")
        assert says(asked, "still changing") and not asked.settled
        assert (
            "still changing" in failure(page.act, "wait_for", text="quiet", timeout_ms=1200).message
        )
        gone = {"action": "wait_for", "target": "text=Stop", "text": "gone"}
        assert "still there" in failure(page.act, steps=[gone], timeout_ms=100).message
        page.act(steps=[{"action": "click", "target": "text=Stop"}, gone])
        assert "Stop" not in page.view().text
        assert page.act("wait_for", text="quiet").settled


@pytest.mark.parametrize("browser", ["chromium"])
def test_what_a_click_began_is_waited_for(client, web):
    body = """<button onclick="setTimeout(() => say(`TIMER ${++count}`), 500)">Timer</button>
        <button onclick="animate({opacity: 0}, 400).onfinish = () => say('FADED')">Fade</button>
        <button onclick="worker.postMessage(1)">Work</button><script>var count = 0;
        var worker = new Worker("data:,onmessage = () => setTimeout(postMessage, 120, 1)");
        worker.onmessage = () => say("WORKED")</script>"""
    with opened(client, web, body) as page:
        for count in (1, 2, 3):
            assert f"TIMER {count}" in describe(page.click("text=Timer"))
        assert "FADED" in describe(page.click("text=Fade"))
        assert "WORKED" in describe(page.click("text=Work"))


def test_the_reply_on_a_websocket_is_waited_for(client, web):
    body = f"""<button onclick="socket.send('1.1'); say('Sending')">Ask</button>
        <button onclick="socket.send('hello')">Greet</button><script>
        var socket = new WebSocket("{web.page(slow_echo, site="wss://lab.example.com")}");
        socket.onopen = () => say("Connected");
        socket.onmessage = (event) => say(`REPLY ${{event.data}}`)</script>"""
    with opened(client, web, body) as page:
        page.act("wait_for", target="text=Connected")
        asked = page.click("text=Ask")
        assert "REPLY 1.1" in asked.changes and asked.settled
        assert says(page.click("text=Greet"), "still unanswered")


def test_scroll_goes_on_until_a_row_appears(client, web):
    body = """<div id=list style="height: 400px; overflow: auto" onscroll="draw()">
        <div style="height: 2400px; box-sizing: border-box" id=rows></div></div><script>
        const draw = () => {
          const first = Math.floor(list.scrollTop / 40);
          rows.style.paddingTop = `${first * 40}px`;
          rows.innerHTML = Array.from({length: 10}, (_, n) =>
            `<div style="height: 40px">Boat ${first + n}.</div>`).join("");
        }; draw()</script>"""
    with opened(client, web, body) as page:
        assert "Boat 47." in describe(page.act("scroll", to="text=Boat 47."))
        assert "Boat 25." in describe(
            page.act("scroll", target="#list", text="up", to="text=Boat 25.")
        )
        assert "reached the end" in failure(page.act, "scroll", to="text=Boat 99.").message


@pytest.mark.parametrize("browser", ["chromium"])
def test_a_clock_that_clears_its_own_timer_is_not_loading(client, web):
    body = """<script>var timer; const tick = () => {
        clearTimeout(timer); timer = setTimeout(tick, 1000) }; tick()</script>"""
    with opened(client, web, body) as page:
        assert page.opened.settled
