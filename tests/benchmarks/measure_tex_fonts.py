"""Measures the glyphs of TeX's standard fonts, and rewrites content/files/pdf/text/tex_fonts.json.

    python -m tests.benchmarks.measure_tex_fonts

It needs pdfTeX and METAFONT (Debian's texlive-latex-base).
"""

import json
import subprocess
import tempfile
from ctypes import c_double
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from camoufoxd.content.files.pdf.text.tex_fonts import FONTS, SHAPES_FILE

POINTS = 9.963


def measure(name, count, folder):
    """Sets one glyph on each page. Without a map file, pdfTeX makes bitmap fonts."""
    pages = "".join(rf"\shipout\hbox{{\f\char{code}}}" for code in range(count))
    source = rf"\pdfmapfile{{}}\font\f={name} at 10pt {pages}\end"
    (folder / "glyphs.tex").write_text(source)
    command = ["pdftex", "-interaction=batchmode", "glyphs.tex"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return [shape_on(page.get_textpage()) for page in pypdfium2.PdfDocument(folder / "glyphs.pdf")]


def shape_on(text_page):
    if not text_page.count_chars():
        return [0, 0, 0]
    x, y = c_double(), c_double()
    raw.FPDFText_GetCharOrigin(text_page, 0, x, y)
    _, bottom, right, top = text_page.get_charbox(0)
    return [
        round(100 * each / POINTS) for each in (right - x.value, top - y.value, bottom - y.value)
    ]


def main():
    with tempfile.TemporaryDirectory() as folder:
        shapes = {font.name: measure(font.name, len(font.encoding), Path(folder)) for font in FONTS}
    lines = (f'"{name}":{json.dumps(each, separators=(",", ":"))}' for name, each in shapes.items())
    SHAPES_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
