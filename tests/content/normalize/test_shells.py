"""Which pages cannot be searched unrendered."""

import pytest

from camoufoxd.content.convert import from_html
from tests.support.web import PROSE, html

SCRIPT = "<script src=/app.js></script>"
INTRO = f"<h1>Tides</h1>{PROSE[:600]}"
MENU = f"<nav>{'<a href=/page>A page of the manual</a>' * 90}</nav>"


@pytest.mark.parametrize(
    ("body", "is_shell"),
    [
        ("<p>Short, and with no script.</p>", False),
        (f"{INTRO}<script type=application/ld+json>{{}}</script><div id=app></div>", False),
        (f"{INTRO}{SCRIPT}<div id=comments></div>", False),
        (f"{PROSE}{SCRIPT}<div id=app></div>", False),
        (f"<p>Short.</p>{SCRIPT}", True),
        (f"{MENU}<div class=content></div>{SCRIPT}", True),
        (f"{INTRO}<div id=app></div>{SCRIPT}", True),
        (f"{INTRO}<p>Loading…</p>{SCRIPT}", True),
        (f"{INTRO}<ul id=tides></ul><script>fill('#tides')</script>", True),
        ("<h1>Tides</h1><iframe src=/tides></iframe>", True),
        (f"<meta http-equiv=Refresh content='0; url=/new'>{PROSE}", True),
    ],
)
def test_a_shell_is_known_by_its_own_html(body, is_shell):
    assert from_html(html(body), "https://example.com/").is_shell is is_shell
