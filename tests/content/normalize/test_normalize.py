"""What markup says outside its text nodes, in HTML that no browser has rendered."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from camoufoxd.content.jobs import ConvertOptions, convert_page
from tests.support.documents import from_html

URL = "https://example.com/docs/page"
SR = "<style>.sr-only { position:absolute; clip:rect(0,0,0,0) }</style>"
# As a browser captures it where the style sheet says `code { white-space: pre-wrap }`.
NAME = "<code data-cfx-code>a</code>"


def markdown(html):
    return from_html(html, URL).full.text


def cell(inner):
    text = markdown(f"<table><tr><th>A<th>B<tr><td>a<td>{inner}</table>")
    return text.splitlines()[-1].removeprefix("| a |").removesuffix("|").strip()


@pytest.mark.parametrize(
    ("inner", "expected"),
    [
        ("<svg aria-label=Yes></svg>", "Yes"),
        ("<svg><title>Yes</title></svg>", "Yes"),
        ("<span title=Yes><i class=x></i></span>", "Yes"),
        ("<img src=a.png title=Yes>", "Yes"),
        (f"{SR}<i class=x></i><span class=sr-only>Yes</span>", "Yes"),
        ("<style>.y::before { content:'\\2713' }</style><i class=y></i>", "✓"),
        ("<i class='fa fa-check'></i>", "✓"),
        ("<svg><use href='#icon-x'></use></svg>", "✗"),
        ("<i class='bi bi-lock'></i>", "[icon: lock]"),
        ("<a href=/e title=Edit><svg></svg></a>", "[Edit](https://example.com/e)"),
        ("<button aria-label=Edit></button><button title=Drop></button>", "Edit Drop"),
        ("<svg aria-label=Disk></svg> Save", "Save"),
        ("<i class=x title='a\x01b'></i>", "ab"),
        (f"{SR}<span class=sr-only>No icon</span>", ""),
        ("<i class=x></i><span hidden>Not a label</span>", ""),
        (f"<i class=x title='{'A message. ' * 10}'></i>", ""),
    ],
)
def test_an_icon_alone_in_a_cell_is_named(inner, expected):
    assert cell(inner) == expected


def test_icons_with_no_name_are_told_apart_and_noted():
    icons = "".join(f"<td><svg><path d='{path}'/></svg>" for path in ("M1", "M2", "M1"))
    view = from_html(f"<table><tr><th>A<th>B<th>C<tr>{icons}</table>", URL).full
    assert view.text.endswith("| [icon 1] | [icon 2] | [icon 1] |")
    assert "screenshot" in str(view.notes[0])


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ul><li><input type=checkbox checked> a<li><input type=checkbox>b", "- [x] a\n- [ ] b"),
        ("<ul><li><div><input type=checkbox></div><p>a</p></ul>", "- [ ] a"),
        ("<p><span role=switch aria-checked=true>On</span>", "[x] On"),
        ("<ul><li><i class=icon-check></i>a<li><i class=icon-x></i>b", "- ✓ a\n- ✗ b"),
        ("<select><option>a<option selected>b</select>", "b"),
        ("<select><option disabled>a<option>b<option>c</select>", "b"),
        ("<select multiple><option selected>a<option>b<option selected>c</select>", "a, c"),
        ("<select multiple><option>a<option>b</select>", "(none chosen of: a, b)"),
        ("<input type=password value=abc><input type=hidden value=x>", "•••"),
        ("<textarea>a\n b</textarea>", "```\na\n b\n```"),
        ("<p><b style='text-decoration:line-through'>4</b> 2", "~~**4**~~ 2"),
        (
            "<style>.was { text-decoration: line-through }</style><p class=was>a<br>b",
            "~~a~~\n~~b~~",
        ),
        ("<ul><li class=line-through><input type=checkbox checked> a", "- [x] ~~a~~"),
        ("<svg><text>1</text><text><tspan x=0>a</tspan><tspan x=0>b</tspan></text>", "1\na b"),
        ("<h2><div>a</div><p>b</p><span class=anchor>#</span></h2>", "## a b"),
        ("<h2>a<button aria-label='Copy link'><svg></svg></button></h2>", "## a"),
        ("<p style='color:#FFF'>x</p><p>a", "a"),
        ("<div style='background:#000'><p style='color:black'>x</p>a</div>", "a"),
        ("<div style='background:url(a.png)'><p style='color:#fff'>a</p></div>", "a"),
        ("<link rel=stylesheet href=a.css><p style='color:#fff'>a", "a"),
    ],
)
def test_states_and_styles(html, expected):
    assert markdown(html) == expected


def rows(*lines):
    return "<table>" + "".join(f"\n<tr>{line}</tr>" for line in lines) + "</table>"


@pytest.mark.parametrize(
    "html",
    [
        rows(
            "<td data-line-number=1><td>\n  <code>if a:\n</code>\n  ",
            "<td data-line-number=2><td><code>\n</code>",
            "<td data-line-number=3><td>\n  <code>    1</code>\n  ",
        ),
        rows("<td>7<td><code>if a:</code>", "<td>8<td>", "<td>9<td><code>    1</code>"),
        rows("<th>1<td><pre>if a:</pre>", "<th>2<td><pre></pre>", "<th>3<td><pre>    1</pre>"),
        "<div><div class=cm-line>if a:</div><div class=cm-line><br></div>"
        "<div class=cm-line>    1</div></div>",
        "<div><div><i class=lineno>1</i><pre>if a:</pre></div><div><i class=lineno>2</i><pre></pre>"
        "</div><div><i class=lineno>3</i><pre>    1</pre></div></div>",
        "<div><i>1</i><div class=cm-line>if a:</div><i>2</i><div class=cm-line></div>"
        "<i>3</i><div class=cm-line>    1</div></div>",
        "<div><div>if a:</div><div></div><div data-cfx-code=padded>&nbsp; &nbsp; 1</div></div>",
        "<pre><div><span class=n>1</span>if a:</div><div><span class=n>2</span></div>"
        "<div><span class=n>3</span>    1</div></pre>",
    ],
)
def test_code_in_rows_keeps_its_indentation_and_loses_its_numbers(html):
    assert markdown(html) == "```\nif a:\n\n    1\n```"


@pytest.mark.parametrize(
    "html",
    [
        rows(
            "<td>1<td> <td class=code>a",
            "<td>2<td>-<td class=code>  b",
            "<td>2<td>+<td class=code>  c",
        ),
        rows(
            "<td class=lineno><td>a",
            "<td class=lineno><td><span data-marker='-'>  b</span>",
            "<td class=lineno><td class=blob-code-addition>  c",
        ),
        rows(
            "<td class=lineno><td> a",
            "<td class=lineno><td class=del>-  b",
            "<td class=lineno><td class=ins>+  c",
        ),
        rows(
            "<td class=lineno>1<td>a<td class=lineno>1<td>a",
            "<td class=lineno>2<td class=del>  b<td class=lineno>2<td class=add>  c",
        ),
        "<pre class=language-diff><span class=line>a</span>\n"
        "<span class='line diff remove'>  b</span>\n"
        "<span class='line diff add'>  c</span></pre>",
    ],
)
def test_a_diff_keeps_its_signs(html):
    assert markdown(html) == "```diff\n a\n-  b\n+  c\n```"


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        (rows("<td>1<td><code>EPERM</code>", "<td>2<td><code>ENOENT</code>"), "| 2 | `ENOENT` |"),
        (rows("<td>+<td><code>add</code>", "<td>*<td><code>mul</code>"), "| + | `add` |"),
        (rows("<th>N<th>Call", "<td>1<td><pre>a</pre>", "<td>2<td><pre>b</pre>"), "| 2 | `b` |"),
        (f"<ul><li>{NAME}<li>{NAME}</ul>", "- `a`\n- `a`"),
        (rows("<th>N<th>Name", f"<td>1<td>{NAME}", f"<td>2<td>{NAME}"), "| 2 | `a` |"),
        ("<pre>a</pre><pre>  b</pre>", "```\na\n```\n\n```\n  b\n```"),
    ],
)
def test_data_and_snippets_are_not_taken_for_a_listing(html, kept):
    assert kept in markdown(html)


def test_a_grid_is_put_together_from_parts_in_any_order():
    table = [["N", "Boat", "Paid"], ["1", "", "yes"], ["2", "Heron", ""], ["3", "Tern", "no"]]
    parts = [
        f"<div role=row aria-rowindex={10 * row + 1}>"
        + "".join(
            f"<div role=gridcell aria-colindex={column + 1}><div>{words[column]}</div></div>"
            for column in columns
            if words[column]
        )
        + "</div>"
        for row, words in enumerate(table)
        for columns in ([0], [2, 1], [1])
    ]
    lines = [f"| {' | '.join(words)} |" for words in table]
    for seed in range(10):
        random.Random(seed).shuffle(parts)
        text = markdown(f"<div role=grid><p>Before</p><div>{''.join(parts)}</div>After</div>")
        expected = ["Before", "", lines[0], "| --- | --- | --- |", *lines[1:], "", "After"]
        assert text.splitlines() == expected


def test_rows_that_share_an_index_by_mistake_stay_apart():
    row = "<div role=row aria-rowindex=1><b role=cell>{}</b><b role=cell>{}</b></div>".format
    assert markdown(f"<div role=table>{row(1, 2)}{row(3, 4)}</div>").endswith("| 3 | 4 |")


@pytest.mark.parametrize(
    "html",
    [
        "<div role=tablist><b role=tab>A</b><b role=tab>B</b></div>"
        "<div><p role=tabpanel>a<p role=tabpanel hidden>b</div>",
        "<div role=tablist><b role=tab id=y>B</b><b role=tab aria-controls=x>A</b></div>"
        "<p id=x>a<p role=tabpanel aria-labelledby=y hidden>b",
        "<ul class='nav nav-tabs'><li><a href=#x>A</a><li><a href=#y>B</a></ul>"
        "<p class=tab-pane id=x>a<p class=tab-pane id=y style='display:none'>b",
        "<input type=radio id=x><input type=radio id=y><div class=tabbed-labels><label for=x>A"
        "</label><label for=y>B</label></div><div class=tabbed-content><p class=tabbed-block>a"
        "<p class=tabbed-block>b</div>",
        "<input type=radio id=x><label for=x>A</label><div class=sd-tab-content>a</div>"
        "<input type=radio id=y><label for=y>B</label><div class=sd-tab-content>b</div>",
    ],
)
def test_each_panel_stands_under_its_tab(html):
    assert markdown(html) == "**A**\n\na\n\n**B**\n\nb"


def test_the_one_loaded_panel_is_the_chosen_tabs():
    tabs = "<b role=tab>A</b><b role=tab aria-selected=true>B</b>"
    html = f"<div role=tablist>{tabs}</div><p role=tabpanel>b"
    assert markdown(html) == "**A**\n\n**B**\n\nb"


@pytest.mark.parametrize(
    "viewer",
    [
        "<embed src=/a.pdf>",
        "<object data=/a.pdf></object>",
        "<iframe src='/pdfjs/viewer.html?file=..%2Fa.pdf'></iframe>",
    ],
)
def test_a_viewer_gives_a_link_to_its_document(viewer):
    assert markdown(viewer) == "[Embedded document](https://example.com/a.pdf)"


TAGS = [
    "div role=grid",
    "div role=row",
    "div role=row aria-rowindex=2",
    "div role=tablist",
    "table",
    "b role=gridcell",
    "div role=cell aria-colindex=2",
    "table role=grid",
    "a role=tab",
    "tr",
    "td",
    "div role=tabpanel",
    "td class=lineno",
    "td class=add",
    "div class=cm-line",
    "code",
    "pre",
    "li",
    "button title=t",
    "i class=fa-check",
    "p class=line-through",
    "label",
    "b on:x=1 {y=2",
    "div class=tab-pane",
    "th",
    "caption",
    "h2",
]
SOUP = st.lists(
    st.sampled_from([f"<{tag}>" for tag in TAGS] + [f"</{tag.split()[0]}>" for tag in TAGS])
    | st.sampled_from([" WORD ", " WORD\x01", "<input type=checkbox>", "<p hidden>x</p>"]),
    max_size=50,
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(SOUP)
def test_no_rewriting_loses_a_word(pieces):
    html = "".join(piece.replace("WORD", f"w{n}w") for n, piece in enumerate(pieces))
    words = [f"w{n}w" for n, piece in enumerate(pieces) if "WORD" in piece]
    # A button in code is taken for its copy button.
    if "<button" not in html:
        text = markdown(html)
        assert [word for word in words if word not in text] == []
    markup = convert_page(html, URL, ConvertOptions(html=True), True).full.text
    assert all(word in markup for word in words)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Sent <u role=progressbar aria-valuenow=4 aria-valuemax=9></u>", "Sent 4 of 9"),
        ("<p>Heat <u role=slider aria-valuenow=1 aria-valuetext=Low></u>", "Heat Low"),
        ("<p><span role=spinbutton aria-valuenow=7 aria-valuemax=9>07</span>", "07"),
        ("<p>Wait <span role=progressbar aria-valuemax=9></span>", "Wait"),
        ("<canvas aria-label='Sales by month'></canvas>", "Sales by month"),
        ("<p>Rated <span class=stars title='4 of 5'></span>", "Rated 4 of 5"),
        ("<pre><del>a\nb</del>\n<ins>c</ins>\n<ins>d</ins>e</pre>", "```\n-a\n-b\n+c\n de\n```"),
        ("<ol reversed><li>b<li>a</ol>", "2. b\n1. a"),
        ("<ol type=A start=26><li>z<li>on</ol>", "Z. z\n27. on"),
        ("<ol type=i><li value=14>x<li>y</ol>", "xiv. x\nxv. y"),
        ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>", "漢(kan)"),
    ],
)
def test_values_and_markers_are_as_the_page_shows_them(html, expected):
    assert markdown(html) == expected


def test_a_columns_sort_button_is_no_part_of_its_name():
    head = "<th>A <button aria-label='Sort by A'></button><th><button title=All></button>"
    assert markdown(f"<table><tr>{head}<tr><td>1<td>2</table>").startswith("| A | All |")
