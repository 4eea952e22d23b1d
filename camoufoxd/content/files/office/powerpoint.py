"""Numbers a PowerPoint file's slides, and takes out the hidden ones and hidden shapes."""

from lxml import etree

from camoufoxd.content.files.office.merged_cells import fill_slide_table
from camoufoxd.content.files.office.package import Package, append_nested, attribute, drop
from camoufoxd.content.files.office.superscripts import mark_scripts
from camoufoxd.content.files.symbol_fonts import as_drawn
from camoufoxd.content.html.dom import Element

# Written into each slide as a title, since anydoc does not say where one begins.
SLIDE_MARK = "\ue000Slide"


def prepare(package: Package) -> None:
    slides = package.related("ppt/presentation.xml")
    with package.editing("ppt/presentation.xml") as root:
        for number, entry in enumerate(root.findall("{*}sldIdLst/{*}sldId"), 1):
            link = next((value for key, value in entry.items() if key.endswith("}id")), None)
            with package.editing(slides.get(link, "")) as slide:
                if slide.get("show") in ("0", "false"):
                    package.hides_text = True
                    drop(entry)
                prepare_shapes(slide, package)
                _mark_slide(slide, number)


def prepare_shapes(root: Element, package: Package) -> None:
    """For those of a slide, or of a drawing on a sheet."""
    for shape in list(root.iter("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}pic")):
        if attribute(shape.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
            package.hide(shape)
    for run in root.iter("{*}r"):
        _spell_out(run)
    for paragraph in root.iter("{*}p"):
        mark_scripts(paragraph.iterfind("{*}r"), _position_of)
    for table in root.iter("{*}tbl"):
        fill_slide_table(table)


def _spell_out(run: Element) -> None:
    """A run has one font for letters, and another for the private use area."""
    latin, private = (
        attribute(run.find(f"{{*}}rPr/{{*}}{name}"), "typeface") for name in ("latin", "sym")
    )
    for text in run.iterfind("{*}t"):
        text.text = "".join(
            as_drawn(c, latin if c < "\uf000" else private) for c in text.text or ""
        )


def _position_of(run: Element) -> str | None:
    shift = attribute(run.find("{*}rPr"), "baseline") or "0"
    if shift.rstrip("%") == "0":
        return None
    return "subscript" if shift.startswith("-") else "superscript"


def _mark_slide(slide: Element, number: int) -> None:
    if (shapes := slide.find("{*}cSld/{*}spTree")) is None:
        return
    shape = append_nested(shapes, "sp")
    append_nested(shape, "nvSpPr", "nvPr", "ph").set("type", "title")
    drawing = (etree.QName(shapes).namespace or "").replace("presentationml", "drawingml")
    run = append_nested(append_nested(shape, "txBody"), "p", "r", "t", namespace=drawing)
    run.text = f"{SLIDE_MARK} {number}"
    shapes.insert(0, shape)
