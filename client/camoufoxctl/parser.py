"""Parses the command line and runs one command."""

import argparse
import sys
from importlib import import_module
from typing import NoReturn

from camoufox_client.wire import VERSION, CamoufoxError
from camoufoxctl.commands import COMMANDS
from camoufoxctl.terminal import UsageError

_EXAMPLES = [COMMANDS[name].examples[0] for name in ("read", "search", "open", "status")]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"unsupported: {message}. See `{self.prog} --help`.\n")


def command_parser(name: str) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    parser = _parser(f"camoufoxctl {name}", f"{command.summary}.", command.examples)
    for flag in command.flags():
        parser.add_argument(*flag.names, **flag.options)
    return parser


def _top_parser() -> argparse.ArgumentParser:
    listing = "".join(f"\n  {name:<12}{command.summary}" for name, command in COMMANDS.items())
    about = f"Search and read the web through one shared browser.\n\ncommands:{listing}"
    parser = _parser("camoufoxctl", about, _EXAMPLES)
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of the above")
    parser.add_argument("--version", action="version", version=f"camoufoxctl {VERSION}")
    return parser


def _parser(program: str, about: str, examples: list[str]) -> argparse.ArgumentParser:
    return _Parser(
        prog=program,
        description=about,
        epilog="examples:" + "".join(f"\n  camoufoxctl {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        # An abbreviation that works today would break with the next new flag.
        allow_abbrev=False,
    )


def run(words: list[str]) -> int:
    # Only the chosen command's parser is built: a cached read is mostly start-up time.
    known = words and words[0] in COMMANDS
    name = words[0] if known else _top_parser().parse_args(words[:1] or ["--help"]).command
    parser = command_parser(name)
    # Only a varying number of positional words needs the intermixed parser, which is slower.
    varies = any("nargs" in flag.options for flag in COMMANDS[name].flags())
    arguments = (parser.parse_intermixed_args if varies else parser.parse_args)(words[1:])
    arguments.command = name
    module, function = COMMANDS[name].handler.rsplit(".", 1)
    try:
        status: int = getattr(import_module(f"camoufoxctl.{module}"), function)(arguments)
    except UsageError as error:
        parser.error(str(error))
    except CamoufoxError as error:
        print(error, file=sys.stderr)
        return 1
    return status
