"""What only computed style and a field's state can tell, and reads that ask for less or more."""

import re

from tests.support.processes import failure, says
from tests.support.web import LAB, Reply, article

SHEET = """
    .sr { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0) }
    .a::before { content: "✓" } .b { display: inline-block; width: 9px; height: 9px }
    .was { text-decoration: line-through } .gone { display: none }
    .src { white-space: pre-wrap; font-family: monospace } .row { display: flex }
    .n::before { content: counter(line) } [data-s]::before { content: attr(data-s) }
    .p::before { content: "+" } .m::before { content: "-" }
    .pale { color: #fdfdfd } .dark { background: #123 } .ink { color: #123 }
    .veil { position: relative; z-index: 0 }
    .veil::before { content: ""; position: absolute; inset: 0; z-index: -1; background: #000 }
"""


def styled(web, body):
    sheet = web.route(f"{LAB}/meaning.css", Reply(SHEET, type="text/css; charset=utf-8"))
    return web.page(article(body, head=f"<link rel=stylesheet href='{sheet}'>"))


def test_what_style_and_state_say_is_in_the_text(client, web):
    body = """<table><tr><th>A<th>B<th>C<th>D
        <tr><td><i class=a></i><td><i class=b></i><span class=sr>No</span>
            <td style="visibility:hidden">HIDDEN<td>last<span class=sr>HIDDEN</span>
        <tr class=was><td>old<td><td><td></tr>
        <tr><td><input id=field value=1><td><select id=band><option>Low<option>High</select>
            <td><input style="opacity:0" value=HIDDEN><td><span class=sr>HIDDEN</span></table>
        <ul><li><input type=checkbox id=task class=gone><label for=task>Shut</label></ul>
        <p><span class=was>40</span> 25</p>
        <table><tr><td class=n><td class=src>if a:<tr><td class=n><td class=src>    b</table>
        <div><div class=row><i class=n></i><i data-s=-></i><span class=src> c</span></div>
        <div class=row><i class=n></i><i data-s=+></i><span class=src> d</span></div></div>
        <pre><span>e</span>\n<span class="line m">f</span>\n<span class=p>g</span></pre>
        <h3 class=src>fn h()\n<span style="display:block">where T</span></h3>
        <svg><text y=20>Jan</text><text x=50 y=20>Feb</text></svg>
        <div role=tablist><a role=tab href=#x>One</a><a role=tab href=#y>Two</a></div>
        <div id=x>first</div><div id=y class=gone>second</div>
        <script>field.value = 2; band.selectedIndex = 1; task.checked = true</script>"""
    text = client.read(styled(web, body), full=True).text
    for expected in (
        "| ✓ | No |  | last |\n| ~~old~~ |  |  |  |\n| 2 | High |  |  |",
        "- [x] Shut",
        "~~40~~ 25",
        "```\nif a:\n    b\n```",
        "```diff\n- c\n+ d\n```",
        "```\n e\n-f\n+g\n```",
        "### fn h() where T\n",
        "Jan\nFeb",
        "**One**\n\nfirst\n\n**Two**\n\nsecond",
    ):
        assert expected in text
    assert "HIDDEN" not in text


def test_what_a_click_would_show_needs_no_role(client, web):
    body = """<style>.t > div { display: none } #r1:checked ~ #p1 { display: block }</style>
        <div class=t><input type=radio name=g id=r1 class=gone checked><label for=r1>Mac</label>
            <input type=radio name=g id=r2 class=gone><label for=r2>Linux</label>
            <div id=p1>brew</div><div>apt</div></div>
        <ul><li><a href=#s1>Size</a><li><a href=#s2>Care</a></ul>
        <div id=s1>2 kg</div><div id=s2 class=gone>Dry it</div>
        <div><button onclick="go('c1')">Leeds</button><button onclick="go('c2')">Lyon</button></div>
        <div id=c1 hidden>England</div><div id=c2>France</div>
        <h3><button aria-expanded=false>Free?</button></h3>
        <div style="max-height:0;overflow:hidden">On Sundays</div>
        <p>It began<span class=gone> and ended.</span></p><button>Read more</button>
        <div class=slides><section>Slide 1</section><section hidden>Slide 2</section></div>
        <p><button onclick="show('saved')">Save</button></p><p id=saved hidden>HIDDEN</p>
        <p>Teaser <span hidden>HIDDEN</span> <a href=/story>Read more</a></p>
        <nav><button aria-expanded=false>Menu</button><p hidden>HIDDEN</p></nav>
        <div><a href=#s1>Size</a><a href=#box>Zoom</a></div>
        <div id=box hidden style=position:fixed>HIDDEN</div>"""
    text = client.read(styled(web, body), full=True).text
    for expected in (
        "**Mac**\n\nbrew\n\n**Linux**\n\napt",
        "**Size**\n\n2 kg\n\n**Care**\n\nDry it",
        "**Leeds**\n\nEngland\n\n**Lyon**\n\nFrance",
        "Free?\n\nOn Sundays",
        "It began and ended.",
        "Slide 1\n\nSlide 2",
    ):
        assert expected in text
    assert "HIDDEN" not in text


