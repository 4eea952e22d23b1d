"""Excel workbooks, written by hand."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from camoufoxd.notes import files as notes
from tests.content.files.offices import OOXML, SPACES, links, ooxml, read, xlsx, zipped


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


def unpacked(body):
    with ZipFile(BytesIO(body)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_strict_workbook_with_odd_values_and_settings():
    sheet = (
        '<sheetPr synchVertical="1"/><sheetData><row><c><v>NaN</v></c><c t="b"><v>1</v></c>'
        '<c t="d"><v>2024-03-05</v></c><c t="inlineStr"><v>Mill</v></c><c><v>0</v></c>'
        "</row></sheetData>"
    )
    parts = unpacked(xlsx(sheet))
    parts["xl/worksheets/a.xml"] = parts["xl/worksheets/a.xml"].replace(
        f"{OOXML}/spreadsheetml/2006/main", "http://purl.oclc.org/ooxml/spreadsheetml/main"
    )
    assert read(zipped(parts)).text.startswith("| NaN | TRUE | 2024-03-05 | Mill | 0 |")


def test_a_text_box_on_a_sheet():
    shape = (
        "<sp><nvSpPr><cNvPr {}/></nvSpPr><txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp>"
    )
    shapes = shape.format("", "In thousands") + shape.format('hidden="1"', "HIDDEN")
    parts = unpacked(xlsx("<sheetData><row><c><v>7</v></c></row></sheetData>")) | {
        "xl/worksheets/_rels/a.xml.rels": links(("drawing", "../drawings/drawing1.xml")),
        "xl/drawings/drawing1.xml": f"<wsDr {SPACES}>{shapes}</wsDr>",
    }
    assert read(zipped(parts)).text.endswith("\n\nIn thousands")
