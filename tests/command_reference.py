"""Writes the generated parts of the manual: `uv run tests/command_reference.py`.

They are docs/using/commands.md, and each method's arguments in protocol.md and library.md.
It reads the table of commands and not argparse's help, which varies with the terminal.
"""

import re
from argparse import BooleanOptionalAction
from pathlib import Path

from camoufox_client.declaring import arguments_of
from camoufox_client.methods import METHODS
from camoufoxctl.commands import COMMANDS

PAGE = Path(__file__).parents[1] / "docs/using/commands.md"
_HEAD = """\
<!-- Generated from client/camoufoxctl/commands.py by `uv run tests/command_reference.py`. -->

# Commands

`camoufoxd` runs the daemon in the foreground. `camoufoxctl` calls it, and starts it when a command
needs it. Results go to stdout, progress and errors to stderr. The exit status is 0 when done,
1 when the call failed and 2 for wrong usage. `camoufoxctl --version` prints the version, and every
command takes `--help`.
"""


def pages():
    """Each file, with the text that it should have."""
    protocol, library = PAGE.with_name("protocol.md"), PAGE.with_name("library.md")
    return {
        PAGE: _commands(),
        protocol: _with_arguments(protocol.read_text(), _wire_names),
        library: _with_arguments(library.read_text(), _keywords),
    }


def _with_arguments(text, listed):
    """Fills the second cell of each method's row."""
    for name, method in METHODS.items():
        cell = ", ".join(listed(arguments_of(method.params)))
        row = rf"^(\| `{name}(?:\([^`]*\))?` \|)[^|]*"
        text, count = re.subn(row, rf"\1 {cell} " if cell else r"\1 ", text, flags=re.MULTILINE)
        assert count == 1, f"{name} needs one row in protocol.md and one in library.md"
    return text


def _wire_names(arguments):
    return (f"**`{a.wire_name}`**" if a.required else f"`{a.wire_name}`" for a in arguments)


def _keywords(arguments):
    return (f"`{each.name}`" for each in arguments if not each.positional)


def _commands():
    index = [(f"[`{name}`](#{name})", command.summary) for name, command in COMMANDS.items()]
    sections = [_section(name, command) for name, command in COMMANDS.items()]
    return "\n".join([_HEAD, _table(("Command", "What it does"), index), *sections])


def _section(name, command):
    parts = [f"## {name}\n", f"{command.summary}.\n"]
    if rows := [(f"`{_spelling(each)}`", each.options["help"]) for each in command.flags()]:
        parts.append(_table(("Argument", "Meaning"), rows))
    examples = "".join(f"camoufoxctl {example}\n" for example in command.examples)
    return "\n".join([*parts, f"```sh\n{examples}```\n"])


def _spelling(flag):
    names, options = flag.names, flag.options
    if options.get("action") is BooleanOptionalAction:
        return f"{names[0]}, --no-{names[0][2:]}"
    value = options.get("metavar") or names[-1].lstrip("-").upper()
    value = "|".join(options.get("choices", [value]))
    if names[0].startswith("-"):
        return ", ".join(names) + ("" if options.get("action") == "store_true" else f" {value}")
    return {None: "{}", "?": "[{}]", "*": "[{}...]", "+": "{}..."}[options.get("nargs")].format(
        value
    )


def _table(head, rows):
    lines = [head, ("---", "---"), *rows]
    return "".join(
        "| " + " | ".join(c.replace("|", r"\|") for c in line) + " |\n" for line in lines
    )


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text)
