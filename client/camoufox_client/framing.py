"""The client's half of JSON-RPC, with no I/O, for the blocking and the async client alike."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic

import msgspec

from camoufox_client.declaring import R
from camoufox_client.paths import absolute, default_config_path, log_path, service_socket_path
from camoufox_client.wire import VERSION, CamoufoxError, Error

MAX_LINE_BYTES = 1024 * 1024
PROXY_VARIABLES = ("http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")
# The daemon reports progress far more often than this on any call that is still running.
SILENCE_SECONDS = 60
# Repeating these cannot change anything on the web.
REPEATABLE = frozenset({"read", "search", "gather", "status"})
# How often a request is sent again that the daemon never read.
_UNDELIVERED_RETRIES = 3
# Starts the progress messages in which `act` says which of its steps have been sent.
STEP_REPORT = "Steps: "

Progress = Callable[[str], object]


class _Message(msgspec.Struct):
    method: str = ""
    params: dict[str, Any] = {}
    result: msgspec.Raw = msgspec.Raw()
    error: dict[str, Any] | None = None


_decoder = msgspec.json.Decoder(_Message)


def camoufox_variables() -> dict[str, str]:
    """The variables that configure the daemon: ours, and those that choose a proxy."""
    # Filter the names as bytes: decoding the whole environment would take a sixth of a cached read.
    names = [os.fsdecode(name) for name in os.environb if name.startswith(b"CAMOUFOX_")]
    if any(map(os.environ.get, PROXY_VARIABLES)):
        names += [*PROXY_VARIABLES, "no_proxy", "NO_PROXY"]
    found = {name: value for name in names if (value := os.environ.get(name))}
    if path := found.get("CAMOUFOX_CONFIG_PATH"):
        found["CAMOUFOX_CONFIG_PATH"] = absolute(path)
    return found


def hello(client_name: str, **more: str | None) -> bytes:
    """Lets the daemon share tabs by client, and point out what differs from the caller."""
    params = {
        "client": client_name,
        "version": VERSION,
        "env": camoufox_variables(),
        "config": default_config_path(),
        **more,
    }
    return msgspec.json.encode({"jsonrpc": "2.0", "method": "hello", "params": params}) + b"\n"


class Exchange(Generic[R]):
    """One call, alone on its connection."""

    def __init__(self, method: str, params: Mapping[str, object], result_type: type[R]) -> None:
        self.method = method
        self._attempts = 2 if method in REPEATABLE else 1
        self._undelivered_retries = _UNDELIVERED_RETRIES
        self._params = {key: value for key, value in params.items() if value is not None}
        self._result_type = result_type
        self._unread = bytearray()
        self._step_report = ""
        self._was_delivered = False

    def request(self) -> bytes:
        """Begins an attempt."""
        self._unread.clear()
        self._was_delivered = False
        call = {"jsonrpc": "2.0", "id": 1, "method": self.method, "params": self._params}
        try:
            line = msgspec.json.encode(call) + b"\n"
        except (TypeError, UnicodeError) as error:
            raise CamoufoxError("unsupported", f"An argument is not valid JSON: {error}") from None
        if len(line) > MAX_LINE_BYTES:
            raise CamoufoxError("unsupported", "The call is over 1 MiB. Send shorter arguments.")
        return line

    def receive(self, data: bytes) -> tuple[list[str], R | None]:
        """The progress messages in `data`, and the result once it is whole."""
        if not data:
            raise EOFError
        # From here on no error may repeat the request, not even one from a progress callback.
        self._was_delivered = True
        self._unread += data
        progress: list[str] = []
        if b"\n" not in data:
            return progress, None
        try:
            for message in map(_decoder.decode, self._take_lines()):
                if message.method == "progress":
                    text = str(message.params.get("message"))
                    if text.startswith(STEP_REPORT):
                        self._step_report = text.removeprefix(STEP_REPORT)
                    else:
                        progress.append(text)
                elif message.error:
                    refusal = message.error.get("message")
                    raise CamoufoxError("unsupported", f"The daemon said: {refusal}.")
                elif not message.method:
                    return progress, msgspec.json.decode(message.result, type=self._result_type)
        except msgspec.DecodeError:
            raise CamoufoxError(
                "daemon_unreachable", "The answer was unreadable. Run `camoufoxctl restart`."
            ) from None
        return progress, None

    def _take_lines(self) -> Iterator[bytearray]:
        # `split` looks at each byte in turn, which would take a twentieth of a cached read.
        while (end := self._unread.find(b"\n")) >= 0:
            line = self._unread[:end]
            del self._unread[: end + 1]
            yield line

    def failed(self, error: CamoufoxError) -> R:
        """The result of a call that ended without the daemon's answer."""
        if self._step_report:
            error = CamoufoxError(error.code, f"{error.message} {self._step_report}")
        return failure(self._result_type, self._params, error)

    def connection_lost(self, cause: Exception, path: str) -> None:
        """Raises, unless the call may be sent again."""
        # A reset, unlike a plain end, means that the request was never read. A dying daemon can
        # still take a connection after it has dropped the others.
        if (
            isinstance(cause, ConnectionError)
            and not self._was_delivered
            and self._undelivered_retries
        ):
            self._undelivered_retries -= 1
            return
        self._attempts -= 1
        if isinstance(cause, TimeoutError):
            what = f"was silent for {SILENCE_SECONDS} s. Run `camoufoxctl restart`"
        elif self._attempts:
            return
        elif self.method in REPEATABLE:
            what = "hung up twice without answering. Try again"
        elif self._step_report:
            what = "hung up"
        else:
            what = "hung up, so the call may or may not have taken effect. Check, then try again"
        log = (
            "`journalctl --user -u camoufoxd`" if path == service_socket_path() else log_path(path)
        )
        message = f"The daemon {what}. Its log is in {log}."
        raise CamoufoxError("daemon_unreachable", message) from None


def failure(result_type: type[R], params: Mapping[str, object], error: CamoufoxError) -> R:
    """A failed call's answer: the usual shape, which repeats what was asked for."""
    asked = {
        field: value
        for field, key in (("url", "url"), ("query", "query"), ("page_id", "pageId"))
        if field in result_type.__struct_fields__ and isinstance(value := params.get(key), str)
    }
    if "@" in asked.get("url", ""):
        asked["url"] = without_password(asked["url"])
    partial = error.result if isinstance(error.result, result_type) else result_type()
    return msgspec.structs.replace(partial, error=Error(error.code, error.message), **asked)


def without_password(typed: str) -> str:
    """Masks a URL's password, even one whose unescaped characters make the URL invalid."""
    import re  # Too slow to import for a read.

    login = r"(?s)^(\s*(?:\w+://)?)(?:([^/?#:]*:)(?!//|\d+[/?#])(?:[^/?#]*|.*)|[^/?#:]*)@"
    return re.sub(login, r"\1\2***@", typed)


def checked(result: R) -> R:
    if result.error:
        raise result.error.as_exception(result)
    return result
