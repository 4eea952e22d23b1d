"""What the rules put back and take out, whatever the model says."""

from types import SimpleNamespace

import pytest

from camoufoxd.content.assemble import assemble
from camoufoxd.content.html.dom import parse
from camoufoxd.content.main_content.selection import select_main_content
from camoufoxd.content.markdown.render import render

PROSE = "".join(
    f"<p>Gauge {n} records the height of the sea against a fixed mark on land, all day long.</p>"
    for n in range(40)
)
SAID = "This clock follows the moon, and shows how many hours are left until the next high water."


def chosen(html):
    """The text when the model is sure of every block but those that say "odd"."""
    layout = render(parse(html), "https://example.com/")
    probabilities = [0.0 if "odd" in block.plain else 1.0 for block in layout.blocks]
    return assemble(
        layout,
        select_main_content(layout, "", SimpleNamespace(probabilities=lambda *_: probabilities)),
    ).text


@pytest.mark.parametrize(
    "html",
    [
        "<details><summary>odd Windows</summary><pre>dir</pre></details>",
        "<ul><li>Paint the hull<li>Mend the sail<li><a href=/o>odd</a></ul>",
        "<ul><li>Paint the hull and deck<ul><li><a href=/o>odd</a></ul><li>Mend the sail</ul>",
        "<ol><li>Paint<li>odd jobs that take longer<li>odd jobs that take longest</ol>",
        "<p>To do</p><p>[x] odd</p>",
        "<p>A</p><p>odd</p><p>odd</p><table>" + "<tr><th>odd one<td><a href=/o>Open it</a>" * 400,
    ],
)
def test_what_kept_text_needs_is_put_back(html):
    assert "odd" in chosen(PROSE + html)


@pytest.mark.parametrize(
    ("item", "times", "left"),
    [
        (f"<div><h3>Clock</h3><p>{SAID}</p></div>", 2, 1),
        (f"<div><ul><li>{SAID}</ul></div>", 2, 2),
        (f"<div><p>{SAID}</p><pre>wind()</pre></div>", 2, 2),
        (f"<div><p>{SAID}</p></div>", 6, 6),
    ],
)
def test_a_copy_goes_but_a_value_that_items_share_stays(item, times, left):
    assert chosen(PROSE + item * times).count(SAID) == left


def test_a_paragraph_may_stand_under_two_headings():
    sections = (f"<div><h3>{name}</h3><p>{SAID}</p></div>" for name in ("wind", "set"))
    assert chosen(PROSE + "".join(sections)).count(SAID) == 2


@pytest.mark.parametrize(
    ("picture", "stays"),
    [
        ("<img alt='Brass tide clock, front'>", False),
        ("<a href=/clock><img alt='Brass tide clock, front'></a>", True),
        ("<img alt='The dial from the front'>", True),
    ],
)
def test_a_picture_goes_only_if_its_words_and_link_are_beside_it(picture, stays):
    assert ("front" in chosen(f"{PROSE}<div>{picture}</div><h3>Brass tide clock</h3>")) is stays


@pytest.mark.parametrize(
    "html",
    [
        f"<header><h2>odd NAME</h2><p>odd - work a lock from afar</p></header><div>{PROSE}</div>",
        f"<div>{PROSE}<div><div>odd {SAID}</div></div>{PROSE}</div>",
        f"{PROSE}<dl><dt><a href=#a>--odd</a><dd>Waits odd seconds.</dl>",
        f"{PROSE}<aside><h3>odd request</h3><pre>POST /odd</pre></aside>",
        f"<aside><div class=vote-count>odd 212</div></aside>{PROSE}",
        f"<p>Free<sup><a href=#n>1</a></sup>{PROSE}<footer><p id=n>1. On odd days.</footer>",
        PROSE + "<div class=card><h3>odd windlass of steel</h3><footer>odd £18</footer></div>" * 40,
    ],
    ids=["synopsis", "inside", "options", "panel", "votes", "footnote", "prices"],
)
def test_text_that_the_model_misses_stays(html):
    assert chosen(html).count("odd") == html.count("odd")


def test_furniture_inside_a_region_goes():
    furniture = f"<div class=newsletter><p>odd {SAID}</div><div><a href=/s>odd share</a></div>"
    assert "odd" not in chosen(f"<div>{PROSE}{furniture}{PROSE}</div>")


@pytest.mark.parametrize(("probability", "least", "most"), [(0.2, 30, 35), (0.05, 0, 0)])
def test_a_doubtful_model_cannot_drop_most_of_a_page(probability, least, most):
    rows = "".join(f"<div>Width of part {n} in millimetres</div>" for n in range(60))
    layout = render(parse(f"<div><p>{'Sure. ' * 42}</p></div><div>{rows}</div>"), "https://a.test/")
    model = SimpleNamespace(probabilities=lambda *_: [0.99, *[probability] * 60])
    assert least <= len(select_main_content(layout, "", model)) - 1 <= most


def test_a_model_that_doubts_its_own_choice_drops_only_furniture():
    rows = "".join(f"<div>Width of part {n} in millimetres</div>" for n in range(60))
    html = f"<div><p>{SAID}</p></div><div>{rows}<button>Buy</button></div><nav>Home</nav>"
    layout = render(parse(html), "https://a.test/")
    model = SimpleNamespace(probabilities=lambda *_: [0.45, *[0.01] * 62])
    assert select_main_content(layout, "", model) == list(range(61))


def test_a_short_manual_page_keeps_its_synopsis():
    head = "<h2>odd NAME</h2><p>odd - work a lock from afar</p><p>odd [-n] fill|empty chamber</p>"
    assert chosen(f"<header>{head}</header><main>{f'<p>{SAID}' * 12}</main>").count("odd") == 3


def test_cards_with_numbered_ids_keep_their_names_and_prices():
    cards = "".join(
        f"<div id=item_{n}4-9{n}_0><p>odd badge</p><p><a href=/{n}>odd tide clock, model {n}, with "
        f"a brass case and a dial of twelve inches</a></p><p>odd ${n}9.99</p></div>"
        for n in range(8)
    )
    text = chosen(f"<div>{cards}</div><article>{PROSE}</article>")
    assert all(f"model {n}" in text and f"${n}9.99" in text for n in range(8))
