"""Word, PowerPoint, OpenDocument and EPUB files."""

import gzip
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.files.office import package
from camoufoxd.notes import files as notes
from tests.content.files.offices import WORKS, docx, links, odf, ooxml, read, run, zipped
from tests.support.documents import from_bytes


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


def test_changes_symbols_and_scripts_in_an_old_word_file():
    """LibreOffice saved the sample as Word 97."""
    body = (Path(__file__).parent / "samples/formats.doc").read_bytes()
    view = from_bytes(body, "application/msword", "https://example.com/a.doc").full
    assert view.text.startswith(
        "Stay (Deleted: 14)(Inserted: 7) days, or 2-3. Take 5 μg or 6 μg. "
        "It is 12^2 feet of H_{2}O."
    )
    assert view.notes == [notes.hidden_unchecked(), notes.tracked_changes()]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        # Its long strings go on in further records.
        ("formats.xls.gz", ["| 10^3 per ml |", "| H_{2}O | 5 μg |", "я 10^-6 |", "a 10^-6 |"]),
        ("formats.ppt.gz", ["Count: 10^3 per ml", "H_{2}O has 5 μg", "Глубина 12^2"]),
    ],
)
def test_symbols_and_scripts_in_old_sheets_and_slides(name, expected):
    """LibreOffice saved the samples as Excel 97 and PowerPoint 97."""
    body = gzip.decompress((Path(__file__).parent / "samples" / name).read_bytes())
    view = from_bytes(body, "application/octet-stream", "https://example.com/file").full
    assert [each for each in expected if each not in view.text] == []
    assert view.notes == [notes.hidden_unchecked()]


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
