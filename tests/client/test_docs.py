"""What the skill and the docs tell an agent to type exists."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import fields

from camoufox_client import wire
from camoufoxctl.commands import COMMANDS
from camoufoxctl.parser import command_parser
from tests import command_reference
from tests.support.web import LAB

ROOT = Path(__file__).parents[2]
MANUAL = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*/*.md")])


def test_the_command_reference_is_current():
    for page, text in command_reference.pages().items():
        assert page.read_text() == text, f"{page} is stale: run `uv run tests/command_reference.py`"


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_of_a_command_parse(name):
    for example in COMMANDS[name].examples:
        command, *words = shlex.split(example.partition(" > ")[0])
        assert command == name
        command_parser(name).parse_intermixed_args(words)


def test_the_skill_has_front_matter_and_real_commands(daemon):
    skill = daemon.ctl("skill").stdout
    assert re.match(r"---\nname: [a-z-]+\ndescription: [^:\n]{1,1024}\n---\n", skill)
    lines = re.findall(r"^camoufoxctl (.*)", skill, re.MULTILINE)
    assert len(lines) > 10
    for name, *words in (shlex.split(line, comments=True) for line in lines):
        command_parser(name).parse_intermixed_args(words)


def test_the_examples_of_the_library_run(daemon):
    page = command_reference.PAGE.with_name("library.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    program = "\n".join(examples).replace("https://example.com", LAB)
    done = subprocess.run(
        [sys.executable, "-c", program], env=daemon.env, capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("MARK-FOUND-Dover") == 2
    assert "http_error 404" in done.stdout


def _prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", _prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    without_code = re.sub(r"`[^`]*`", "", _prose(page))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", without_code):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in _anchors(target), f"{path}#{anchor}"


def test_the_protocol_names_every_error_code_and_result_field():
    text = _prose(ROOT / "docs/using/protocol.md")
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", text))))
    results = (wire.Page, wire.Search, wire.Gathered, wire.Download, wire.Screenshot, wire.Status)
    names = {field.encode_name for result in results for field in fields(result)}
    assert (names | set(get_args(wire.Code))) - documented == set()
