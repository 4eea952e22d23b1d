"""What the skill and the docs tell an agent to type exists."""

import re
import shlex
import subprocess
import sys

import pytest

from camoufoxctl.commands import COMMANDS
from camoufoxctl.parser import command_parser
from tests import command_reference
from tests.support.web import LAB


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
