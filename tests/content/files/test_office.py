"""Word, Excel, PowerPoint, their OpenDocument twins and EPUB, written by hand."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.files.office import package
from camoufoxd.notes import files as notes
from tests.support.documents import from_bytes

OOXML = "http://schemas.openxmlformats.org"
LINKS = f"{OOXML}/officeDocument/2006/relationships"
SPACES = (
    f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
    f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns="{OOXML}/spreadsheetml/2006/main" '
    f'xmlns:r="{LINKS}"'
)


def zipped(parts):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed.getvalue()


def links(*pairs):
    listed = "".join(
        f'<Relationship Id="r{at}" Type="{LINKS}/{kind}" Target="{target}"/>'
        for at, (kind, target) in enumerate(pairs)
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{listed}</Relationships>'


def ooxml(parts):
    """The first part is the main one."""
    named = {name: part.replace(">", f" {SPACES}>", 1) for name, part in parts.items()}
    named |= {name: part for name, part in parts.items() if name.endswith(".rels")}
    start = links(("officeDocument", next(iter(parts))))
    return zipped({"[Content_Types].xml": "<Types/>", "_rels/.rels": start, **named})


def run(words, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def docx(body, comments=""):
    styles = (
        '<w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Derived"><w:basedOn w:val="Base"/></w:style>'
    )
    return ooxml(
        {
            "word/document.xml": f"<w:document><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": links(("styles", "styles.xml")),
            "word/styles.xml": f"<w:styles>{styles}</w:styles>",
            "word/comments.xml": f"<w:comments>{comments}</w:comments>",
        }
    )


def odf(kind, body, styles="", chart=""):
    names = {name: name for name in ("office", "text", "table", "style", "presentation")}
    spaces = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for short, name in (names | {"draw": "drawing"}).items()
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": content,
            "Object 1/content.xml": f"<document {spaces}><chart>{chart}</chart></document>",
        }
    )


def read(body):
    view = from_bytes(body, "application/octet-stream", "https://example.com/get").full
    assert "HIDDEN" not in view.text
    return view


def test_word():
    hidden = ("<w:vanish/>", '<w:rStyle w:val="Derived"/>', '<w:color w:val="FFFFFF"/>')
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="H"/></w:pPr>{run("Works")}</w:p>'
        f"<w:p>{run('Drain ')}{''.join(run('HIDDEN', look) for look in hidden)}{run('it')}</w:p>"
        f'<w:p><w:pPr><w:pStyle w:val="Derived"/></w:pPr>{run("HIDDEN")}'
        + run("Shown", '<w:vanish w:val="0"/>')
        + "</w:p>"
    )
    view = read(docx(body))
    assert (view.text, view.sections[0].title) == ("# Works\n\nDrain it\n\nShown", "Works")
    assert "left out" in str(view.notes[0])


def test_excel():
    codes = ["d mmm yyyy", "dd/mm/yy h:mm AM/PM", "0.0%"]
    formats = "".join(
        f'<numFmt numFmtId="{170 + n}" formatCode="{c}"/>' for n, c in enumerate(codes)
    )
    used = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 170, 171, 172, 14))
    values = enumerate((45356, 45356.625, 0.255, 45356), 1)
    row = "".join(f'<c s="{style}"><v>{value}</v></c>' for style, value in values)
    words = '<c t="inlineStr"><is><t>{}</t></is></c>'.format
    sheets = {"Tolls": row + "<c><f>1+1</f></c>", "Secret": words("HIDDEN"), "Last": words("End")}
    listed = "".join(
        f'<sheet name="{name}" r:id="r{at}" state="{"hidden" if at == 1 else "visible"}"/>'
        for at, name in enumerate(sheets)
    )
    targets = [("worksheet", f"worksheets/{name}.xml") for name in sheets]
    view = read(
        ooxml(
            {
                "xl/workbook.xml": f"<workbook><sheets>{listed}</sheets></workbook>",
                "xl/_rels/workbook.xml.rels": links(*targets, ("styles", "styles.xml")),
                "xl/styles.xml": f"<styleSheet><numFmts>{formats}</numFmts>"
                f"<cellXfs>{used}</cellXfs></styleSheet>",
                **{
                    f"xl/worksheets/{name}.xml": f"<worksheet><sheetData>"
                    f"<row>{cells}</row></sheetData></worksheet>"
                    for name, cells in sheets.items()
                },
            }
        )
    )
    assert "| 5 Mar 2024 | 05/03/24 3:00 PM | 25.5% | 2024-03-05 |" in view.text
    assert [section.title for section in view.sections] == ["Tolls", "Last"]
    assert view.notes == [notes.hidden_left_out(), notes.formulas_uncomputed(1)]


def test_powerpoint():
    def shape(words, role="body", marks=""):
        return (
            f'<p:sp><p:nvSpPr><p:cNvPr id="1" {marks}/><p:nvPr><p:ph type="{role}"/></p:nvPr>'
            f"</p:nvSpPr><p:txBody><a:p><a:r><a:t>{words}</a:t></a:r></a:p></p:txBody></p:sp>"
        )

    def slide(shapes, tag="p:sld", marks=""):
        return f"<{tag} {marks}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></{tag}>"

    listed = "".join(f'<p:sldId id="{256 + at}" r:id="r{at}"/>' for at in range(3))
    view = read(
        ooxml(
            {
                "ppt/presentation.xml": f"<p:presentation><p:sldIdLst>{listed}</p:sldIdLst>"
                "</p:presentation>",
                "ppt/_rels/presentation.xml.rels": links(
                    *(("slide", f"slides/{n}.xml") for n in "cba")
                ),
                "ppt/slides/c.xml": slide(
                    shape("Locks", "title") + shape("HIDDEN", marks='hidden="1"')
                ),
                "ppt/slides/_rels/c.xml.rels": links(("notesSlide", "../notes.xml")),
                "ppt/notes.xml": slide(shape("Speak up"), "p:notes"),
                "ppt/slides/b.xml": slide(shape("HIDDEN"), marks='show="0"'),
                "ppt/slides/a.xml": slide(shape("Weirs")),
            }
        )
    )
    assert view.text == "## Slide 1: Locks\n\n> Speaker's notes: Speak up\n\n## Slide 3\n\nWeirs"


def test_greek_from_the_symbol_font_on_a_slide():
    runs = '<a:r><a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>5 \uf06dm</a:t></a:r>'
    shape = f"<p:sp><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"
    parts = {
        "ppt/presentation.xml": '<p:presentation><p:sldIdLst><p:sldId id="256" r:id="r0"/>'
        "</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": links(("slide", "a.xml")),
        "ppt/a.xml": f"<p:sld><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>",
    }
    assert read(ooxml(parts)).text.endswith("5 μm")


def test_open_document():
    style = (
        '<style:style style:name="T" style:family="text">'
        '<style:text-properties text:display="none"/></style:style>'
    )
    body = (
        '<text:h text:outline-level="1">Works</text:h>'
        '<text:p>Drain <text:span text:style-name="T">HIDDEN</text:span>it</text:p>'
        '<text:section text:display="none"><text:p>HIDDEN</text:p></text:section>'
    )
    assert read(odf("text", body, style)).text == "# Works\n\nDrain it"

    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    sheet = (
        '<table:table table:name="Tolls"><table:table-column/>'
        '<table:table-column table:visibility="collapse"/><table:table-column/>'
        f"<table:table-row>{cell('Coal')}{cell('HIDDEN')}{cell('25%')}</table:table-row>"
        f'<table:table-row table:visibility="collapse">{cell("HIDDEN")}</table:table-row>'
        "</table:table>"
    )
    assert "| Coal |  | 25% |" in read(odf("spreadsheet", sheet)).text

    frame = "<draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>".format
    slide = f"{frame('Weirs')}<presentation:notes>{frame('Speak up')}</presentation:notes>"
    shown = read(odf("presentation", f"<draw:page>{slide}</draw:page>")).text
    assert shown == "## Slide 1\n\nWeirs\n\n> Speaker's notes: Speak up"

    data = f"<table:table><table:table-row>{cell('May')}{cell('4')}</table:table-row></table:table>"
    slide = '<draw:page><draw:frame><draw:object href="./Object 1"/></draw:frame></draw:page>'
    assert "| May | 4 |" in read(odf("presentation", slide, chart=data)).text


def test_a_comment_stands_in_its_place_and_is_told_from_the_text():
    said = f'<w:comment w:id="3"><w:p>{run("Why?")}{run("HIDDEN", "<w:vanish/>")}</w:p></w:comment>'
    body = f'<w:p>{run("Drain")}<w:r><w:commentReference w:id="3"/></w:r>{run("it")}</w:p>'
    assert read(docx(body, said)).text == "Drain (Comment: Why?) it"
    said = "<office:annotation><creator>Keeper</creator><text:p>Why?</text:p></office:annotation>"
    assert read(odf("text", f"<text:p>Drain{said}it</text:p>")).text == "Drain (Comment: Why?) it"


def test_epub():
    view = read(
        zipped(
            {
                "mimetype": "application/epub+zip",
                "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/>'
                "</rootfiles></container>",
                "book.opf": '<package><manifest><item id="a" href="a.xhtml" '
                'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine>'
                "</package>",
                "a.xhtml": "<html><body><h1>Locks</h1><p>Drain it</p>"
                '<p style="display:none">HIDDEN</p><p hidden="">HIDDEN</p></body></html>',
            }
        )
    )
    assert view.text == "# Locks\n\nDrain it"


WORKS = docx(f"<w:p>{run('Works')}</w:p>")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (WORKS[:-60], "incomplete"),
        (docx("<w:p>"), "damaged"),
        (docx(""), "no text"),
        (zipped({"mimetype": "x", "META-INF/manifest.xml": "<encryption-data/>"}), "password"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + "EncryptedPackage".encode("utf-16-le"), "password"),
        (zipped({"a.txt": "a" * 99}), "an archive"),
    ],
)
def test_what_cannot_be_read_says_why(body, said):
    with pytest.raises(CamoufoxError, match=f"unreadable_content.*{said}.*`download`"):
        read(body)


def test_a_bomb_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(CamoufoxError, match=r"too_large.*unpacked"):
        read(docx(" " * 2**20))


def test_entities_are_not_fetched(tmp_path):
    (tmp_path / "secret").write_text("HIDDEN")
    with ZipFile(BytesIO(docx(f"<w:p>{run('Works &x;')}</w:p>"))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    declared = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    parts["word/document.xml"] = declared.encode() + parts["word/document.xml"]
    assert "Works" in read(zipped(parts)).text


def xlsx(sheet, strings="", styles=""):
    return ooxml(
        {
            "xl/workbook.xml": '<workbook><sheets><sheet name="A" r:id="r0"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": links(("worksheet", "/xl/worksheets/a.xml")),
            "xl/worksheets/a.xml": f"<worksheet>{sheet}</worksheet>",
            "xl/sharedStrings.xml": f"<sst>{strings}</sst>",
            "xl/styles.xml": f"<styleSheet>{styles}</styleSheet>",
        }
    )


def test_a_sheet_with_merged_hidden_and_far_cells():
    raised = '<r><t>m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r>'
    sheet = (
        '<cols><col min="3" max="3" hidden="1"/></cols><sheetData>'
        '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>'
        '<row><c r="B2"><v>0.30000000000000004</v></c></row>'
        '<row hidden="1"><c t="s"><v>2</v></c></row>'
        '<row r="1048576"><c r="XFD1048576"><v>7</v></c></row>'
        '</sheetData><mergeCells><mergeCell ref="A1:A2"/></mergeCells>'
    )
    view = read(xlsx(sheet, f"<si><t>Mill</t></si><si>{raised}</si><si><t>HIDDEN</t></si>"))
    assert view.text.splitlines() == [
        "| Mill | m^3 |  |  |",
        "| --- | --- | --- | --- |",
        "| Mill | 0.3 |  |  |",
        "|  |  |  |  |",
        "|  |  |  | 7 |",
    ]
    assert len(view.notes) == 2


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        (0, 1234567890123456, "1234567890123456"),
        ("General", 2.5, "2.5"),
        (31, 45356, "2024-03-05"),
        ("[$-411]ggge年m月d日", 45356, "2024-03-05"),
        ("yyyy年m月d日", 45356, "2024年3月5日"),
        ("dd.mm.yyyy", 45356, "05.03.2024"),
        ("m:ss.00", 83.46 / 86_400, "1:23.46"),
        ("#,##0.00 €", 1234.5, "1,234.50 €"),
        ("[$€-407] 0.0_€", 2, "€ 2.0"),
    ],
)
def test_a_number_is_shown_as_its_cell_shows_it(code, value, shown):
    styles = (
        f'<numFmts><numFmt numFmtId="170" formatCode="{code}"/></numFmts>'
        f'<cellXfs><xf numFmtId="{170 if isinstance(code, str) else code}"/></cellXfs>'
    )
    sheet = f"<sheetData><row><c><v>{value}</v></c></row></sheetData>"
    assert read(xlsx(sheet, styles=styles)).text.startswith(f"| {shown} |")


def test_a_title_above_a_sheets_header():
    cell = '<c t="str"><v>{}</v></c>'.format
    rows = f"<row>{cell('Tolls')}</row><row/><row>{cell('Lock')}{cell('Rise')}</row>"
    assert read(xlsx(f"<sheetData>{rows}</sheetData>")).text.startswith("Tolls\n\n| Lock | Rise |")


def test_words_changes_scripts_and_merged_cells():
    def cell(words, merge=""):
        return f"<w:tc><w:tcPr>{merge}</w:tcPr><w:p>{run(words)}</w:p></w:tc>"

    raised = '<w:vertAlign w:val="superscript"/>'
    first = cell("Mill", '<w:vMerge w:val="restart"/>')
    body = (
        f"<w:p>{run('Stay ')}<w:del><w:r><w:delText>14</w:delText></w:r></w:del>"
        f"<w:ins>{run('7')}{run('HIDDEN', '<w:vanish/>')}</w:ins></w:p>"
        f"<w:p>{run('10')}{run('1', raised)}{run('2', raised)}</w:p>"
        f"<w:tbl><w:tr>{first}{cell('Top')}</w:tr>"
        f"<w:tr>{cell('', '<w:vMerge/>')}{cell('Tail')}</w:tr></w:tbl>"
    )
    view = read(docx(body))
    assert view.text.startswith("Stay (Deleted: 14)(Inserted: 7)\n\n10^12\n")
    assert view.text.endswith("| Mill | Tail |")
    assert "tracked changes" in str(view.notes[-1])


def symbol(code, font="Symbol"):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


@pytest.mark.parametrize(
    ("following", "expected"),
    [
        ("<w:r><w:noBreakHyphen/></w:r>" + run("3"), "2-3"),
        (symbol("F06D") + run("g"), "2μg"),
        (symbol("F0FE", "Wingdings"), "2☑"),
        (run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "2μg"),
        (run("3", '<w:position w:val="8"/><w:sz w:val="14"/>'), "2^3"),
        (
            f"<w:r><w:ruby><w:rt>{run('ひと')}</w:rt><w:rubyBase>{run('人')}</w:rubyBase></w:ruby></w:r>",
            "2人(ひと)",
        ),
        (
            "<w:r><w:fldChar><w:ffData><w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox>"
            "</w:ffData></w:fldChar></w:r>",
            "2☑",
        ),
    ],
)
def test_what_word_does_not_store_as_plain_text(following, expected):
    assert read(docx(f"<w:p>{run('2')}{following}</w:p>")).text == expected


def test_raised_digits_in_rtf():
    assert read(rb"{\rtf1 10{\super\fs20 3} and 5\super\nosupersub 6\par}").text == "10^3 and 56"


def test_words_page_headers():
    used = (
        '<w:sectPr><w:headerReference w:type="default" r:id="r0"/>'
        '<w:headerReference w:type="first" r:id="r1"/><w:footerReference r:id="r2"/></w:sectPr>'
    )
    parts = {
        "word/document.xml": f"<w:document><w:body><w:p>{run('Works')}</w:p>{used}</w:body>"
        "</w:document>",
        "word/_rels/document.xml.rels": links(
            ("header", "header1.xml"), ("header", "header2.xml"), ("footer", "footer1.xml")
        ),
        "word/header1.xml": f"<w:hdr><w:p>{run('SUPER')}{run('SEDED')}</w:p></w:hdr>",
        "word/header2.xml": f"<w:hdr><w:p>{run('HIDDEN, as no page has it')}</w:p></w:hdr>",
        "word/footer1.xml": f"<w:ftr><w:p>{run('Page 1 of 2')}</w:p></w:ftr>",
    }
    assert read(ooxml(parts)).text == "Page header: SUPERSEDED\n\nWorks"


def test_open_documents_merged_and_far_cells():
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>".format
    row = "<table:table-row>{}</table:table-row>".format
    sheet = (
        row(cell('table:number-rows-spanned="2"', "Mill") + cell("", "Top"))
        + row("<table:covered-table-cell/>" + cell("", "Tail"))
        + '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/>'
        + "</table:table-row>"
        + row('<table:table-cell table:number-columns-repeated="16000"/>' + cell("", "Stray"))
    )
    text = read(odf("spreadsheet", f"<table:table>{sheet}</table:table>")).text
    assert "| Mill | Tail |" in text
    assert text.endswith("| Stray |")
