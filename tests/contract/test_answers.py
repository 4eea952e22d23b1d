"""What `open`, `act` and `view` print, and how refs and targets find their rows."""

import re

import pytest

from camoufox_client.prose import describe
from tests.contract.test_actions import failure, opened
from tests.support.web import html

ROWS = """<div id=list></div><script>let rows = [["Ann", 1], ["Bob", 1], ["Cy", 1], ["Di", 1]];
    const row = ([name, count]) => `<div class=card><b>${name}</b> <i>${count}</i>
      <button>More</button> <button>Delete</button></div>`;
    list.onclick = ({target}) => {
      const at = [...list.children].indexOf(target.parentNode);
      say(`${target.textContent} ${rows[at][0]}`);
      if (target.textContent == "More") rows[at][1]++; else rows.splice(at, 1);
      draw() };
    const redraw = () => list.innerHTML = rows.map(row).join("");
    const recycle = () => [...list.children].forEach((card, at) => {
      if (!rows[at]) return card.remove();
      [card.children[0].textContent, card.children[1].textContent] = rows[at] });
    redraw(); const draw = """


def refs(answer, name):
    return [each.ref for each in answer.controls if each.name == name]


def clicks(*targets):
    return [{"action": "click", "target": each} for each in targets]


@pytest.mark.parametrize("way", ["redraw", "recycle"])
def test_a_ref_stays_with_its_row(client, web, way):
    with opened(client, web, f"{ROWS}{way}</script>") as page:
        ann, bob, cy, di = refs(page.opened, "Delete")
        more = refs(page.opened, "More")[3]
        answer = page.act(steps=clicks(more, more, ann, cy))
        assert f"**Di** *3* [More][{more}] [Delete][{di}]" in answer.changes
        assert "Bob" not in answer.changes
        stale = failure(page.click, ann)
        assert [each.ref for each in stale.result.controls] == [bob, di]
        broken = failure(lambda: page.act(steps=clicks(bob, bob)))
        assert "Delete Bob" in describe(broken.result)
        page.evaluate("rows = [['Ed', 3]]; draw()")
        assert "stale" in failure(page.click, di).message


def test_a_target_names_a_row_a_place_or_a_label(client, web):
    body = """<table><tr><td>Hull<td><button onclick="say('HULL')">Edit</button><tr><td>Dover<td>
        <tr><td>Leith<td><button onclick="say('LEITH')">Edit</button></table>
        <div class=card><p>Tern</p><div><button onclick="say('TERN')">Sell</button></div></div>
        <div class=card><p>Swan</p></div>
        <button><i>✎</i> <b>Design</b></button><button onclick="say('EXACT')">Design</button>
        <button onclick="say('QUOTED')">Up >> Down</button>
        <h2>Port</h2><span id=port>Port *</span><input aria-labelledby=port>"""
    with opened(client, web, body) as page:
        assert "LEITH" in page.click("text=Leith >> text=Edit").changes
        assert "HULL" in page.click("text=Edit >> nth=0").changes
        assert "LEITH" in page.click("tr >> nth=-1 >> button").changes
        assert "TERN" in page.click("text=Tern >> text=Sell").changes
        for lacking in ("text=Dover >> text=Edit", "text=Swan >> text=Sell", "tr >> nth=3"):
            assert "Nothing matches" in failure(page.click, lacking).message
        assert "EXACT" in page.click("text=Design").changes
        assert "QUOTED" in page.click('text="Up >> Down"').changes
        assert page.type("text=Port", "Rye").acted_on[0].state == '[value="Rye"]'


