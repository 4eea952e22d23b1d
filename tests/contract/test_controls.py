"""Which elements get a ref, and what they are called, on both browsers."""

import pytest

from tests.contract.test_actions import opened
from tests.support.processes import ON_GECKO
from tests.support.web import article


def listed(page):
    return [(each.role, each.name, each.state) for each in page.opened.controls]


def test_drawn_parts_are_listed_and_their_wrappers_are_not(client, web):
    body = """<div role=dialog onmousedown=";">Sure?<button title=Close onclick="say('SHUT')"
          style="width:20px; height:20px; text-indent:-9999px">Close</button></div>
        <div onclick=";"><input aria-label=Age><fieldset><legend>Age</legend></fieldset></div>
        <ul><li role=tab><a href=#a role=presentation>Tides</a></ul>
        <div onclick=";"><span style=cursor:pointer>Folder</span></div>
        <span class="grip slider-handle" onmousedown=";" style="padding:5px"></span>
        <svg width=120 height=60><rect x=10 y=20 width=20 height=10 fill=red onclick=";"/></svg>
        <span id=bound>Bound</span><input aria-label=Trap value=SECRET style=opacity:0>
        <script>bound.jQuery1 = {events: {click: []}}; bound.addEventListener("click", () => {})
        </script>"""
    with opened(client, web, body) as page:
        assert listed(page) == [
            ("button", "Close", ""),
            ("textbox", "Age", ""),
            ("tab", "Tides", ""),
            ("button", "Folder", ""),
            ("button", "slider-handle", ""),
            ("canvas", "", "[size=120x60]"),
            ("button", "red #ff0000 rectangle", "[size=20x10] [at=20,25]"),
            ("button", "Bound", ""),
            ("textbox", "Trap", ""),
        ]
        assert "SHUT" in page.click(page.opened.controls[0].ref).changes


def test_rows_tell_their_controls_apart_and_their_order_is_a_change(client, web):
    body = """<ul><li>Heron <button>Up</button><li>Swan <button onclick="say('MOVED');
        closest('ul').prepend(parentNode)">Up</button><li>Tern <button>Up</button></ul>
        <p>Date</p><div><input name=day><input name=month></div>"""
    with opened(client, web, body) as page:
        assert listed(page)[1] == ("button", "Up", '[in "Swan"]')
        assert [name for _, name, _ in listed(page)[3:]] == ["Date", "month"]
        changes = page.click(page.opened.controls[1].ref).changes
        assert changes.index("Swan") < changes.index("Heron") < changes.index("MOVED")
        assert "Tern" not in changes


def test_an_editors_lines_come_in_order_and_unnumbered(client, web):
    body = """<div class=monaco-editor><div class=margin-view-overlays><div>41</div></div>
        <div class=view-lines style="position:relative; height:40px">
        <div class=view-line style="position:absolute; top:20px">second</div>
        <div class=view-line style="position:absolute; top:0">first</div></div></div>"""
    with opened(client, web, body) as page:
        assert "first\nsecond" in page.opened.text and "41" not in page.opened.text


def test_a_ref_is_never_given_twice(client, web):
    """An address that keeps changing makes the daemon throw captures away."""
    body = """<button>First</button><script>let n = 0; setInterval(() => {
        history.replaceState(0, "", "?" + ++n);
        const late = Object.assign(document.createElement("button"), {textContent: "Late " + n});
        if (n <= 40) document.body.prepend(late) }, MS)</script>"""
    # On a busy machine, Firefox falls behind 100 changes a second, and stops answering.
    with opened(client, web, body.replace("MS", "100" if ON_GECKO else "10")) as page:
        page.act("wait_for", target="text=Late 40")
        refs = [each.ref for each in page.view().controls]
        assert len(set(refs)) == len(refs) == 41


@pytest.mark.parametrize("browser", ["chromium"])
@pytest.mark.parametrize("site", ["https://www.example.com", "https://other.example.org"])
def test_a_listener_in_a_frame_of_another_origin(client, web, site):
    inner = """<span id=a>Moor</span><script>a.addEventListener("click", () => a.append("ed"))"""
    url = web.page(article(f"{inner}</script>"), site=site)
    with opened(client, web, f"<iframe src={url} width=600 height=400></iframe>") as page:
        (control,) = page.opened.controls
        assert "Moored" in page.click(control.ref).changes


def test_text_means_the_drawn_option_and_not_the_select_behind_it(client, web):
    body = """<select aria-hidden=true style=width:1px><option>Fiji<option>Peru</select>
        <ul><li role=option onclick="say('DRAWN')">Peru</ul>"""
    with opened(client, web, body) as page:
        assert "DRAWN" in page.act("click", target="text=Peru").changes


def test_a_field_that_the_browser_refuses_says_why(client, web):
    body = """<form><input aria-label=Berth id=berth><button>Send</button></form>
        <script>berth.setCustomValidity("Choose a berth")</script>"""
    with opened(client, web, body) as page:
        assert listed(page)[0] == ("textbox", "Berth", "")
        assert '[invalid="Choose a berth"]' in page.act("click", target="text=Send").changes


def test_a_closed_dialog_with_no_role_is_news_when_it_opens(client, web):
    body = """<button data-bs-target=#box onclick="box.hidden = false">Edit</button>
        <div id=box hidden style="position:fixed; bottom:0">Saved for good</div>"""
    with opened(client, web, body) as page:
        assert "Saved" not in page.opened.text
        assert "Saved for good" in page.act("click", target="text=Edit").changes
