"""An element's ARIA role, and the text that it shows."""

from camoufoxd.content.html.dom import Element
from camoufoxd.content.html.tags import BLOCKS, HEADINGS, UNSHOWN

_BY_TAG = {
    **{tag: tag for tag in "article blockquote caption dialog figure form img main".split()},
    **{tag: tag for tag in ("button", "option", "search", "table")},
    **dict.fromkeys(HEADINGS, "heading"),
    **dict.fromkeys(("menu", "ol", "ul"), "list"),
    **dict.fromkeys(("details", "fieldset"), "group"),
    "aside": "complementary",
    "dd": "definition",
    "dt": "term",
    "footer": "contentinfo",
    "header": "banner",
    "hr": "separator",
    "li": "listitem",
    "nav": "navigation",
    "p": "paragraph",
    "pre": "code",
    "progress": "progressbar",
    "select": "combobox",
    "summary": "button",
    "td": "cell",
    "textarea": "textbox",
    "th": "columnheader",
    "tr": "row",
}
_BY_INPUT_TYPE = {
    "checkbox": "checkbox",
    "hidden": "",
    "number": "spinbutton",
    "radio": "radio",
    "range": "slider",
    "search": "searchbox",
    **dict.fromkeys(("button", "file", "image", "reset", "submit"), "button"),
}

NAMED_BY_CONTENT = frozenset(
    """button checkbox heading link menuitem menuitemcheckbox menuitemradio option radio switch
    tab treeitem""".split()
)
FIELDS = frozenset({"canvas", "combobox", "searchbox", "slider", "spinbutton", "textbox"})
# Only known roles are shown: any other value of `role` is invisible text from the page.
_ROLES = {
    *_BY_TAG.values(),
    *NAMED_BY_CONTENT,
    *FIELDS,
    *"""alert alertdialog application feed grid gridcell listbox log math menu menubar note
    radiogroup region rowheader status tablist tabpanel toolbar tooltip tree""".split(),
}


def role_of(element: Element) -> str:
    # The capture sets this on elements that only a script or a style makes into controls.
    if (marked := element.get("data-cfx-role")) in _ROLES:
        return str(marked)
    for given in element.get("role", "").split():
        if given in _ROLES or given in ("none", "presentation"):
            return given if given in _ROLES else ""
    if element.tag == "a":
        return "" if element.get("href") is None else "link"
    if element.tag == "input":
        return _BY_INPUT_TYPE.get(element.get("type", "").lower(), "textbox")
    if element.get("contenteditable") in ("", "true", "plaintext-only"):
        return "textbox"
    return _BY_TAG.get(str(element.tag), "")


def shown_text(element: Element) -> str:
    if element.tag == "img":
        return f" {element.get('alt', '')} "
    if element.tag in UNSHOWN or element.tag in ("select", "textarea"):
        return ""
    inside = "".join(shown_text(child) + (child.tail or "") for child in element)
    gap = " " if element.tag in BLOCKS or element.tag == "br" else ""
    return f"{gap}{element.text or ''}{inside}{gap}"
