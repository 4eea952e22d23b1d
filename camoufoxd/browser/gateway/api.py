"""Requests to the gateway, with its failures in our terms.

Two routes are avoided: `/tabs/open` loses tabs, and `/navigate` stalls on Google. `/wait` ignores
selectors. In production mode the gateway hides a failure's cause, so we read the error page.
"""

import json
import re
import ssl
from contextlib import suppress
from typing import Any

import httpx
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.interface import NavigatedAway, TabLost
from camoufoxd.browser.versions import driver_mismatch

Json = dict[str, Any]

# The gateway ends each of its calls within about 30 s, after up to 30 s in its queue.
_CALL_SECONDS = 70
_PROBE_SECONDS = 2
_UP_SECONDS = 60
_DOWN_SECONDS = 5
_PAGE_ROUTES = ("/evaluate", "/click", "/type", "/press", "/screenshot")
_HEALTH_FIELDS = (
    "ok",
    "recovering",
    "reason",
    "browserConnected",
    "browserRunning",
    "activeTabs",
    "activeSessions",
    "consecutiveFailures",
)


class SessionLost(TabLost):
    """The gateway is destroying every tab of the session."""

    def __init__(self) -> None:
        super().__init__("tab_not_found", "The gateway lost its session. Open the page again.")


class Rejected(CamoufoxError):
    """The gateway answered with a failure. `said` may quote a page, so it is never shown."""

    def __init__(self, status: int, answer: Json) -> None:
        code = answer.get("code")
        named = f", {code}" if isinstance(code, str) and re.fullmatch(r"\w{1,40}", code) else ""
        super().__init__(
            "gateway_error",
            f"The gateway failed (HTTP {status}{named}). Try again, or look at its log.",
        )
        self.status = status
        self.said = str(answer.get("error", ""))


class Api:
    def __init__(
        self, url: str, key: str | None, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self.address = str(httpx.URL(url).copy_with(username=None, password=None))
        self._client = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            transport=transport,
            timeout=None,
            trust_env=False,
            verify=_trust_store(url),
            # Node drops an idle connection after 5 s, and must not do so under a request.
            limits=httpx.Limits(max_connections=None, keepalive_expiry=2),
        )
        self._probing = trio.Lock()
        self._known_until = 0.0
        self._down: CamoufoxError | None = None

    async def request(self, method: str, path: str, **fields: object) -> httpx.Response:
        where: Json = {"json": fields} if method == "POST" else {"params": fields}
        try:
            with trio.fail_after(_CALL_SECONDS):
                response = await self._client.request(method, path, **where)
        except trio.TooSlowError:
            raise CamoufoxError("timeout", "The gateway did not answer. Try again.") from None
        except httpx.ConnectError:
            self._remember(self._unreachable())
            raise self._unreachable() from None
        except (httpx.HTTPError, OSError):
            self._known_until = 0
            raise TabLost("gateway_error", "The gateway hung up in mid-call. Try again.") from None
        if not response.is_success:
            raise _failure(response)
        return response

    async def call(self, method: str, path: str, **fields: object) -> Json:
        answer = _object(await self.request(method, path, **fields))
        if answer is None:
            raise CamoufoxError(
                "gateway_error",
                f"{self.address} did not answer as camofox-browser does. Check gatewayUrl.",
            )
        return answer

    async def require_alive(self) -> None:
        async with self._probing:
            if trio.current_time() >= self._known_until:
                self._remember(await self._probe())
        if self._down:
            raise CamoufoxError(self._down.code, self._down.message)

    async def _probe(self) -> CamoufoxError | None:
        with trio.move_on_after(_PROBE_SECONDS):
            try:
                await self.call("GET", "/")
            except TabLost:
                return self._unreachable()
            except CamoufoxError as error:
                # Where a proxy stands before the gateway, these statuses mean that it is down.
                is_down = isinstance(error, Rejected) and error.status in (502, 503, 504)
                return self._unreachable() if is_down else error
            return None
        return self._unreachable()

    def _remember(self, down: CamoufoxError | None) -> None:
        self._down = down
        self._known_until = trio.current_time() + (_DOWN_SECONDS if down else _UP_SECONDS)

    def _unreachable(self) -> CamoufoxError:
        return CamoufoxError(
            "gateway_unreachable",
            f"The gateway at {self.address} does not answer. Start camofox-browser there "
            "(`camoufoxctl gateway` does), or correct gatewayUrl (CAMOUFOX_GATEWAY_URL).",
        )

    async def health(self) -> tuple[str, Json | None] | None:
        """What /health says now, as a line and as fields. None where there is no such route."""
        with trio.move_on_after(_PROBE_SECONDS):
            try:
                response = await self._client.get("/health")
            except (httpx.HTTPError, OSError):
                pass
            else:
                answer = _object(response) or {}
                fields = {name: answer[name] for name in _HEALTH_FIELDS if name in answer}
                if response.status_code not in (200, 503) or not fields:
                    return None
                listed = (f"{name}={json.dumps(value)[:80]}" for name, value in fields.items())
                return ", ".join(listed), fields
        return f"no answer within {_PROBE_SECONDS} s", None

    async def version(self) -> str | None:
        """Only its description of its routes tells it."""
        with trio.move_on_after(_PROBE_SECONDS), suppress(httpx.HTTPError, OSError):
            info = (_object(await self._client.get("/openapi.json")) or {}).get("info")
            version = info.get("version") if isinstance(info, dict) else None
            if found := re.match(r"\d{1,4}\.\d{1,4}\.\d{1,4}", str(version)):
                return found[0]
        return None

    async def aclose(self) -> None:
        await self._client.aclose()


def _trust_store(url: str) -> ssl.SSLContext | bool:
    # Loading the certificates stalls the daemon for a moment, and plain HTTP needs none.
    return ssl.create_default_context() if url.startswith("https:") else False


def _object(response: httpx.Response) -> Json | None:
    try:
        answer = response.json()
    except (ValueError, RecursionError):
        return None
    return answer if isinstance(answer, dict) else None


def _failure(response: httpx.Response) -> Exception:
    status = response.status_code
    answer = _object(response) or {}
    if status in (401, 403):
        return CamoufoxError(
            "gateway_unauthorized",
            "The gateway rejected the key. Set apiKey (CAMOUFOX_API_KEY) to its access key.",
        )
    if "is not described in this scheme" in str(answer.get("error")):
        return driver_mismatch()
    if answer.get("code") == "navigation_race":
        # Only callers of these routes expect `NavigatedAway`, and look at the page again.
        if response.url.path.endswith(_PAGE_ROUTES):
            return NavigatedAway()
        return TabLost("gateway_error", "A navigation on the gateway was interrupted. Try again.")
    if answer.get("code") == "tab_timeout":
        return CamoufoxError("timeout", "The page stopped answering. Try another source.")
    if answer.get("code") == "session_expired":
        return SessionLost()
    is_gone = status in (404, 410) and "/tabs/" in response.url.path
    if is_gone or answer.get("code") == "tab_unresponsive":
        what = "The page crashed" if answer.get("code") == "page_crashed" else "The tab was lost"
        return TabLost("tab_not_found", f"{what} on the gateway. Open the page again.")
    return Rejected(status, answer)
