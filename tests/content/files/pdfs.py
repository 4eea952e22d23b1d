"""Small PDFs, written by hand. Places are in points from the top left corner."""

HEIGHT = 800
_HEBREW_AND_ARABIC = [*map(chr, range(0x5D0, 0x5EB)), *map(chr, range(0x621, 0x64B))]
_LETTERS = [*_HEBREW_AND_ARABIC, *"0123456789 あいうえおかきく。"]


def text(x, y, words, size=10, font="F", before=""):
    return f"q {before} BT /{font} {size} Tf {x} {HEIGHT - y} Td ({words}) Tj ET Q\n"


def right_to_left(right, y, words):
    """As files store it: from the left. Numbers in `words` are therefore given backwards."""
    codes = bytes(_LETTERS.index(letter) + 1 for letter in reversed(words)).hex()
    return f"BT /R 10 Tf {right - 5 * len(words)} {HEIGHT - y} Td <{codes}> Tj ET\n"


def vertical(x, top, letters):
    return "".join(right_to_left(x, top + 10 * at, letter) for at, letter in enumerate(letters))


def rule(x0, y0, x1, y1):
    return f"{x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S\n"


def patch(x, y, width, height, grey=0):
    return f"q {grey} g {x} {HEIGHT - y - height} {width} {height} re f Q\n"


def picture():
    return "q 600 0 0 800 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 80f0> EI Q\n"


def cells(rows, xs, top=100, step=16):
    return "".join(
        text(x, top + step * at, cell)
        for at, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=True)
        if cell
    )


def field(x, y, width, entries):
    box = f"{x} {HEIGHT - y - 4} {x + width} {HEIGHT - y + 10}"
    return f"<< /Type /Annot /Subtype /Widget /Rect [{box}] /DA (/F 10 Tf) {entries} >>"


def _stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def document(*pages, fields=(), trailer="", page=""):
    pairs = " ".join(f"<{at:02x}> <{ord(each):04x}>" for at, each in enumerate(_LETTERS, 1))
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /{} {} >>".format
    widths = f"/FirstChar 0 /LastChar 99 /Widths [{' 500' * 100}] /ToUnicode 3 0 R"
    wide = " 900" * 128
    names = f"/Encoding << /Differences [1 {'/x' * 99}] >>"
    fonts = f"/F {font('Helvetica', '')} /B {font('Helvetica-Bold', '')}"
    fonts += f" /M {font('Plain', f'/FirstChar 0 /LastChar 127 /Widths [{wide}]')}"
    fonts += (
        " /U << /Type /Font /Subtype /Type3 /FontMatrix [0.001 0 0 0.001 0 0]"
        f" /FontBBox [0 0 500 900] /CharProcs << /g 5 0 R >> /FirstChar 0 /LastChar 99"
        f" /Widths [{' 500' * 100}] /Encoding << /Differences [0 {'/g' * 100}] >> >>"
    )
    widgets = " ".join(f"{6 + at} 0 R" for at in range(len(fields)))
    first = 6 + len(fields)
    kids = " ".join(f"{first + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{widgets}] >>"
        " /OCProperties << /OCGs [4 0 R] /D << /OFF [4 0 R] >> >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 600 {HEIGHT}]"
        f" /Resources << /Font << {fonts} /R {font('Arial', widths + names)} >>"
        " /Properties << /Off 4 0 R >> /ExtGState << /Clear << /ca 0 >> >> >> >>",
        _stream(f"begincmap {len(_LETTERS)} beginbfchar {pairs} endbfchar endcmap"),
        "<< /Type /OCG /Name (Off) >>",
        _stream("500 0 0 0 400 900 d1 0 0 400 900 re f"),
        *fields,
    ]
    for content in pages:
        own = f"/Contents {len(objects) + 2} 0 R /Annots [{widgets}] {page}"
        objects += [f"<< /Type /Page /Parent 2 0 R {own} >>", _stream(content)]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF".encode()