def test_a_table_that_only_style_makes_keeps_its_empty_cells(client, web):
    def cells(*words):
        return "".join(f"<div>{word}</div>" for word in words)

    dot = "<p style='width:9px;height:9px;background:#f00'></p>"
    body = f"""<style>.row > * {{ flex: 1 }} .grid {{ display: grid; grid: auto / 1fr 1fr 1fr }}
        </style><div class=grid>{cells("", "Free", "Pro", "SSO", "", "<i class=a></i>")}</div>
        <div><div class=row>{cells("Host", "Up", "Load")}</div>
        <div class=row>{cells("a", dot, "3")}</div>
        <div class=row style=opacity:0>{cells("HIDDEN", "", "1")}</div></div>
        <div class=grid>{cells("<a href=/1>Card</a>", "Two", "Three", "Four", "Five", "")}</div>"""
    text = client.read(styled(web, body), full=True).text
    assert "|  | Free | Pro |\n| --- | --- | --- |\n| SSO |  | ✓ |" in text
    assert "| a | [icon: red #ff0000] | 3 |" in text
    assert "Two\n\nThree" in text and "HIDDEN" not in text


def test_numbers_that_cannot_be_selected_are_no_part_of_the_code(client, web):
    lines = ["if a:", "    b", "", "7"]
    rows = (f"<div><b style=user-select:none>{n}</b>{code}</div>" for n, code in enumerate(lines))
    text = client.read(styled(web, f"<div class=src>{''.join(rows)}</div>")).text
    assert "```\nif a:\n    b\n\n7\n```" in text


def test_words_that_only_style_parts_stay_apart(client, web):
    body = """<div class=row style=gap:9px><span>Sizes</span><!-- --><span>12</span><b>34</b></div>
        <p><span style=padding:4px>red</span><i class=b></i><span style=padding:4px>$5</span></p>
        <p><span>who</span><span>le</span></p><div class=row><span>1</span><span>000</span></div>"""
    assert "Sizes 12 **34**\n\nred $5\n\nwhole\n\n1000" in client.read(styled(web, body)).text


def test_text_in_the_colour_of_its_background_is_left_out(client, web):
    body = """<p class=pale>HIDDEN-1 <a href=/a>KEPT-1</a></p>
        <div class=dark><p><span class=ink>HIDDEN-2</span></p><p class=pale>KEPT-2</p></div>
        <p style="background:linear-gradient(#000,#333)"><b class=pale>KEPT-3</b></p>
        <p class="veil pale">KEPT-4</p><p class=pale style="text-shadow:0 0 2px #000">KEPT-5</p>
        <div style="position:relative;margin-top:3000px"><canvas></canvas>
            <p class=pale style="position:absolute;top:0">KEPT-6</p></div>
        <div class=dark style="height:4px;margin-bottom:40px"><span class=ink>KEPT-7</span></div>
        <p style="color:oklch(0.5 0.1 20);background:oklch(0.5 0.1 20)">HIDDEN-3</p>
        <p style="color:#ccc">KEPT-8</p>"""
    text = client.read(styled(web, body), full=True).text
    assert re.findall(r"(?:KEPT|HIDDEN)-\d", text) == [f"KEPT-{n}" for n in range(1, 9)]


def test_a_part_its_markup_and_its_pictures(client, browser, web):
    head = """<meta name=author content=Keeper><script type="application/ld+json">
        {"@type": "Article", "headline": "<!--<b>", "datePublished": "2024-03-05"}</script>"""
    body = "<p id=part>A <s>gate</s><i id=no hidden>HIDDEN</i> <img src=/gate.png alt=Mitre></p>"
    url = web.page(article(body, head=head))
    markup = '<p id="part">A <s>gate</s> <img src="/gate.png" alt="Mitre"></p>'
    for render in (True, False) if browser == "chromium" else (True,):
        page = client.read(url, target="#part", images=True, render=render)
        assert page.text == f"A ~~gate~~ ![Mitre]({LAB}/gate.png)"
        assert (page.published, page.author) == ("2024-03-05", "Keeper")
        assert says(page, "`target`")
        assert client.read(url, target="#part", format="html", render=render).text == markup
    assert failure(client.read, url, target="#no").code == "extraction_empty"
    loads = len(web.hits(url))
    assert failure(client.read, url, target="p[").code == "unsupported"
    assert len(web.hits(url)) == loads


def test_a_viewer_gives_a_link_to_its_document(client, web):
    viewers = "<embed src=/a.pdf><iframe src=/b.pdf width=400 height=300></iframe>"
    text = client.read(web.page(article(viewers))).text
    assert all(f"[Embedded document]({LAB}/{name}.pdf)" in text for name in "ab")
