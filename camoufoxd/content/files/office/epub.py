"""Takes hidden elements out of an EPUB. anydoc knows `display: none`, but not the attribute."""

from contextlib import suppress

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.files.office.package import Package


def prepare(package: Package) -> None:
    for name, part in list(package.parts.items()):
        if name.endswith((".xhtml", ".html", ".htm")) and b" hidden=" in part:
            # A chapter that is not well formed can still be converted.
            with suppress(CamoufoxError), package.editing(name) as root:
                for element in root.findall(".//*[@hidden]"):
                    package.hide(element)
