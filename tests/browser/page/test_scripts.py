"""The linker, the call of a script, and the JavaScript's own tests."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from camoufox_client import CamoufoxError
from camoufoxd.browser.page import script
from camoufoxd.browser.page.linker import LinkError, link

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
SOURCES = script._SOURCES


def node(*arguments, stdin=None):
    done = subprocess.run(
        ["node", *arguments], input=stdin, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@needs_node
def test_the_javascript_tests_pass():
    node("--test", *Path(__file__).parent.glob("*.test.js"))


@needs_node
def test_modules_keep_their_own_scope_and_run_once():
    sources = {
        "count.js": "const own = [];\nexport const count = () => own.push(0);",
        "a/twice.js": 'import { count } from "../count.js";\nconst own = 2;\n'
        "// A comment.\nexport function twice() {\n  return own * count();\n}",
        "main.js": 'import {\n  twice,\n} from "./a/twice.js";\n'
        'import { count } from "./count.js";\n/**\n * A comment.\n */\n'
        'export const main = () => [count(), /** @type {1} */ (twice()), "http://a/*", "**/"];',
    }
    linked = link(sources, "main.js")
    assert "comment" not in linked and "@type" not in linked
    shown = node("-p", f"JSON.stringify({linked}.main())")
    assert json.loads(shown) == [1, 4, "http://a/*", "**/"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ('import a from "./a.js";', "only use static named"),
        ('import * as a from "./a.js";', "only use static named"),
        ('const a = await import("./a.js");', "only use static named"),
        ("export default 1;", "only use static named"),
        ("export let a = 1;", "only use static named"),
        ('import { a as b } from "./a.js";', "renames an import"),
        ('import { b } from "./a.js";', "imports b, which a.js does not export"),
        ('import { a } from "./b.js";', "no module b.js"),
        ('import { a } from "./main.js";', "import each other"),
    ],
)
def test_what_the_linker_does_not_know_is_an_error(code, words):
    with pytest.raises(LinkError, match=words):
        link({"main.js": code, "a.js": "export const a = 1;"}, "main.js")


@needs_node
def test_every_script_links_parses_and_fits_in_a_gateways_request():
    linked = [link(SOURCES, path) for path in SOURCES]
    assert len(linked) > 10
    # The gateway takes 1 MB, but a script is sent with each call and should stay far below that.
    assert max(len(json.dumps(each)) for each in linked) < 100_000
    parse = 'JSON.parse(fs.readFileSync(0, "utf8")).forEach((code) => new Function(code))'
    node("-e", parse, stdin=json.dumps(linked))


@pytest.mark.parametrize("outcome", [{"failed": "TypeError: PAGE-WORDS"}, {"value": "x"}, None])
async def test_a_fault_in_a_script_is_reported_as_ours(outcome):
    class Page:
        async def evaluate(self, expression):
            return outcome

    with pytest.raises(CamoufoxError, match=r"own script probe\.js") as caught:
        await script.run(Page(), "probe", int)
    assert caught.value.code == "internal_error"
    assert "PAGE-WORDS" not in f"{caught.value} {caught.value.__cause__}"
