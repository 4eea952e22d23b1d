"""Asks an engine through the ddgs library, under the guard.

Each query has a process of its own, which cancelling kills. In the pool of workers, engines that
hang would hold up the conversion of pages.
"""

import json
import os
import re
import sys
from collections.abc import Mapping

import msgspec
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.content.limits import MAX_HTML_BYTES, too_large
from camoufoxd.guard.guard import Guard
from camoufoxd.search.engine import DDGS_HAS_CHANGED, EnginePage
from camoufoxd.web.urls import parse

# It gets no others: with NO_PROXY, its client would go round the guard.
_VARIABLES = (
    "HOME",
    "LD_LIBRARY_PATH",
    "PYTHONHOME",
    "PYTHONPATH",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
)


async def ask_with_ddgs(
    guard: Guard, name: str, url: str, query: str, parameters: Mapping[str, str]
) -> EnginePage:
    """`url` is any address on the engine's host."""
    destination = parse(url)
    await guard.check_allowed(destination.host, destination.port)
    began = trio.current_time()
    proxy = f"http://127.0.0.1:{guard.port}"
    job = {"name": name, "query": query, "parameters": parameters, "proxy": proxy}
    done = await trio.run_process(
        [sys.executable, "-P", "-m", "camoufoxd.search.ddgs_process"],
        stdin=json.dumps(job).encode(),
        capture_stdout=True,
        capture_stderr=True,
        check=False,
        env={variable: os.environ[variable] for variable in _VARIABLES if variable in os.environ},
    )
    if done.returncode:
        raise guard.failure(destination.host, destination.port, began) or _failure(done.stderr)
    if len(done.stdout) > MAX_HTML_BYTES:
        raise too_large("page", MAX_HTML_BYTES)
    loaded: EnginePage | None = msgspec.json.decode(done.stdout, type=EnginePage | None)
    if loaded is None:
        raise CamoufoxError(
            "unsupported",
            "The installed ddgs has switched this engine off. Upgrade ddgs, or use another engine.",
        )
    return loaded


def _failure(traceback: bytes) -> CamoufoxError:
    """In our words, since the library's may hold a server's."""
    last_line = traceback.strip().rpartition(b"\n")[2]
    if re.match(rb"(Attribute|Import|Key|ModuleNotFound|Type)Error", last_line):
        return CamoufoxError("unsupported", DDGS_HAS_CHANGED)
    if b"certificate" in last_line.lower():
        return CamoufoxError(
            "navigation_failed",
            "Its certificate is not trusted. If your network inspects TLS, put its CA in "
            "SSL_CERT_FILE and run `camoufoxctl restart`.",
        )
    return CamoufoxError(
        "navigation_failed",
        "The request through ddgs failed. Check the connection; if that is sound, upgrade ddgs.",
    )
