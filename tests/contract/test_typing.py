"""`type` leaves a field holding what was asked, or says what it holds instead."""

import pytest

from camoufoxd.browser.page.readback import compare
from tests.contract.test_actions import opened
from tests.support.processes import failure, says

# An editor with a model of its own, which takes line breaks only in a paste.
EDITOR = """<div id=plan contenteditable style="white-space: pre-wrap">Old plan</div><script>
    let lines = [];
    const draw = () => plan.replaceChildren(...lines.map(
        (line) => Object.assign(document.createElement("div"), {textContent: line})));
    plan.oninput = () => { lines = [plan.firstChild?.textContent.trim() ?? ""]; draw() };
    plan.onpaste = (event) => {
        event.preventDefault(); lines = event.clipboardData.getData("text/plain").split("\\n");
        draw() }</script>"""


@pytest.mark.parametrize(
    ("typed", "held", "verdict"),
    [
        ("ab1 2cd", "AB1 2CD", "reformatted"),
        ("555-123-4567", "(555) 123 4567", "reformatted"),
        ("31.12.2030", "31/12/2030", "reformatted"),
        ("1234.5", "$1,234.50", "reformatted"),
        ("007", "7", "reformatted"),
        ("it's", "it\u2019s", "reformatted"),
        ("", "__/__", "reformatted"),
        ("0.25", "025", "lost_text"),
        ("0.25", "0", "lost_text"),
        ("-5", "5", "lost_text"),
        ("1", "10", "lost_text"),
        ("a@b.org", "aborg", "lost_text"),
        ("*bold*", "bold", "lost_text"),
        ("one\ntwo", "one two", "lost_lines"),
        ("new", "old", "unchanged"),
        ("ol", "old", "unchanged"),
        ("", "old", "unchanged"),
    ],
)
def test_reformatting_is_told_from_loss(typed, held, verdict):
    assert compare(typed, held, before="old") == verdict


def test_fields_that_fight_back_get_the_whole_text(client, web):
    body = """<div id=form></div><input id=other>
        <input id=parsed oninput="value = Number(value)">
        <input id=jumpy oninput="other.focus()"><input id=early onkeydown="other.focus()">
        <script>const draw = (toll) => {
            form.innerHTML = `<label>Toll <input value="${toll}"></label>`;
            form.querySelector("input").oninput = (event) => draw(event.target.value);
            form.onkeydown = (event) => { if (event.key == "Enter") say("SENT " + toll) } };
        draw("")</script>"""
    with opened(client, web, body) as page:
        typed = page.type("text=Toll", "0.25")
        assert (typed.acted_on[0].state, typed.notes) == ('[value="0.25"]', [])
        assert "SENT 0.25" in page.press("Enter").changes
        for field in ("#parsed", "#jumpy", "#early"):
            page.type(field, "0.25")
        held = page.evaluate("[parsed, jumpy, early, other].map((field) => field.value)").value
        assert held == ["0.25", "0.25", "0.25", ""]


def test_lost_text_is_an_error_and_reformatting_a_note(client, web):
    body = """<input id=digits oninput="value = value.replace(/\\D/g, '')"><input id=line>
        <input id=upper oninput="value = value.toUpperCase()">
        <input id=pin type=password maxlength=4><input id=last oninput="this.remove()">
        <input id=terminal style="opacity: 0" oninput="out.append(value); value = ''">
        <input id=late oninput="fetch('/notes.txt?_delay=300').then(() => value = 'old')">"""
    with opened(client, web, body) as page:
        error = failure(page.type, "#digits", "12.50")
        assert (error.code, error.result.error_body) == ("action_failed", "The field holds: 1250")
        assert "filtered" in error.message and "1250" not in error.message
        error = failure(page.type, "#pin", "sesame")
        assert "maxlength is 4" in error.message and "sesa" not in repr(error.result)
        assert "joined the lines" in failure(page.type, "#line", "one\ntwo").message
        upper = page.type("#upper", "dover")
        assert says(upper, "reformatted") and 'holds: "DOVER"' in upper.changes
        assert "old" in failure(page.type, "#late", "new").result.error_body
        assert says(page.type("#terminal", "ls"), "could not be checked")
        assert "went away before" in failure(page.type, "#last", "abc").message


def test_several_lines_from_the_command_line(client, daemon, web):
    text = 'Fill the lock; "slowly".\n\n  Open *both* gates & <wait>\n'
    with opened(client, web, f"<textarea id=note>Old</textarea><input id=line>{EDITOR}") as page:
        for target, stdin in (("#note", text), ("#plan", text), ("#line", "Dover\r\n")):
            words = ("act", page.page_id, "type", "--target", target, "--text", "-")
            assert daemon.ctl(*words, stdin=stdin).returncode == 0
        held = page.evaluate("[note.value, lines.join('\\n'), line.value]").value
        assert held == [text, text, "Dover"]


def test_a_field_inside_a_code_editor_is_a_field_of_its_own(client, web):
    body = """<div class=cm-editor><div class=cm-panels><input id=seek aria-label=Find></div>
        <div class=cm-content id=file contenteditable><div class=cm-line>shut()</div></div></div>"""
    with opened(client, web, body) as page:
        (find,) = (each.ref for each in page.opened.controls if each.name == "Find")
        page.type(find, "paddle")
        assert page.evaluate("[seek.value, file.innerText]").value == ["paddle", "shut()"]
        page.type(".cm-editor", "open()\nwait()")
        assert page.evaluate("[seek.value, file.innerText]").value == ["paddle", "open()\nwait()"]
