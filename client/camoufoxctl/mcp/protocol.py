"""MCP on stdin and stdout, as far as a server of tools needs it.

Every agent runs one of these, and the SDK would cost each 60 MB and over a second. The tests speak
to it through the SDK's client.
"""

import itertools
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from camoufox_client.wire import VERSION

Json = dict[str, Any]

# These open with `initialize`. Later versions carry the same facts in each request's `_meta`.
_HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_STATELESS_VERSIONS = ("2026-07-28",)
_META = "io.modelcontextprotocol/"
_SERVER = {"name": "camoufoxd", "version": VERSION}
_UNCACHED = {"ttlMs": 0, "cacheScope": "private"}
_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600
_UNKNOWN_METHOD = -32601
INVALID_PARAMS = -32602
_INTERNAL_ERROR = -32603
_UNSUPPORTED_VERSION = -32022


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, **more: object) -> None:
        self.body = {"code": code, "message": message, **more}


class Request:
    def __init__(self, message: Json, host: str) -> None:
        self.id = message["id"]
        self.params = _object(message.get("params"))
        self._meta = _object(self.params.get("_meta"))
        is_handshake = message["method"] == "initialize"
        self.version = None if is_handshake else self._meta.get(f"{_META}protocolVersion")
        who = self.params.get("clientInfo") or self._meta.get(f"{_META}clientInfo")
        self.host = str(_object(who).get("name", host))
        self._steps = itertools.count(1)
        self.is_cancelled = False
        # Set when the tool's work ends, times out or is cancelled.
        self.finished = threading.Event()

    def report(self, message: str) -> None:
        if (token := self._meta.get("progressToken")) is not None and not self.finished.is_set():
            step = {"progressToken": token, "progress": next(self._steps), "message": message}
            _send(method="notifications/progress", params=step)


class Tools(Protocol):
    instructions: str

    def definitions(self, host: str) -> list[Json]: ...

    def call(self, name: str, arguments: Json, request: Request) -> Json:
        """Runs in a thread of its own."""


class Session:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._host = ""
        self._running: dict[object, Request] = {}

    def run(self) -> None:
        """Until the host hangs up."""
        for line in filter(bytes.strip, sys.stdin.buffer):
            try:
                self._handle(_parsed(line))
            except ProtocolError as error:
                _send(id=None, error=error.body)

    def _handle(self, message: Json) -> None:
        method = message.get("method")
        if method == "notifications/cancelled":
            number = _object(message.get("params")).get("requestId")
            if isinstance(number, str | int) and (cancelled := self._running.get(number)):
                cancelled.is_cancelled = True
                cancelled.finished.set()
        elif method and "id" in message:
            request = Request(message, self._host)
            self._host = request.host
            self._running[request.id] = request
            if method == "tools/call":
                work = request, self._call
                threading.Thread(target=self._answer, args=work, daemon=True).start()
            else:
                self._answer(request, lambda request: self._describe(method, request))

    def _answer(self, request: Request, work: Callable[[Request], Json]) -> None:
        try:
            if request.version is None:
                outcome = {"result": work(request)}
            elif request.version in _STATELESS_VERSIONS:
                frame = {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER}}
                outcome = {"result": work(request) | frame}
            else:
                data = {"supported": _STATELESS_VERSIONS, "requested": request.version}
                raise ProtocolError(_UNSUPPORTED_VERSION, "Unsupported protocol version", data=data)
        except ProtocolError as error:
            outcome = {"error": error.body}
        except Exception:
            traceback.print_exc()
            fault = "internal_error: camoufoxctl hit a fault of its own. Try again, and report it."
            outcome = {"error": ProtocolError(_INTERNAL_ERROR, fault).body}
        self._running.pop(request.id, None)
        if not request.is_cancelled:
            _send(id=request.id, **outcome)

    def _describe(self, method: object, request: Request) -> Json:
        offer = {"capabilities": {"tools": {}}, "instructions": self._tools.instructions}
        if method == "initialize":
            asked = request.params.get("protocolVersion")
            version = asked if asked in _HANDSHAKE_VERSIONS else _HANDSHAKE_VERSIONS[-1]
            return offer | {"protocolVersion": version, "serverInfo": _SERVER}
        if method == "server/discover" and request.version:
            return offer | {"supportedVersions": _STATELESS_VERSIONS} | _UNCACHED
        if method == "tools/list":
            listed = {"tools": self._tools.definitions(request.host)}
            return listed | _UNCACHED if request.version else listed
        if method == "ping":
            return {}
        raise ProtocolError(_UNKNOWN_METHOD, "Method not found")

    def _call(self, request: Request) -> Json:
        name, arguments = request.params.get("name"), request.params.get("arguments") or {}
        if not isinstance(arguments, dict):
            raise ProtocolError(INVALID_PARAMS, "unsupported: arguments must be an object.")
        return self._tools.call(str(name), arguments, request)


def _parsed(line: bytes) -> Json:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        raise ProtocolError(_PARSE_ERROR, "The line is not JSON in UTF-8.") from None
    if not isinstance(message, dict) or not isinstance(message.get("id", 0), str | int):
        raise ProtocolError(_INVALID_REQUEST, "Send one object, with a string or integer id.")
    return message


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


_sending = threading.Lock()


def _send(**members: object) -> None:
    unsent = memoryview(json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n")
    # Not through sys.stdout, whose lock a thread must not hold as the process ends.
    with _sending, suppress(BrokenPipeError):
        while unsent:
            unsent = unsent[os.write(1, unsent) :]
