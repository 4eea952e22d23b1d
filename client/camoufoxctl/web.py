"""The commands that search, read and act on the web."""

import re
import sys
from argparse import Namespace
from pathlib import Path

from camoufox_client.client import absolute_files, with_absolute_files
from camoufox_client.prose import describe
from camoufox_client.wire import PAGE_ID, Page, Result, Screenshot, Search
from camoufoxctl.terminal import UsageError, call, report


def read(arguments: Namespace) -> int:
    if arguments.schema is not None:
        arguments.schema = _json("--schema", arguments.schema)
    return report(call("read", Page, _params(arguments)), arguments)


def search(arguments: Namespace) -> int:
    arguments.query = " ".join(arguments.query)
    return report(call("search", Search, _params(arguments)), arguments)


def open_page(arguments: Namespace) -> int:
    return report(call("open", Page, _params(arguments)), arguments)


def act(arguments: Namespace) -> int:
    if arguments.text == "-":
        arguments.text = sys.stdin.read()
    arguments.files = absolute_files(arguments.files)
    if arguments.steps is not None:
        steps = _json("--steps", arguments.steps)
        arguments.steps = with_absolute_files(steps) if isinstance(steps, list) else steps
    return report(call("act", Page, _params(arguments)), arguments)


def view(arguments: Namespace) -> int:
    return report(call("view", Page, _params(arguments)), arguments)


def close(arguments: Namespace) -> int:
    return report(call("close", Result, _params(arguments)), arguments)


def screenshot(arguments: Namespace) -> int:
    _require_output(arguments)
    key = "pageId" if re.fullmatch(PAGE_ID, arguments.page) else "url"
    result = call(
        "screenshot",
        Screenshot,
        {
            key: arguments.page,
            "page": arguments.number,
            "fullPage": arguments.full_page or None,
            "target": arguments.target,
        },
    )
    return _save(result, result.png, arguments)


def capture(arguments: Namespace) -> int:
    from camoufox_client.control import Capture

    _require_output(arguments)
    result = call("capture", Capture, {"engine": arguments.engine, "query": arguments.query})
    return _save(result, result.body.encode(), arguments)


def _params(arguments: Namespace) -> dict[str, object]:
    return {
        _camel(name): value
        for name, value in vars(arguments).items()
        if name != "json" and (value is not False or name == "render")
    }


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def _json(flag: str, given: str) -> object:
    import json

    try:
        if given == "-":
            return json.loads(sys.stdin.buffer.read())
        return json.loads(Path(given[1:]).read_bytes() if given.startswith("@") else given)
    except (OSError, ValueError) as error:
        raise UsageError(f"{flag} takes JSON, or @FILE: {error}") from None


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
