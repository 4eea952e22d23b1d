"""Builds small office files, and reads them."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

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


def read(body):
    view = from_bytes(body, "application/octet-stream", "https://example.com/get").full
    assert "HIDDEN" not in view.text
    return view


WORKS = docx(f"<w:p>{run('Works')}</w:p>")
