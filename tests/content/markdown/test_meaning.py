"""Formulas, raised text, footnotes, tables and marks: what must not change its meaning."""

import pytest

from tests.support.documents import from_html

URL = "https://example.com/story"


def markdown(html):
    return from_html(html, URL).full.text


def glyph(tag, code):
    return f"<mjx-{tag}><mjx-c class=mjx-c{code}></mjx-c></mjx-{tag}>"


def svg_glyph(tag, code):
    return f"<g data-mml-node={tag}><use data-c={code}></use></g>"


def katex_stack(*parts):
    rows = "".join(f"<span><span class=mord>{part}</span></span>" for part in parts)
    return f"<span class='vlist-t vlist-t2'><span><span class=vlist>{rows}</span></span></span>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (r"<mjx-container><mjx-math data-latex='\frac38'>38</mjx-math>", r"$\frac38$"),
        (
            f"<mjx-container><mjx-math><mjx-msubsup>{glyph('mi', '1D465')}"
            f"<mjx-script>{glyph('mn', 32)}{glyph('mn', 31)}</mjx-script>",
            "$x_{1}^{2}$",
        ),
        (
            "<mjx-container display=true><svg><g data-mml-node=math><g data-mml-node=msqrt>"
            f"<g>{svg_glyph('mn', 32)}</g>{svg_glyph('mo', '221A')}",
            r"$$\sqrt{2}$$",
        ),
        (f"<span class=katex><span class=mfrac>{katex_stack(8, 3)}", r"$\frac{3}{8}$"),
        (
            "<math><msup><mfenced><mi>a</mi><mi>b</mi></mfenced><mn>2</mn></msup></math>",
            "${(a,b)}^{2}$",
        ),
        ("<script type=math/mml><math><msqrt><mn>2</mn></msqrt></math></script>", r"$\sqrt{2}$"),
        (r"<img class=formulaDsp alt='\[ a+b \]'>", "$$a+b$$"),
        (r"so <img alt='\sqrt{2}'>.", r"so $\sqrt{2}$."),
        (r"<img alt='The folder C:\Users'>", r"The folder C:\Users"),
        ("H<sub>2</sub>O and CO<sub>2</sub>.", "H_(2)O and CO_2."),
        ("2<sup>2<sup>n</sup></sup> <code>2<sup>31</sup>-1</code>", "2^(2^n) `2^31-1`"),
        ("10<sup>.5</sup>, 2<sup>*3</sup>, $9<sup>.99</sup>", "10^(.5), 2^(*3), $9.99"),
        ("<m:math><m:mfrac><m:mn>3</m:mn><m:mn>8</m:mn></m:mfrac></m:math>", r"$\frac{3}{8}$"),
        ("<math><menclose notation=updiagonalstrike><mn>5</mn></menclose>", r"$\cancel{5}$"),
        ("<math><apply><divide/><cn>3</cn><cn>8</cn></apply>", r"$\operatorname{divide}(3, 8)$"),
        ("<pre>2<sup>8</sup></pre>", "```\n2^8\n```"),
        ("12<span style='vertical-align:super'>2</span> feet", "12^2 feet"),
    ],
)
def test_formulas_and_scripts(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "note",
    [
        "<ol><li id=n><p>At the gate. <a href=#r>↩</a></p></ol>",
        "<div id=n><p><a href=#r><sup>[1] </sup></a>At the gate.</p></div>",
        "<aside id=n><span>[<a href=#r>1</a>]</span><p>At the gate.</p></aside>",
        "<dl><dt id=n><a href=#r>1</a><dd>At the gate.</dl>",
        "<h5><a id=n href=#r>(1)</a></h5><p>At the gate.</p>",
        "<table id=n><tr><td>[1]<td>At the gate.</table>",
        "<p><a name=n></a>1. At the gate.</p>",
    ],
)
def test_footnotes(note):
    view = from_html(f"<p>12<sup id=r><a href=#n>1</a></sup> feet</p>{note}", URL).full
    assert view.text == "12[^1] feet\n\n[^1]: At the gate."
    assert {"r", "n"} <= set(view.anchors)


def test_a_note_keeps_a_number_that_is_its_first_word():
    html = "<p>Few<sup><a href=#n>1</a></sup></p><ol><li id=n>1 in 5 agreed.</ol>"
    assert markdown(html).endswith("[^1]: 1 in 5 agreed.")
    html = "<p>Few<sup><a href=#n>2</a></sup></p><p class=footnote id=n>2 million agreed."
    assert markdown(html).endswith("[^2]: 2 million agreed.")


def test_an_invisible_cell_keeps_its_column():
    html = "<table><tr><th>A<th>B<tr><td style='visibility:hidden'>1<td>2</table>"
    assert markdown(html).endswith("|  | 2 |")


