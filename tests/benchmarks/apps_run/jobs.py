"""The jobs. A turn is what a model can send at once, knowing only the answers so far."""

from typing import NamedTuple

from tests.benchmarks.apps_run import apps


class Step(NamedTuple):
    action: str
    # A pattern for the start of the control's name.
    name: str
    text: str = ""
    role: str = r"\w+"


class Turn(NamedTuple):
    steps: list[Step]
    # A pattern for what the model must then have read: the fact it wants, or proof of success.
    reads: str = ""


class ConvertOptions(NamedTuple):
    name: str
    path: str
    turns: list[Turn]


def click(name, role=r"\w+"):
    return Step("click", name, role=role)


def fill(name, text):
    return Step("type", name, text, role="textbox|searchbox|spinbutton")


def turn(*steps, reads=""):
    return Turn(list(steps), reads)


def sign_in(button):
    return turn(
        fill("Username", apps.USER), fill("Password", apps.PASSWORD), click(button, "button")
    )


_GITEA = [
    ConvertOptions(
        "Sign in, file an issue",
        "/user/login?redirect_to=/keeper/canal/issues",
        [
            sign_in("Sign In"),
            turn(click("New Issue")),
            turn(
                fill("Title", "Weir is blocked"),
                fill("Leave a comment", "A tree lies across it."),
                click("Create Issue"),
                reads="#13",
            ),
        ],
    ),
    ConvertOptions(
        "Find an issue, comment, close it",
        "/keeper/canal/issues",
        [
            turn(click("Swing bridge is stiff"), reads="Seen at dawn"),
            turn(fill("Leave a comment", "Greased today."), click("Comment", "button")),
            turn(click("Close Issue"), reads="closed this issue"),
        ],
    ),
    ConvertOptions(
        "Add a label in a dialog",
        "/keeper/canal/labels",
        [
            turn(click("New Label")),
            turn(
                fill("Label name", "winter"),
                fill("#c320f6", "#00aabb"),
                click("Save"),
                reads="4 (?i:labels)",
            ),
        ],
    ),
]
_WAGTAIL = [
    ConvertOptions(
        "Sign in, draft a page",
        "/admin/login/?next=/admin/pages/3/",
        [
            sign_in("Sign in"),
            turn(click("Add child page")),
            turn(
                fill("(?:Page title|Title)(?! tag)", "Winter stoppages"),
                click("Save draft"),
                reads="created",
            ),
        ],
    ),
    ConvertOptions(
        "Add a redirect",
        "/admin/redirects/",
        [
            turn(click("Add redirect")),
            turn(
                fill("Redirect from", "/old-tolls"),
                fill("Redirect to any URL", "https://example.com/tolls"),
                click("Create"),
                reads="added|created",
            ),
        ],
    ),
]
_REACT_ADMIN = [
    ConvertOptions(
        "Page through a list",
        "/?third#/products",
        [
            turn(click("Go to next page"), reads="Steel Pump"),
            turn(click("Go to next page"), reads="Heavy Chain"),
        ],
    ),
    ConvertOptions(
        "Create a record",
        "/?again#/products",
        [
            turn(click("Create")),
            turn(fill("Name", "Tiller pin"), fill("Price", "12"), click("Group", "combobox")),
            turn(click("Cabin", "option")),
            turn(click("Save"), reads="created"),
        ],
    ),
    ConvertOptions(
        "Search, change a price",
        "/#/products",
        [
            turn(fill("Search", "Windlass"), reads="1-5 of 5"),
            turn(click("Edit")),
            turn(fill("Price", "77"), click("Save"), reads="updated"),
        ],
    ),
]
JOBS = {apps.gitea: _GITEA, apps.wagtail: _WAGTAIL, apps.react_admin: _REACT_ADMIN}
