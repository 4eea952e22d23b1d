"""A PDF's characters: TeX's fonts, formulas, footnotes, links, unknown fonts and OCR."""

import shutil
from pathlib import Path

import pypdfium2
import pytest

from camoufox_client.wire import CamoufoxError
from tests.content.files.pdfs import HEIGHT, document, rule, text, vertical
from tests.support.documents import from_bytes

NOTICE = "Boats going uphill have the right of way at the narrows"
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="no Tesseract")


def read(body):
    return from_bytes(body, "", "https://example.com/a")


def told(view):
    return " ".join(map(str, view.notes))


@pytest.fixture(scope="module")
def tex():
    return read((Path(__file__).parent / "samples/bitmap_fonts.pdf").read_bytes())


@pytest.fixture
def without_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")


@pytest.mark.parametrize(
    "expected",
    [
        "# 1 Water in the pound",
        "2–3 mg of dye—“no more”—for each litre, said Müller at the café.",
        "The office has a waffle overflow",
        "10^3, or 2 × 10^−4 lockfuls of H_{2}O",
        "α = 0.6, Δh = −4 cm, a ≠ b, x ≤ y ± 1, x^2_i + y_{i+1}, β̂, x̄, e^{x^2} and x ∉ S",
        "√(2gh) metres a second, through 3/8 inch or 2 1/2 cm on the 1st of May, at 20°C for £5",
        "x = (−b ± √(b^2 − 4ac))/(2a)",
        "∑_{i=1}^n ( x_i/n )^2 + ∫_0^1 f(t) dt + (8)^{1/3}",
        "The rise is 12[^1] feet, built in 1894.[^2]",
        "[^1]: Measured at the tail.\n\n[^2]: By 27 masons.",
        "chamber and trimmed the hedges",
        "```\nfor (i = 0; i < n; i++) {\n    a[i] = b[i] * 2;   /* double */",
        "*/\n\n    puts(\"it's `x`",
        "- First thing\n- Second thing",
        "| mill race | 3/8 | new leaf |\n| quarry | 1/2 |  |\n| moor top |  | tie rods |",
        "[the list of stoppages](https://example.com/a_b?x=%281%29) and https://example.com/plain.",
    ],
)
def test_tex_without_unicode_maps(tex, expected):
    assert expected in tex.full.text


def test_links_are_listed(tex):
    assert [link.text for link in tex.links] == [
        "the list of stoppages",
        "https://example.com/plain",
    ]
    assert not tex.full.notes


def test_a_script_inside_a_word():
    page = text(50, 50, "10") + text(61.2, 46, "3", 7) + text(65.2, 50, ",")
    assert read(document(page)).full.text.endswith("10^3,")


def test_an_overline_stays_on_its_digit():
    page = text(50, 50, "0.3,") + rule(58.3, 42, 63.9, 42)
    assert read(document(page)).full.text.endswith("0.3\u0305,")


def test_a_sum_under_a_line_is_no_fraction():
    page = text(50, 50, "120") + rule(50, 52, 66.7, 52) + text(50, 62, "450")
    assert "/" not in read(document(page)).full.text


def test_vertical_lines_run_from_right_to_left():
    page = vertical(300, 100, "あいうえおかきく。") + vertical(280, 100, "くきかおえ。")
    assert read(document(page)).full.text.split()[6:] == ["あいうえおかきく。", "くきかおえ。"]


def in_glyph_order(x, y, words):
    """In a font of boxes, whose codes are 29 below ASCII as a TrueType font's glyph numbers are."""
    codes = bytes(ord(letter) - 29 for letter in words).hex()
    return f"BT /U 14 Tf {x} {HEIGHT - y} Td <{codes}> Tj ET\n"


def test_an_unknown_font_is_not_passed_off_as_text(without_tesseract):
    view = read(document(text(50, 50, "Known") + in_glyph_order(50, 100, NOTICE))).full
    assert view.text.endswith("which was not read.)\n\nKnown\n\n\ufffd")
    assert "no Unicode map" in told(view)
    with pytest.raises(CamoufoxError, match=r"no Unicode map.*install Tesseract"):
        read(document(in_glyph_order(50, 100, NOTICE)))


def scan(before=""):
    page = before + "".join(text(50, 300 + 30 * at, NOTICE, 16) for at in range(2))
    bitmap = pypdfium2.PdfDocument(document(page))[0].render(scale=2, grayscale=True)
    size = f"/W {bitmap.width} /H {bitmap.height} /BPC 8 /CS /G /F /AHx"
    return f"q 600 0 0 {HEIGHT} 0 0 cm BI {size} ID {bytes(bitmap.buffer).hex()}> EI Q\n"


@needs_tesseract
@pytest.mark.parametrize("turned", ["", "0 1 -1 0 800 100 cm\n"], ids=["upright", "on its side"])
def test_a_stamped_scan_is_read_by_ocr(turned):
    view = read(document(scan(turned) + text(50, 780, "Copy 0417"))).full
    assert view.text.count(NOTICE) == 2
    assert view.text.count("Copy 0417") == 1
    assert "by OCR" in told(view)


def test_a_scan_says_what_to_install(without_tesseract):
    view = read(document(scan() + text(50, 780, "Copy 0417"))).full
    assert "is mostly a picture" in view.text
    assert "install Tesseract" in told(view)


def test_fractions_inside_fractions_and_exponents():
    found = read((Path(__file__).parent / "samples/fractions.pdf").read_bytes()).full.text
    assert "y = ((a+b)/2)/(c/d) + e^{x/2}" in found
    assert "or (1/2)/3 of it" in found
    assert found.endswith("(x + 1/2)/(y − 3/4)")
