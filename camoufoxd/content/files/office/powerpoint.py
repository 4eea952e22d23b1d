"""Numbers a PowerPoint file's slides, and takes out the hidden ones and hidden shapes."""

import posixpath

from lxml import etree

from camoufoxd.content.files.office.package import Package, attribute, drop
from camoufoxd.content.html.dom import Element

# Written into each slide as a title, since anydoc does not say where one begins.
SLIDE_MARK = "\ue000Slide"


def prepare(package: Package) -> None:
    links = package.tree("ppt/_rels/presentation.xml.rels")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    with package.editing("ppt/presentation.xml") as root:
        for number, entry in enumerate(root.findall("{*}sldIdLst/{*}sldId"), 1):
            link = next((value for key, value in entry.items() if key.endswith("}id")), None)
            name = posixpath.normpath(posixpath.join("/ppt", targets.get(link, "")))[1:]
            with package.editing(name) as slide:
                if slide.get("show") in ("0", "false"):
                    package.hides_text = True
                    drop(entry)
                for shape in list(slide.iter("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}pic")):
                    if attribute(shape.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
                        package.hide(shape)
                _mark_slide(slide, number)


def _mark_slide(slide: Element, number: int) -> None:
    if (shapes := slide.find("{*}cSld/{*}spTree")) is None:
        return
    namespace = etree.QName(shapes).namespace or ""
    shape = etree.SubElement(shapes, f"{{{namespace}}}sp")
    _nested(shape, namespace, "nvSpPr", "nvPr", "ph").set("type", "title")
    text = _nested(shape, namespace, "txBody")
    run = _nested(text, namespace.replace("presentationml", "drawingml"), "p", "r", "t")
    run.text = f"{SLIDE_MARK} {number}"
    shapes.insert(0, shape)


def _nested(parent: Element, namespace: str, *names: str) -> Element:
    for name in names:
        parent = etree.SubElement(parent, f"{{{namespace}}}{name}")
    return parent
