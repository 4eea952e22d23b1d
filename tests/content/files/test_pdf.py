"""A PDF's structure: headings, lists, columns, tables, forms, direction, and what is unseen."""

import io
import struct
import zlib

import pytest
from PIL import Image

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.files.fetched import Fetched
from camoufoxd.content.files.pdf import pdfium
from camoufoxd.content.files.pdf.screenshot import draw_page
from camoufoxd.content.jobs import ConvertOptions, convert_page
from tests.content.files.pdfs import (
    cells,
    document,
    field,
    patch,
    picture,
    right_to_left,
    rule,
    text,
)
from tests.support.documents import from_bytes

URL = "https://example.com/a"
LINE = "the crew shuts the lower gates and winds up the"
PROSE = "".join(text(50, 500 + 12 * at, f"{LINE} {LINE}") for at in range(6))
ROWS = [
    ["Lock", "Spring", "Summer", "Autumn"],
    ["Top", "120", "", "95"],
    ["Middle", "", "410", "88"],
    ["Bottom", "131", "402", ""],
]
XS = [55, 155, 255, 355]
ACROSS = "".join(rule(50, 88 + 16 * at, 450, 88 + 16 * at) for at in range(5))
DOWN = "".join(rule(x, 88, x, 152) for x in range(50, 451, 100))


def read(*pages, **options):
    return from_bytes(document(*pages, **options), "", URL).full