def test_what_is_offered_and_in_which_state(client, web):
    body = """<div class="switch is-on" style=cursor:pointer>Lamp</div>
        <ul><li class=unread>Toll due<li aria-selected=true>Lock shut</ul>
        <div role=tabpanel hidden><input aria-label=Unseen></div>
        <details><summary>Rare</summary><input aria-label=Folded></details>
        <iframe title=Report srcdoc="<body contenteditable><p>A leak"></iframe>
        <iframe height=20 width=60 srcdoc="<input aria-label=CVC>"></iframe>"""
    with opened(client, web, body) as page:
        found = [(each.name, each.state) for each in page.opened.controls]
        assert found == [
            ("Lamp", "[on]"),
            ("Rare", ""),
            ("Report", '[value="A leak"]'),
            ("CVC", ""),
        ]
        assert "- [unread] Toll due\n- [selected] Lock shut" in page.opened.text
        page.type(refs(page.opened, "Report")[0], "Mended")
        assert page.view().text.count("Mended") == 1


def test_a_change_keeps_its_label_and_a_card_its_lines(client, web):
    body = """<div id=cards><div class=card><p>Tern</p><p>Moored</p></div></div>
        <p>Boats</p><p id=count>1</p><button onclick="count.textContent = 2; cards.innerHTML +=
        '<div class=card><p>Swan</p><p>Moored</p></div>'">Add</button>"""
    with opened(client, web, body) as page:
        assert re.search(r"Swan\W+Moored\nBoats\n2", page.click("text=Add").changes)


def test_a_modal_hides_the_page_until_it_closes(client, web):
    body = """<p>Tide table</p><button onclick="box.hidden = false">Ask</button>
        <div id=box style="position:fixed; inset:0; background:#fff">Sure?
        <button onclick="box.hidden = true">Yes</button></div>"""
    with opened(client, web, body) as page:
        assert re.fullmatch(r"Sure\? \[Yes\]\[e\d+\]", page.opened.text)
        assert "Tide table" in page.click("text=Yes").text
        assert page.click("text=Ask").changes == page.view().text == page.opened.text
        assert page.click("text=Yes").changes == ""


def test_refs_outlast_a_form_that_loads_its_page_again(client, web):
    body = """<ul id=list></ul><script>for (const name of ["Ann", "Bob", "Cy", "Di"])
        if (!sessionStorage[name]) list.innerHTML += `<li>${name} <button onclick=
        "sessionStorage.${name} = 1; location.reload()">Delete</button>`</script>"""
    with opened(client, web, body) as page:
        ann, _, cy, _ = refs(page.opened, "Delete")
        assert page.click(ann).changes == "Gone: - Ann [Delete]"
        assert "stale" in failure(page.click, ann).message
        assert page.click(cy).changes == "Gone: - Cy [Delete]"


def test_a_ref_does_not_pass_to_the_next_record_of_a_queue(client, web):
    body = """<p>Rules of the harbour, which are the same for every boat.</p><p id=boat></p>
        <p><button>Edit</button><p><button onclick="sessionStorage.n = 1; location.reload()">Sink
        </button><script>boat.textContent = sessionStorage.n ? "Swan" : "Tern"</script>"""
    with opened(client, web, body) as page:
        (sink,) = refs(page.opened, "Sink")
        page.click(sink)
        assert "stale" in failure(page.click, sink).message


def test_answers_are_bounded_and_find_gives_refs(client, web):
    rows = "".join(f"<li>Lock {n} <button>Report fault {n}</button>" for n in range(200))
    form = "<input aria-label=Name value=Old><button onclick=parentNode.remove()>Send</button>"
    url = web.page(html(f"<div>{form}</div><ul>{rows}</ul>"))
    with client.open(url, max_chars=1000) as page:
        assert 700 < len(describe(page.opened)) <= 1000
        found = page.view(find="fault 177")
        assert found.text == f"- Lock 177 [Report fault 177][{found.controls[0].ref}]"
        steps = [{"action": "type", "target": "text=Name", "text": "New"}, *clicks("text=Send")]
        assert page.act(steps=steps).acted_on[0].state == '[value="New"]'
        steps = [{"action": "hover", "target": f"li >> nth={n} >> button"} for n in range(12)]
        assert len(describe(page.act(steps=steps, max_chars=600))) <= 600
