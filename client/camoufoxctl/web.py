"""The commands that search, read and act on the web."""

import re
import sys
from argparse import Namespace
from pathlib import Path

from camoufox_client.methods import METHODS
from camoufox_client.prose import describe
from camoufox_client.wire import PAGE_ID, Result, Screenshot
from camoufoxctl.flags import params_from
from camoufoxctl.terminal import UsageError, call, report


def call_method(arguments: Namespace) -> int:
    """Calls the method that has the command's name, and prints its answer."""
    method = METHODS[arguments.command]
    return report(
        call(method.name, method.result, params_from(arguments, method.params)), arguments
    )


def read(arguments: Namespace) -> int:
    if arguments.format != "csv":
        return call_method(arguments)
    from camoufoxctl.spreadsheet import print_csv

    return print_csv(params_from(arguments, METHODS["read"].params), arguments)


def search(arguments: Namespace) -> int:
    arguments.query = " ".join(arguments.query)
    return call_method(arguments)


def act(arguments: Namespace) -> int:
    if arguments.text == "-":
        arguments.text = sys.stdin.read()
    return call_method(arguments)


def screenshot(arguments: Namespace) -> int:
    _require_output(arguments)
    is_page_id = re.fullmatch(PAGE_ID, arguments.subject)
    arguments.page_id = arguments.subject if is_page_id else None
    arguments.url = None if is_page_id else arguments.subject
    result = call("screenshot", Screenshot, params_from(arguments, METHODS["screenshot"].params))
    return _save(result, result.png, arguments)


def capture(arguments: Namespace) -> int:
    from camoufox_client.control import Capture

    _require_output(arguments)
    result = call("capture", Capture, {"engine": arguments.engine, "query": arguments.query})
    return _save(result, result.body.encode(), arguments)


def _require_output(arguments: Namespace) -> None:
    if not arguments.output and not arguments.json:
        raise UsageError("name a file with -o")


def _save(result: Result, content: bytes, arguments: Namespace) -> int:
    if result.error or not arguments.output:
        return report(result, arguments)
    if arguments.output == "-":
        sys.stdout.buffer.write(content)
        return 0
    try:
        Path(arguments.output).write_bytes(content)
    except OSError as error:
        raise UsageError(f"-o cannot be written: {error}") from None
    saved = f"Saved {len(content)} bytes to {arguments.output}."
    return report(result, arguments, lambda _: f"{saved}\n{describe(result)}".strip())
