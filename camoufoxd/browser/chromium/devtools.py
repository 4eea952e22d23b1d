"""The DevTools protocol over Chromium's pipe: JSON messages, each ended by a NUL."""

import itertools
import json
from collections.abc import Callable
from typing import Any

import trio

from camoufoxd.browser.interface import TabLost

Params = dict[str, Any]
Listener = Callable[[str, str, Params], None]

BROWSER = ""


class DevToolsError(Exception):
    """Chromium answered a command with an error, or its target went away first."""


class Reply:
    def __init__(self, session: str) -> None:
        self.session = session
        self.arrived = trio.Event()
        self.message: Params = {}


class DevTools:
    def __init__(self, sending: trio.abc.SendStream, receiving: trio.abc.ReceiveStream) -> None:
        self._sending = sending
        self._receiving = receiving
        self._ids = itertools.count(1)
        self._unsent = bytearray()
        self._has_unsent = trio.Event()
        self._replies: dict[int, Reply] = {}
        # By session. Each is called with the session, the event's name and its params.
        self.listeners: dict[str, Listener] = {}
        self.is_closed = False
        # The user agent and client hints to give every page and frame, if they are overridden.
        self.identity: Params | None = None

    def post(self, session: str, method: str, **params: object) -> int:
        """Sends a command without waiting. A later command may take effect before it."""
        number = next(self._ids)
        command = {"id": number, "method": method, "params": params}
        if session:
            command["sessionId"] = session
        if not self.is_closed:
            self._unsent += json.dumps(command).encode() + b"\0"
            self._has_unsent.set()
        return number

    def ask(self, session: str, method: str, **params: object) -> Reply:
        """Sends a command, whose reply can be waited for later."""
        reply = Reply(session)
        if self.is_closed:
            reply.arrived.set()
        else:
            self._replies[self.post(session, method, **params)] = reply
        return reply

    async def call(self, session: str, method: str, **params: object) -> Params:
        reply = self.ask(session, method, **params)
        await reply.arrived.wait()
        if "result" in reply.message:
            result: Params = reply.message["result"]
            return result
        if self.is_closed:
            raise browser_lost()
        raise DevToolsError(reply.message.get("error", {}).get("message", "the target is gone"))

    def abandon(self, session: str) -> None:
        """Fails the calls to a target that will never answer them."""
        for number, reply in list(self._replies.items()):
            if reply.session == session:
                self._replies.pop(number).arrived.set()

    async def run(self) -> None:
        """Returns when the browser has gone."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._send)
                await self._receive()
                nursery.cancel_scope.cancel()
        finally:
            self.is_closed = True
            for reply in self._replies.values():
                reply.arrived.set()

    async def _send(self) -> None:
        while True:
            await self._has_unsent.wait()
            self._has_unsent = trio.Event()
            batch = self._unsent
            self._unsent = bytearray()
            try:
                await self._sending.send_all(batch)
            except trio.BrokenResourceError:
                return

    async def _receive(self) -> None:
        unread = bytearray()
        while chunk := await self._receiving.receive_some():
            unread += chunk
            if b"\0" in chunk:
                *messages, unread = unread.split(b"\0")
                for message in messages:
                    # Not msgspec, which refuses the lone surrogates that pages can put here.
                    self._dispatch(json.loads(message.decode(errors="replace")))

    def _dispatch(self, message: Params) -> None:
        if "id" not in message:
            session = message.get("sessionId", BROWSER)
            if listener := self.listeners.get(session):
                listener(session, message["method"], message.get("params", {}))
        elif reply := self._replies.pop(message["id"], None):
            reply.message = message
            reply.arrived.set()


def browser_lost() -> TabLost:
    return TabLost("browser_unavailable", "The browser crashed. It restarts by itself; try again.")
