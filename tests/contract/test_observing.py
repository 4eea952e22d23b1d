"""Looking at a page changes nothing in it, and ids are followed within their own root."""

import json
import re

from tests.support.processes import eventually
from tests.support.web import Reply, article

COMPONENT = """<script>customElements.define("x-field", class extends HTMLElement {
    connectedCallback() { this.attachShadow({mode: "open"}).innerHTML = this.dataset.inner }
    })</script>"""
LABELLED = "<label for=i><slot></slot></label><div><input id=i></div>"
# It records from the start, in every root, and notes what else a page could find of us.
OBSERVER = """<script>onload = () => {
    const roots = [document, frames[0].document, document.querySelector("x-field").shadowRoot];
    const seen = [];
    const note = (record) => seen.push(`${record.target.nodeName} ${record.attributeName}`);
    const observer = new MutationObserver((records) => records.forEach(note));
    const all = {subtree: true, attributes: true, childList: true, characterData: true};
    roots.forEach((root) => observer.observe(root, all));
    const keys = () => roots.flatMap((root) => [root, ...root.querySelectorAll("*")])
        .flatMap((node) => Reflect.ownKeys(node).map(String)).concat(Object.keys(window));
    const markup = () => roots.map((root) => (root.body ?? root).innerHTML).join();
    const before = markup();
    onscroll = () => seen.push("scroll");
    window.report = () => [...seen, ...keys().filter((key) => /cfx/i.test(key))]
        .concat(markup() === before ? [] : markup());
    }</script>"""


def field(label, inner=LABELLED):
    return f'<x-field data-inner="{inner}">{label}</x-field>'


def test_looking_at_a_page_changes_nothing_in_it(client, web, browser):
    # The page reports when a picture fails, since an action would be more than looking.
    done, reports = web.gate(), []
    signal = web.page(Reply(status=404, gate=done))
    inbox = web.page(lambda request: reports.append(json.loads(request.body)) or "")
    body = f"""<div contenteditable style="color:navy"><h2>Plan</h2><a href=/locks>Locks</a>
        </div><button>Save</button>
        {field("Boat")}<iframe srcdoc="<button>Inner</button>"></iframe>
        <div role=feed style="margin-top: 200vh">More</div>{COMPONENT}{OBSERVER}<script>
        const send = () => fetch("{inbox}", {{method: "POST", body: JSON.stringify(report())}});
        addEventListener("pageshow", () => Object.assign(new Image(), {{src: "{signal}"}})
            .addEventListener("error", send))</script>"""
    with client.open(web.page(article(body))) as page:
        snapshot = page.view(format="snapshot", fresh=True).text
        assert re.findall(r'"(\w+)" \[e', snapshot)[-3:] == ["Save", "Boat", "Inner"]
        for form in ("markdown", "html", "log"):
            page.view(format=form, fresh=True)
        # The refs have survived from call to call.
        assert page.view(format="snapshot", fresh=True).text == snapshot
        page.screenshot()
        done.set()
        (seen,) = eventually(lambda: reports)
    # For a moment, the gateway's own screenshot hides carets, and on Gecko adds a style sheet.
    by_gateway = {"DIV style", "INPUT style", "HEAD null"}
    assert set(seen) <= (by_gateway if browser == "gateway" else set())


def test_a_label_belongs_to_the_field_in_its_own_root(client, web):
    by_aria = "<span id=l><slot></slot></span><div><input aria-labelledby=l></div>"
    framed = "<label for=i>{}</label><p>Hint</p><input id=i>".format
    body = f"""<label for=i>Owner</label>{field("Boat")}{field("<b>Mooring</b>")}
        {field("Beam", by_aria)}{field("Draught", by_aria)}<input id=i>
        <iframe srcdoc="{framed("Card")}"></iframe><iframe srcdoc="{framed("Expiry")}"></iframe>
        <label for=host>Engine</label><p>Hint</p><x-field id=host data-inner="<input>"></x-field>
        <label for=row>First</label><input id=row><label for=row>Second</label><input id=row>
        {COMPONENT}"""
    with client.open(web.page(article(body))) as page:
        names = " ".join(each.name for each in page.opened.controls)
        assert names == "Boat Mooring Beam Draught Owner Card Expiry Engine First Second"
        for name in ("Boat", "Mooring", "Draught"):
            page.act("type", target=f"text={name}", text=name.upper())
        snapshot = page.view(format="snapshot").text
        filled = re.findall(r'textbox "(\w+)" \[e\d+\] \[value="(\w+)"', snapshot)
        assert filled == [("Boat", "BOAT"), ("Mooring", "MOORING"), ("Draught", "DRAUGHT")]
