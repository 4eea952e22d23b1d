"""An empty page of any origin, which makes no request. Only a page can write to storage."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.devtools import BROWSER, DevTools, DevToolsError, Params

T = TypeVar("T")

_SECONDS = 10
_HTML = [{"name": "Content-Type", "value": "text/html"}]


class BlankPage:
    def __init__(self, devtools: DevTools, session: str) -> None:
        self._devtools = devtools
        self._session = session

    async def evaluate(self, expression: str) -> Any:
        answer = await self._devtools.call(
            self._session,
            "Runtime.evaluate",
            expression=expression,
            returnByValue=True,
            awaitPromise=True,
        )
        return answer["result"].get("value")

    async def go_to(self, origin: str) -> None:
        call = self._devtools.call
        self._devtools.listeners[self._session] = self._answer
        await call(self._session, "Network.enable")
        await call(self._session, "Network.setBypassServiceWorker", bypass=True)
        await call(self._session, "Fetch.enable")
        await call(self._session, "Page.navigate", url=f"{origin}/")
        while not await self.evaluate(f"location.origin === {json.dumps(origin)}"):
            await trio.sleep(0.02)

    def _answer(self, session: str, name: str, params: Params) -> None:
        if name == "Fetch.requestPaused":
            self._devtools.post(
                session,
                "Fetch.fulfillRequest",
                requestId=params["requestId"],
                body="",
                responseCode=200,
                responseHeaders=_HTML,
            )


class BlankPages:
    def __init__(self, devtools: DevTools, context: str) -> None:
        self._devtools = devtools
        self._context = context
        self._creating = trio.Lock()
        self._new_tabs: dict[str, str] = {}

    def on_attached(self, target: str, session: str) -> None:
        if self._creating.locked():
            self._new_tabs[target] = session

    async def run(self, origin: str, work: Callable[[BlankPage], Awaitable[T]]) -> T | None:
        """None if it failed or took too long."""
        with suppress(DevToolsError, CamoufoxError, KeyError), trio.move_on_after(_SECONDS):
            async with self._creating:
                self._new_tabs.clear()
                made = await self._devtools.call(
                    BROWSER,
                    "Target.createTarget",
                    url="about:blank",
                    background=True,
                    browserContextId=self._context,
                )
                page = BlankPage(self._devtools, self._new_tabs[made["targetId"]])
            try:
                await page.go_to(origin)
                return await work(page)
            finally:
                self._devtools.post(BROWSER, "Target.closeTarget", targetId=made["targetId"])
        return None
