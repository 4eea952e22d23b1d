"""`camoufoxctl mcp`: passes MCP tool calls on stdin to the daemon."""

import os
from argparse import Namespace
from base64 import b64encode

from camoufox_client.declaring import Method
from camoufox_client.framing import Exchange, failure
from camoufox_client.prose import describe
from camoufox_client.wire import CamoufoxError, Result, Screenshot
from camoufoxctl.mcp.budget import Budget
from camoufoxctl.mcp.calling import CancellableCall
from camoufoxctl.mcp.hosts import HostProfile, inherit_path_variables, profile_of, recover_proxies
from camoufoxctl.mcp.protocol import INVALID_PARAMS, Json, ProtocolError, Request, Session
from camoufoxctl.mcp.tools import INSTRUCTIONS, TOOLS, decoded, definitions, structured
from camoufoxctl.mcp.uploads import confined
from camoufoxctl.terminal import UsageError

_DAY_SECONDS = 86_400
# What `act` may take beyond its timeoutMs, to settle the page and answer.
_ANSWER_SECONDS = 10


def serve(arguments: Namespace) -> int:
    if not 0 <= (arguments.time_limit or 0) <= _DAY_SECONDS:
        raise UsageError(f"--time-limit must be from 0 to {_DAY_SECONDS}")
    # An unset variable in a host's config must not leave the agent unpinned.
    if arguments.session is not None and not 0 < len(arguments.session.strip()) <= 100:
        raise UsageError("--session needs a name of 1 to 100 characters")
    inherit_path_variables()
    recover_proxies()
    session = arguments.session and arguments.session.strip()
    Session(_Server(arguments.results, arguments.time_limit, session)).run()
    return 0


class _Server:
    instructions = INSTRUCTIONS

    def __init__(self, results: str | None, seconds: int | None, session: str | None) -> None:
        self._session = session
        self._results = results
        self._seconds = seconds
        try:
            self._folder = os.getcwd()
        except OSError:
            self._folder = ""

    def definitions(self, host: str) -> list[Json]:
        tools = definitions(is_structured=self._profile(host).takes_structured)
        if self._session:
            for tool in tools:
                tool["inputSchema"]["properties"].pop("session", None)
        return tools

    def call(self, name: str, arguments: Json, request: Request) -> Json:
        if name not in TOOLS:
            message = f"unsupported: There is no such tool. Use one of {', '.join(TOOLS)}."
            raise ProtocolError(INVALID_PARAMS, message)
        profile = self._profile(request.host)
        result = self._result(TOOLS[name], arguments, request, profile.seconds)
        content = [{"type": "text", "text": describe(result)}]
        if isinstance(result, Screenshot) and result.png:
            picture = b64encode(result.png).decode()
            content.append({"type": "image", "data": picture, "mimeType": "image/png"})
        answer: Json = {"content": content, "isError": bool(result.error)}
        if profile.takes_structured:
            answer["structuredContent"] = structured(result)
        return answer

    def _result(
        self, tool: Method[..., Result], arguments: Json, request: Request, seconds: int | None
    ) -> Result:
        # First, so that no upload passes the check as a string.
        arguments = decoded(tool.params, arguments)
        try:
            budget = Budget(tool.name, tool.result, confined(arguments, self._folder))
        except CamoufoxError as error:
            return failure(tool.result, arguments, error)
        shortened = _shorten_wait(budget.params, seconds)
        result = CancellableCall(
            Exchange(tool.name, budget.params, tool.result), request, self._session
        ).run(seconds)
        if shortened and result.error:
            result.notes.append(
                f"timeoutMs was cut to {shortened}, since hosts give up on longer calls. To wait "
                "longer, repeat the step that was waiting."
            )
        budget.fit(result)
        return result

    def _profile(self, host: str) -> HostProfile:
        usual = profile_of(host)
        return HostProfile(
            self._results == "structured" if self._results else usual.takes_structured,
            usual.seconds if self._seconds is None else self._seconds or None,
        )


def _shorten_wait(params: Json, seconds: int | None) -> int | None:
    """Lowers `timeoutMs`, so that the daemon ends the wait and says which steps were done."""
    asked = params.get("timeoutMs")
    if not seconds or not isinstance(asked, int | float):
        return None
    most = max(seconds - _ANSWER_SECONDS, 1) * 1000
    if asked <= most:
        return None
    params["timeoutMs"] = most
    return most
