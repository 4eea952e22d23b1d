"""Slices, outline and find."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from camoufoxd.content.document import View
from camoufoxd.content.retrieval.find import find
from camoufoxd.content.views.outline import outline
from camoufoxd.content.views.slices import slice_text
from tests.support.documents import from_html

FILLER = "<p>The harbour office keeps its records in a cellar that floods on most spring tides.</p>"
PAGE = from_html(
    f"<h1>Manual</h1>{FILLER * 20}<h2>Gauges</h2>{FILLER * 2}<h3>Radar</h3>"
    "<dl><dt>gauge.level(datum)<dd><p>Returns the height.<pre>a\n\nb</pre></dl>"
    f"<h2>Other</h2>{FILLER * 20}<p>Call gauge.level often, and see <a href=/zebra>this</a> "
    "before calibrating anything in the station by the quay.</p>"
    "<h2>日本語</h2><p>検潮所は海面の高さを記録します。</p>",
    "https://example.com/",
).full
TEXTS = st.text("ab \n.é潮🌊", max_size=300)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(TEXTS, st.integers(1, 80), st.none() | st.integers(1, 80))
def test_slices_join_to_the_text_within_limits(text, max_chars, max_bytes):
    joined = ""
    while len(joined) < len(text):
        piece = slice_text(text, len(joined), max_chars, max_bytes)
        assert 1 <= len(piece) <= max_chars
        assert max_bytes is None or len(piece.encode()) <= max_bytes or len(piece) == 1
        joined += piece
    assert joined == text
    assert slice_text(text, len(text) + 1, max_chars, max_bytes) == ""


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("a" * 80 + "\n\nbbb\nc" + "c" * 50, 82),
        ("a" * 80 + "\nb b" + "b" * 50, 81),
        ("a\n\n" + "b" * 200, 100),
        ("a" * 90 + "\n\nb", 93),
    ],
)
def test_slice_ends_at_a_break_only_where_one_is_near(text, size):
    assert len(slice_text(text, 0, 100, None)) == size


def test_outline_gives_offsets_to_read_from():
    listing = outline(PAGE)
    radar = listing.sections[2]
    assert f"### Radar (offset {radar.offset}, {radar.chars} chars)" in listing.text.splitlines()
    assert PAGE.text[radar.offset :].startswith("### Radar")
    assert "no headings" in str(outline(View("text")).notes[0])


def test_find_prefers_the_definition_to_a_mention():
    found = find(PAGE, "gauge.level", 12_000, None)
    (passage,) = found.sections
    assert passage.title == "Manual > Gauges > Radar"
    text = PAGE.text[passage.offset : passage.offset + passage.chars]
    assert text.endswith("gauge.level(datum)\n: Returns the height.\n\n```\na\n\nb\n```")
    assert found.text == f"[{passage.title}] (offset {passage.offset})\n{text}"
    assert "more" in str(found.notes[0])


@pytest.mark.parametrize(("words", "expected"), [("海面", "検潮所"), ("CALIBRATE", "calibrating")])
def test_find_matches_cjk_and_other_forms(words, expected):
    assert expected in find(PAGE, words, 12_000, None).text


@pytest.mark.parametrize("words", ["walrus", "zebra", " ", "(["])
def test_find_says_when_nothing_matches(words):
    found = find(PAGE, words, 12_000, None)
    assert (found.text, found.sections) == ("", [])
    assert "Nothing matches" in str(found.notes[0])


def test_find_says_when_few_of_the_words_match():
    assert "probably no answer" in str(find(PAGE, "radar walrus tusks", 12_000, None).notes[0])
    assert find(PAGE, "radar walrus", 12_000, None).notes == []


def test_find_shows_the_match_in_a_passage_that_must_be_cut():
    found = find(View("word " * 5000 + "needle " + "word " * 5000), "needle", 200, None)
    assert "needle" in found.text
    assert "cut" in str(found.notes[0])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sampled_from(["cellar", "海面"]), st.integers(1, 3000), st.none() | st.integers(4, 3000))
def test_find_keeps_within_limits(words, max_chars, max_bytes):
    text = find(PAGE, words, max_chars, max_bytes).text
    assert 0 < len(text) <= max_chars
    assert max_bytes is None or len(text.encode()) <= max_bytes


@pytest.mark.parametrize(("module", "heavy"), [("views.outline", "lxml"), ("convert", "pypdfium2")])
def test_imports_stay_light(module, heavy):
    code = f"import sys, camoufoxd.content.{module}; sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_outline_depth_counts_the_levels_in_use():
    view = from_html("<h2>A</h2><h4>B</h4><h5>C</h5><h2>D</h2>", "https://example.com/").full
    assert [len(outline(view, depth).sections) for depth in (1, 2, 3, 9)] == [2, 3, 4, 4]
    assert "2 headings below depth 1. `depth` 3" in str(outline(view, 1).notes[0])


def test_outline_that_cannot_fit_is_more_than_the_title():
    titles = [section.title for section in outline(PAGE, None, lambda _: False).sections]
    assert titles == ["Manual", "Gauges", "Other", "日本語"]


LONG = f"{FILLER * 20}<pre>moor()</pre>{FILLER * 20}<p>The last word.</p>"


@pytest.mark.parametrize(
    "entries",
    [
        f"<dl><dt>boat.moor(line)<dd>{LONG}<dt>boat.sail()<dd>Leaves.</dl>",
        f"<dl><dt>Boat<dd>{FILLER}<dl><dt>boat.moor(line)<dd>{LONG}</dl><p>Leaves.</dl>",
        f"<h2>boat.moor(line)</h2>{FILLER}<h3>Details</h3>{LONG}<h2>Sail</h2><p>Leaves.",
    ],
)
def test_find_gives_a_whole_entry_or_says_where_it_is(entries):
    view = from_html(f"<h1>Manual</h1>{FILLER * 3}{entries}", "https://example.com/").full
    found = find(view, "boat.moor", 12_000, None)
    (entry,) = found.sections
    assert found.text.endswith("The last word.")
    assert view.text[entry.offset :].lstrip("# ").startswith("boat.moor(line)")
    short = find(view, "boat.moor", 2000, None)
    assert "boat.moor(line)" in short.text
    assert f"chars at offset {entry.offset}" in str(short.notes[0])


def test_a_mention_does_not_bring_a_long_section():
    view = from_html(f"<h1>Manual</h1><h2>The boat</h2>{LONG}", "https://example.com/").full
    assert len(find(view, "the last word", 12_000, None).text) < 1300
