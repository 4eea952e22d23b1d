"""Cutting pages into passages, and choosing among them."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from camoufoxd.content.document import View
from camoufoxd.content.jobs import ConvertOptions, convert_page
from camoufoxd.content.retrieval import index
from camoufoxd.content.retrieval.find import find
from camoufoxd.content.retrieval.passages import split_passages
from camoufoxd.content.retrieval.query import parse_query, readable, searchable
from camoufoxd.content.retrieval.ranking import rank
from camoufoxd.content.retrieval.selection import PageText, select
from tests.support.web import article


def passages(question, *bodies, chars=4000):
    views = [
        convert_page(article(body), "https://example.com/", ConvertOptions(), True).full
        for body in bodies
    ]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(index.SCHEMA)
        rows = [index.rows_of("", view) for view in views]
        for page, each in enumerate(rows):
            index.add(db, page, each)
        found = rank([index.Corpus(db, None, sum(map(len, rows)))], parse_query(question))
    return select(
        found, lambda c: PageText(str(c.page), "", views[c.page].text), chars, None
    ).passages


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("rotating logs", "The log rotates at night."),
        ("max bytes", "Set maxBytes to zero."),
        ("速率限制", "这个接口的速率限制是每分钟一百次。"),
        ("猫", "うちの猫は白い。"),
        ("cafe", "Le café est fermé."),
        ("दिल्ली", "राजधानी दिल्ली है।"),
        ('NEAR("heron" OR body:*) AND -^', "A heron stands near."),
    ],
)
def test_words_are_found_as_people_write_them(question, answer):
    assert answer in passages(question, "<p>Other.</p>", f"<p>{answer}</p>")[0].text


def test_a_question_with_no_words_finds_nothing():
    assert passages('"*" ?', "<p>Other.</p>") == []


def test_code_and_rows_are_whole_and_a_row_knows_its_columns():
    code = "\n\n".join(f"step_{n} = heron({n})" for n in range(90))
    rows = "".join(f"<tr><td>Port{n}</td><td>{n} metres of water</td></tr>" for n in range(300))
    body = f"<pre>{code}</pre><table><tr><th>Harbour</th><th>Depth</th></tr>{rows}</table>"
    assert f"{code}\n```" in passages("heron", body)[0].text
    best = passages("Port250", body)[0]
    assert "| Port250 | 250 metres of water |" in best.text and "Harbour | Depth" in best.heading
    assert all(line[0] == line[-1] == "|" for line in best.text.splitlines())


def test_a_near_copy_is_dropped_and_the_room_is_kept():
    told = "<h2>Herons</h2><p>A heron waits in the reeds by the old mill until a small fish comes "
    told += "by, and then it strikes once with its long bill and swallows it head first"
    other = "<h2>Nests</h2><p>Herons nest in trees.</p><h2>End</h2>"
    found = passages(
        "heron", f"{told}.</p><h2>End</h2>", f"{told}, it is said.</p><h2>End</h2>", other
    )
    assert len(found) == 2 and found[-1].url != found[0].url
    assert sum(len(each.text) for each in passages("heron", told, chars=20)) <= 20


@pytest.mark.parametrize(
    "twins", [("<code>idle</code>", "<code>busy</code>"), ("idle_a", "idle_b"), ("20", "25")]
)
def test_passages_that_differ_only_in_a_name_or_a_number_are_both_given(twins):
    told = "<p>Ends any session that has waited for a query from its client for longer than the "
    told += "time that the administrator has allowed in the settings of the server, which is {}</p>"
    assert len(passages("session", *map(told.format, twins))) == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["\n", "\n\n", "```", "# a", ": b", "  ", "| c |", "word " * 200])))
def test_passages_cover_any_text_once(pieces):
    text = "".join(pieces)
    covered = "".join(text[chunk.start : chunk.end] for chunk in split_passages(View(text)))
    assert "".join(covered.split()) == "".join(text.split())


# Letters of several scripts, marks, English endings for the stemmer, and FTS5's own syntax.
PIECES = [
    *"aZİßǅﬁयतिé\u0301\u200d猫のก็한ب٣²🌊\ue000\U0002a6a6 \n\0\"'*^:+-(){},._\\",
    *["chat", "ing", "ed", "s", "maxBytes", " AND ", " OR ", " NOT ", "NEAR(", "body:"],
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
@example("chatतing")
@example("त" * 20_000)
def test_any_question_can_be_asked_and_finds_its_own_words(question):
    text = f"Other words.\n\n{question}"
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(index.SCHEMA)
        index.add(db, 0, [index.Row("", "", searchable(text), 0, len(text), 0, "")])
        query = parse_query(question)
        matches = rank([index.Corpus(db, None, 1)], query)
    if query.terms and len(question) < 100:
        assert [match.coverage for match in matches] == [1]
        assert find(View(text), question, 4000, None).text


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("C++", "Bindings for C++ exist."),
        ("->", "Write node->next here."),
        ("prefix", "Call removeprefix on it."),
        ("猫", "これはうちの猫"),
        ("os.stat", "It wraps os.stat for you."),
    ],
)
def test_find_puts_the_exact_text_first(words, answer):
    others = "".join(
        f"<h2>Part {n}</h2><p>The stat of an os, in C, is {n}.</p>" for n in range(300)
    )
    body = f"{others}<h2>Last</h2><p>{answer}</p>"
    view = convert_page(article(body), "https://example.com/", ConvertOptions(), True).full
    assert view.text[find(view, words, 4000, None).sections[0].offset :].startswith("## Last")


def test_a_note_box_is_no_heading_over_the_text_after_it():
    body = """<h2>Tides</h2><div class="note"><h3>Note</h3><p>Times are local.</p></div>
        <p>High water is at noon.</p>"""
    [found] = passages("high water", body)
    assert found.heading.endswith("Tides") and "**Note**" in found.text


def test_the_model_reads_unspaced_scripts_as_they_were_written():
    assert (
        readable(searchable("パッケージを削除するいい方法")).strip()
        == "パッケージを削除するいい方法"
    )


def test_an_identifier_finds_its_signature_before_a_mention():
    mention = "<p>See <code>nth_value</code>, as <code>nth_value</code> ignores nulls.</p>"
    signature = "<p><code>nth_value</code> ( <code>n</code> )</p><p>Returns that row.</p>"
    assert "Returns that row" in passages("nth_value", mention, signature)[0].text
