"""A process that makes one query with ddgs, whose client has a browser's TLS handshake.

It reads a JSON job on its standard input, and writes the engine's last response as JSON. It
writes `null` if ddgs has switched that engine off.
"""

import json
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

from ddgs.engines import ENGINES

_MAX_MEMORY = 4 * 2**30
# The daemon kills this process when its time is up, unless it has been killed itself.
_ORPHAN_SECONDS = 300


def ask(name: str, query: str, parameters: dict[str, str], proxy: str) -> dict[str, Any] | None:
    # Not `DDGS.text`, which hides the status, reorders the results, and asks every other engine
    # in place of one that is switched off.
    if name not in ENGINES["text"]:
        return None
    engine = ENGINES["text"][name](proxy=proxy, timeout=_ORPHAN_SECONDS)
    region = parameters.get("kl", "wt-wt")
    payload = engine.build_payload(query, region, "moderate", None, 1) | parameters
    client = engine.http_client.client
    if engine.search_method == "GET":
        response = client.get(engine.search_url, params=payload)
    else:
        response = client.post(engine.search_url, data=payload)
    return {"url": response.url, "status": response.status_code, "body": response.text}


if __name__ == "__main__":
    signal.alarm(_ORPHAN_SECONDS)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    json.dump(ask(**json.load(sys.stdin)), sys.stdout)
