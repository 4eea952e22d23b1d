"""`camoufoxctl download`. The daemon writes only in its own folder, so `-o` moves the file."""

import os
import shutil
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from camoufox_client.params import DownloadParams
from camoufox_client.paths import absolute
from camoufox_client.wire import Download
from camoufoxctl.flags import params_from
from camoufoxctl.terminal import UsageError, call, report


def download(arguments: Namespace) -> int:
    output: str | None = arguments.output
    if output == "-" and arguments.json:
        raise UsageError("-o - and --json cannot both have the standard output")
    target = None if output is None or output == "-" else _target(output)
    result = call("download", Download, params_from(arguments, DownloadParams))
    if result.error or output is None:
        return report(result, arguments)
    saved = Path(result.saved_to)
    if not os.path.exists(saved):
        raise UsageError(
            f"-o cannot be written: the daemon saved the file as {saved}, which is not visible "
            "here. In a container, mount its downloads folder at the same path"
        )
    try:
        with saved.open("rb") as source:
            if target is None:
                shutil.copyfileobj(source, sys.stdout.buffer)
            else:
                with _create(target, saved.name) as to:
                    shutil.copyfileobj(source, to)
                result.saved_to = to.name
    except OSError as error:
        raise UsageError(f"-o cannot be written ({error.strerror}); the file is {saved}") from None
    with suppress(OSError):
        saved.unlink()
        saved.parent.rmdir()
    return report(result, arguments) if target else 0


def _target(output: str) -> Path:
    """Checks `-o` before the download, so that a typo does not waste it."""
    if not output:
        raise UsageError("-o is empty")
    target = Path(absolute(output))
    folder = target if output.endswith("/") or os.path.isdir(target) else target.parent
    if not os.path.isdir(folder):
        raise UsageError(f"-o cannot be written: there is no folder {folder}")
    if not os.access(target if os.path.exists(target) else folder, os.W_OK):
        raise UsageError(f"-o cannot be written: no permission for {target}")
    return target


def _create(target: Path, name: str) -> BinaryIO:
    """In a folder it gets the name that a site chose, and so never replaces a file."""
    if not target.is_dir():
        return target.open("wb")
    stem, dot, suffix = name.partition(".")
    number = 1
    while True:
        with suppress(FileExistsError):
            return (target / name).open("xb")
        number += 1
        name = f"{stem}-{number}{dot}{suffix}"