def test_a_raised_link_to_a_section_is_no_footnote():
    assert markdown("<p>x<sup><a href=#s>2</a></sup><h2 id=s>Sizes</h2>") == "x^2\n\n## Sizes"


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        (
            "<span class='ltx_note ltx_role_footnote'><sup>1</sup><span><sup>1</sup><span>1</span>"
            "At noon.</span></span>",
            "12[^1] feet\n\n[^1]: At noon.",
        ),
        ("<d-footnote>At noon.</d-footnote>", "12[^note] feet\n\n[^note]: At noon."),
        (" <span class=footnote>or so</span>", "12 or so feet"),
        ("<a href=#elsewhere>2</a>", "12^2 feet"),
        ("<span class=superscript>2</span>", "12^2 feet"),
        ("<span style='position:relative;top:-.5em;font-size:70%'>2</span>", "12^2 feet"),
        ("<sup>.25</sup>", "12^(.25) feet"),
    ],
)
def test_what_follows_a_number_does_not_join_it(mark, expected):
    assert markdown(f"<p>12{mark} feet") == expected


def test_a_sidenote_in_a_list_item():
    html = "<ul><li>12<small class=sidenote>3 m.</small> feet</ul>"
    assert markdown(html) == "- 12[^note] feet\n  [^note]: 3 m."


def test_sidenotes_leave_their_sentence():
    html = "<p>In 1894<span class=sidenote>27 men.</span> it<span class=sidenote>Twice.</span> fell"
    assert (
        markdown(html) == "In 1894[^note] it[^note-2] fell\n\n[^note]: 27 men.\n[^note-2]: Twice."
    )


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td><td><table><tr><td>a|<td>1<tr><td>b<td>2</table>", ["|  | a\\|; 1<br>b; 2 |"]),
        ("<tbody><tr><td rowspan=9>a<td>1<tbody><tr><td>b<td>2", ["| a | 1 |", "| b | 2 |"]),
        ("<tbody><tr><td rowspan=0>a<td>1<tr><td>2", ["| a | 1 |", "| a | 2 |"]),
        ("<tr><td rowspan=2>a<td>1<tr><td><tr><td>b<td>2", ["| a | 1 |", "| a |  |", "| b | 2 |"]),
        ("<tfoot><tr><td>sum<td>1</tfoot><tbody><tr><td>a<td>1", ["| a | 1 |", "| sum | 1 |"]),
    ],
)
def test_each_cell_stays_under_its_column(rows, expected):
    assert markdown(f"<table><tr><th>K<th>V</tr>{rows}</table>").split("\n")[2:] == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<img src=a.png width=800 height=500>", "[picture]"),
        ("<img src=a.png width=800 height=500 alt=Tolls>", "[picture: Tolls]"),
        ("<img src=a.png width=80 height=50>", ""),
        ("<canvas width=640 height=320></canvas>", "[chart or drawing]"),
        ("<ul hidden><li>Shut in May<li>Shut in June</ul>", "[hidden list: 2 items]"),
        ("<ul hidden><li><a href=/a>Home</a><li><a href=/b>Shop</a></ul>", ""),
    ],
)
def test_what_is_not_text_is_marked_in_its_place(html, expected):
    assert markdown(f"<p>a</p>{html}<p>b</p>").split("\n\n") == list(
        filter(None, ["a", expected, "b"])
    )


@pytest.mark.parametrize(
    ("html", "address", "is_noted"),
    [
        ("<a href='?page=2'>Next »</a>", f"{URL}?page=2", True),
        ("<a href=/story/3>3</a> <a href=/story/2>2</a>", f"{URL}/2", True),
        ("<link rel=next href=/chapter-two>", "https://example.com/chapter-two", False),
        ("<a rel=next href=//other.example/story?page=2>Next</a>", None, False),
        ("<a href=/pricing>Next</a>", None, False),
        ("<table><tr><th>id<th>a<tr><td><a href=/story/2>2</a><td>b</table>", None, False),
        ("<a href=/story/2>2</a> <a href=?_next=9>Next page</a>", f"{URL}?_next=9", True),
        ("<a href=?from=20>Weiter</a>", f"{URL}?from=20", False),
    ],
)
def test_next_page(html, address, is_noted):
    document = from_html(f"<p>Text</p>{html}", URL)
    assert (document.next_page, bool(document.full.notes)) == (address, is_noted)


@pytest.mark.parametrize(
    ("html", "is_noted"),
    [
        ("<p>Subscribe to continue reading.", True),
        ('<script type=application/ld+json>{"isAccessibleForFree": "False"}</script>', True),
        ("<p>Subscribe to our newsletter.", False),
    ],
)
def test_teaser(html, is_noted):
    assert (
        "teaser" in str(list(map(str, from_html(f"<p>Text</p>{html}", URL).full.notes)))
    ) is is_noted