def table_of(view):
    lines = [line for line in view.text.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


def told(view):
    return " ".join(map(str, view.notes))


BOXED_HEADER = "".join(rule(x, 88, x, 104) for x in (150, 250, 350)) + "".join(
    rule(50, y, 450, y) for y in (88, 104, 152)
)


@pytest.mark.parametrize("rules", [ACROSS + DOWN, ACROSS, DOWN, BOXED_HEADER, ""], ids=range(5))
def test_an_empty_cell_keeps_its_column(rules):
    assert table_of(read(cells(ROWS, XS) + rules + PROSE)) == ROWS


def test_a_table_of_words_without_rules():
    rows = [
        ["Name", "Role", "Town"],
        ["Ada", "", "Goole"],
        ["Bob", "Mason", ""],
        ["Cy", "", "Hull"],
    ]
    assert table_of(read(text(55, 84, LINE) + cells(rows, XS[:3]) + PROSE)) == rows


def test_a_table_on_its_side():
    sideways = "0 1 -1 0 800 0 cm\n" + cells(ROWS, XS, top=400)
    assert table_of(read(sideways)) == table_of(read(sideways, page="/Rotate 90")) == ROWS


def test_headers_that_span_and_cells_that_wrap():
    page = cells(
        [
            ["", "", "", ""],
            ["Lock", "Up", "Down", "Total"],
            ["", "stream", "stream", ""],
            ["Top lock and", "", "", ""],
            ["its basin ........", "1,200", "$ 34", "9"],
            ["Middle ...........", "5", "", "8"],
            ["Bottom ...........", "7", "$ 2", "6"],
        ],
        [55, 155, 215, 355],
        step=12,
    )
    page += text(165, 98, "Boats that passed") + rule(150, 102, 270, 102)
    page += "".join(rule(50, y, 400, y) for y in (86, 127, 177))
    assert table_of(read(page + PROSE)) == [
        ["Lock", "Boats that passed", "", "Total"],
        ["", "Up stream", "Down stream", ""],
        ["Top lock and its basin", "1,200", "$ 34", "9"],
        ["Middle", "5", "", "8"],
        ["Bottom", "7", "$ 2", "6"],
    ]


def test_a_boxed_paragraph_is_no_table():
    box = "".join(rule(45, 490 + 12 * at, 520, 490 + 12 * at) for at in range(7))
    view = read(PROSE + box + rule(45, 490, 45, 562) + rule(520, 490, 520, 562))
    assert view.text.count(LINE) == 12
    assert "|" not in view.text


def test_headings_lists_and_pages():
    items = text(70, 130, "snake_case 2*3") + text(70, 143, "Second") + text(50, 170, "1. Third")
    bullets = patch(60, 125, 3, 3) + patch(60, 138, 3, 3) + text(50, 183, "2. Fourth")
    first = text(50, 60, "Canals", 20, "B") + text(50, 100, "Locks", 14, "B") + items + bullets
    view = read(first + PROSE, PROSE)
    assert "# Canals\n\n## Locks\n\n- snake_case 2*3\n- Second\n1. Third\n2. Fourth" in view.text
    titles = {section.title: section for section in view.sections}
    assert list(titles) == ["Page 1", "Canals", "Locks", "Page 2"]
    assert titles["Locks"].offset + titles["Locks"].chars == len(view.text)


def test_columns_that_are_stored_line_by_line():
    lines = [
        text(x, 100 + 12 * at, f"{side}{at} {LINE}")
        for at in range(8)
        for x, side in ((50, "a"), (285, "b"))
    ]
    view = read(text(200, 60, "A title over both of the columns", 16) + "".join(lines))
    places = [view.text.index(f"{side}{at} ") for side in "ab" for at in range(8)]
    assert places == sorted(places)
    assert view.text.index("# A title") < places[0]


def test_a_forms_values_stand_by_their_labels():
    labels = text(50, 100, "First name") + text(300, 100, "Last name") + text(50, 160, "Port:")
    labels += text(70, 200, "Insured") + text(170, 200, "Has pets") + text(50, 240, "Class")
    box = "/FT /Btn /AP << /N << /Yes 3 0 R >> >>"
    fields = [
        field(50, 116, 200, "/FT /Tx /T (a) /V (Ada)"),
        field(300, 116, 200, "/FT /Tx /T (b) /V <FEFF014100F30064017A>"),
        field(150, 160, 200, "/FT /Tx /T (c) /V (Goole)"),
        field(50, 200, 14, f"{box} /T (d) /V /Yes /AS /Yes"),
        field(150, 200, 14, f"{box} /T (e) /V /Off /AS /Off"),
        field(150, 240, 99, "/FT /Ch /Ff 131072 /T (f) /Opt [[(n) (Narrow)] [(w) (Wide)]] /V (w)"),
        field(150, 400, 99, "/FT /Tx /T (g) /TU (Draught) /V (2 ft)"),
        field(150, 420, 99, "/Contents (Typed on)").replace("Widget", "FreeText"),
        field(150, 440, 99, "/FT /Tx /T (h) /F 2 /V (HIDDEN)"),
    ]
    assert read(labels, fields=fields).text.split("\n\n")[1:] == [
        "First name: Ada",
        "Last name: Łódź",
        "Port: Goole",
        "[x] Insured",
        "[ ] Has pets",
        "Class: Wide",
        "Draught: 2 ft",
        "Annotation: Typed on",
    ]


@pytest.mark.parametrize("words", ["שלום עולם בשנת", "السلام عليكم في سنة"])
def test_right_to_left_text_and_tables(words):
    first, second = words.split()[:2]
    rows = [[first, second], [second, "21"], [first, "43"]]
    table = "".join(
        right_to_left(right, 200 + 16 * at, cell)
        for at, row in enumerate(rows)
        for right, cell in zip((550, 400), row, strict=True)
    )
    view = read(right_to_left(550, 100, f"{words} 4202 {first}") + table)
    assert f"{words} 2024 {first}" in view.text
    assert table_of(view) == [[first, second], [second, "12"], [first, "34"]]


def test_what_cannot_be_seen_stays_out():
    page = (
        text(50, 50, "HIDDEN no ink", before="3 Tr")
        + text(50, 70, "HIDDEN white", before="1 g")
        + text(50, 90, "HIDDEN clear", before="/Clear gs")
        + text(50, 110, "HIDDEN tiny", 0.5)
        + text(-400, 130, "HIDDEN outside")
        + f"/OC /Off BDC {text(50, 150, 'HIDDEN layer')} EMC "
        + text(50, 180, "HIDDEN covered")
        + patch(40, 165, 200, 22, 1)
        + patch(40, 200, 400, 22)
        + text(50, 215, "HIDDEN black")
        + text(250, 215, "White on black", before="1 g")
    )
    view = read(page + PROSE)
    assert "HIDDEN" not in view.text
    assert "White on black" in view.text
    assert "left out" in told(view)


def test_scans():
    view = read(picture(), picture() + text(50, 50, "Recognised", before="3 Tr"))
    assert view.text.index("a picture") < view.text.index("Page 2") < view.text.index("Recog")
    assert "scan fills 1 page (1)" in told(view)
    assert "1 page (2) is an unseen layer" in told(view)


def test_a_power_is_not_a_digit():
    assert (
        "10^6 tons" in read(text(50, 50, "10") + text(61.2, 46, "6", 7) + text(68, 50, "tons")).text
    )


def test_dashes_quotes_and_ligatures_are_kept():
    view = read(text(50, 50, r"\252The \256rst\272 of 1\2612"))
    assert "“The first” of 1–2" in view.text


def test_a_bomb_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(pdfium, "MAX_UNPACKED_BYTES", 2**20)
    packed = zlib.compress(zlib.compress(bytes(2**21)))
    bomb = b"9 0 obj <</Filter[/FlateDecode/FlateDecode]>> stream\n%b\nendstream\n" % packed
    with pytest.raises(CamoufoxError, match=r"too_large.*unpacked"):
        from_bytes(document("").replace(b"trailer", bomb + b"trailer"), "", "https://example.com")


def test_a_broken_title():
    view = read(text(50, 50, "Notice"), trailer="/Info << /Title <FEFF0041D83D> >>")
    assert "Notice" in view.text


def test_without_time_for_all_pages_those_asked_for_are_read():
    last = cells(ROWS, XS) + text(50, 300, "HIDDEN", before="1 g")
    body = document(*[text(50, 50, LINE)] * 2, last)

    def read_in_no_time(fragment):
        return convert_page(
            Fetched(body, "", fragment, deadline=0), URL, ConvertOptions(), True
        ).full

    start = read_in_no_time("")
    assert list(start.anchors) == ["page=1"]
    assert "only page 1 of 3" in told(start)
    assert "#page=2" in told(start)
    end = read_in_no_time("page=3")
    assert table_of(end) == ROWS
    assert "HIDDEN" not in end.text
    assert LINE not in end.text
    assert len(from_bytes(body, "", f"{URL}#page=3").full.anchors) == 3


def test_a_long_pdf_is_searched_before_it_is_converted():
    body = document(*[text(50, 50, LINE)] * 70, cells(ROWS, XS))
    view = from_bytes(body, "", f"{URL}#search=autumn%20locks").full
    assert table_of(view) == ROWS
    assert "all 71 pages were searched" in told(view)


def test_a_table_keeps_its_header_on_the_next_page():
    more = [["Mill", "1", "2", "3"], ["Moor", "4", "5", "6"], ["Tail", "7", "8", "9"]]
    other = [["Boat", "Length", "Beam", "Draught"], *more]
    pages = [
        cells(rows, XS) + text(300, 780, str(at)) for at, rows in enumerate((ROWS, more, other))
    ]
    assert table_of(read(*pages)) == [*ROWS, ROWS[0], *more, *other]


def test_a_table_of_sentences_between_three_rules():
    rows = [
        ["Lock", "What the keeper found"],
        ["mill", "The top gates had rotted down to the iron straps"],
        ["moor", "The brickwork was sound and needed no work at all"],
        ["tail", "The paddles had been taken away to another lock"],
    ]
    rules = "".join(rule(50, y, 450, y) for y in (88, 104, 152))
    assert table_of(read(cells(rows, XS[:2]) + rules + PROSE)) == rows


def test_a_table_of_sentences_without_rules():
    rows = [
        ["Option", "Meaning", "Default"],
        ["--fill", "Fills the chamber from the pound above it", "on"],
        ["--drain", "Drains the chamber as fast as it can", ""],
        ["--wait", "Waits until the levels are equal on both sides", "off"],
    ]
    assert table_of(read(cells(rows, [55, 155, 400]) + PROSE)) == rows


def test_a_sidebar_is_not_mixed_into_the_text():
    side = "".join(text(50, 100 + 12 * at, word) for at, word in enumerate(["Ada", "Bob", "Cy"]))
    main = "".join(text(200, 100 + 12 * at, LINE) for at in range(4))
    assert read(side + main).text.split("\n\n")[1:] == ["Ada\nBob\nCy", " ".join([LINE] * 4)]


def test_a_space_that_is_made_by_spacing_letters():
    page = "BT /F 10 Tf 50 700 Td (an) Tj 2.5 Tc (yc) Tj 0 Tc [250 (ommand)] TJ ET"
    assert read(page).text.endswith("any command")


def test_code_is_known_by_the_widths_of_its_letters():
    page = text(50, 100, "shut gates", font="M") + text(68, 112, "draw paddles", font="M")
    assert "```\nshut gates\n  draw paddles\n```" in read(page + PROSE).text


def test_paragraphs_and_hyphens():
    lines = [
        (50, f"{LINE} and the well-"),
        (50, f"known {LINE} pad-"),
        (50, "dles, as is well known."),
        (65, "Then * is drawn."),
    ]
    view = read("".join(text(x, 100 + 12 * at, line) for at, (x, line) in enumerate(lines)))
    assert view.text.split("\n\n")[1:] == [
        f"{LINE} and the well-known {LINE} paddles, as is well known.",
        "Then * is drawn.",
    ]


def test_a_picture_of_a_page():
    body = document("", patch(0, 0, 600, 400))
    png, pages = draw_page(body, 2)
    assert (pages, struct.unpack(">II", png[16:24])) == (2, (1176, 1568))
    pixels = Image.open(io.BytesIO(png)).tobytes()
    assert (pixels[:3], pixels[-3:], len(pixels)) == (bytes(3), b"\xff" * 3, 1568 * 3 * 1176)
    with pytest.raises(CamoufoxError, match="from 1 to 2"):
        draw_page(body, 3)
