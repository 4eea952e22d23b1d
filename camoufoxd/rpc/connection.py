"""JSON-RPC 2.0 on one connection, one object a line. An error here ends only this connection."""

import os
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
import trio

from camoufox_client.framing import MAX_LINE_BYTES
from camoufox_client.wire import CamoufoxError
from camoufoxd.rpc.agents import agent_name, peer_pid
from camoufoxd.rpc.caller import Caller
from camoufoxd.rpc.dispatch import Dispatcher

Id = int | float | str | None

# Past this, a connection's further lines wait unread.
_MAX_CALLS = 512
_MAX_PROGRESS_BACKLOG = 64 * 1024
# A client that does not read its answer for this long is disconnected.
_UNREAD_SECONDS = 30
_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600
_UNKNOWN_METHOD = -32601


class _Request(msgspec.Struct):
    method: str
    id: Id | msgspec.UnsetType = msgspec.UNSET
    params: Any = None


_decoder = msgspec.json.Decoder(_Request)


class Connection:
    def __init__(
        self,
        stream: trio.SocketStream,
        dispatcher: Dispatcher,
        commands: Mapping[str, Callable[[], None]],
    ) -> None:
        """`commands` are the notifications for the daemon as a whole, such as `stop`."""
        self._stream = stream
        self._dispatcher = dispatcher
        self._commands = commands
        # Set when the daemon is about to end. Further calls are then refused.
        self.is_closing = False
        self._caller = Caller(secrets.token_hex(8))
        self._pid = peer_pid(stream.socket)
        self._calls: dict[trio.CancelScope, Id] = {}
        self._long_calls: set[trio.CancelScope] = set()
        # Not a semaphore, whose every use costs a cached read a round of the scheduler.
        self._unanswered = 0
        self._answered = trio.lowlevel.ParkingLot()
        self._sending = trio.StrictFIFOLock()
        self._progress_backlog = 0

    @property
    def is_busy(self) -> bool:
        return self._unanswered > 0

    async def run(self) -> None:
        async with self._stream, trio.open_nursery() as self._nursery:
            with suppress(trio.BrokenResourceError, OSError):
                await self._read_lines()
                # socat closes its sending half and still wants the answers. A write of nothing
                # fails only once the client has really gone.
                while self.is_busy:
                    await self._stream.socket.send(b"")
                    await trio.sleep(0.05)
            self._nursery.cancel_scope.cancel()

    async def _read_lines(self) -> None:
        unread = bytearray()
        async for chunk in self._stream:
            unread += chunk
            lines: list[bytearray] = []
            if b"\n" in chunk:
                *lines, unread = unread.split(b"\n")
            if any(len(line) > MAX_LINE_BYTES for line in (*lines, unread)):
                await self._refuse(None, _INVALID_REQUEST, "A line is at most 1 MiB.")
                raise trio.BrokenResourceError
            for line in lines:
                await self._handle(line)
        await self._handle(unread)

    async def _handle(self, line: bytearray) -> None:
        if not line.strip():
            return None
        try:
            request = _decoder.decode(line)
        except msgspec.ValidationError:
            return await self._refuse(None, _INVALID_REQUEST, "Send one object with a method.")
        except (ValueError, RecursionError):
            return await self._refuse(None, _PARSE_ERROR, "The line is not JSON in UTF-8.")
        if request.id is msgspec.UNSET:
            self._handle_notification(request)
        elif not self._dispatcher.has(request.method):
            await self._refuse(request.id, _UNKNOWN_METHOD, f"No method {request.method[:40]!a}")
        elif self.is_closing:
            error = CamoufoxError("aborted", "The daemon is being upgraded. Connect again.")
            result = self._dispatcher.failed(request.method, request.params, error)
            await self._send(_line(id=request.id, result=result))
        else:
            if self._unanswered >= _MAX_CALLS:
                await self._answered.park()
            self._unanswered += 1
            scope = trio.CancelScope()
            self._calls[scope] = request.id
            self._nursery.start_soon(self._call, request, request.id, scope)

    def _handle_notification(self, notification: _Request) -> None:
        if notification.method == "hello":
            with suppress(msgspec.ValidationError):
                self._caller = msgspec.convert(notification.params, Caller)
        elif notification.method == "cancel" and isinstance(notification.params, dict):
            for scope, call_id in self._calls.items():
                if call_id == notification.params.get("id"):
                    scope.cancel()
        elif command := self._commands.get(notification.method):
            command()

    async def _call(self, request: _Request, call_id: Id, scope: trio.CancelScope) -> None:
        method = request.method
        params = {} if request.params is None else request.params
        agent = agent_name(self._pid, self._caller.client, self._caller.agent)
        caller = msgspec.structs.replace(self._caller, agent=agent)
        try:
            with scope:
                progress = partial(self._report, scope)
                result = await self._dispatcher.answer(method, params, caller, progress)
        finally:
            del self._calls[scope]
        if scope.cancelled_caught:
            aborted = CamoufoxError(
                "aborted", "The call was cancelled. An action may have taken effect already."
            )
            result = self._dispatcher.failed(method, params, aborted)
        await self._send(_line(id=call_id, result=result))
        self._unanswered -= 1
        self._answered.unpark()

    def _report(self, call: trio.CancelScope, message: str) -> None:
        # A shared load may outlive this caller, and progress is not worth queueing for.
        if call in self._calls and self._progress_backlog < _MAX_PROGRESS_BACKLOG:
            line = _line(method="progress", params={"id": self._calls[call], "message": message})
            self._progress_backlog += len(line)
            self._nursery.start_soon(self._send_progress, call, line)

    async def _send_progress(self, call: trio.CancelScope, line: bytes) -> None:
        if call in self._calls:
            await self._send(line)
        self._progress_backlog -= len(line)

    def heartbeat(self) -> None:
        """Lets a client tell a long call from a frozen daemon."""
        for call in self._long_calls:
            self._report(call, "Still working")
        self._long_calls = set(self._calls)

    async def _refuse(self, call_id: Id, code: int, message: str) -> None:
        await self._send(_line(id=call_id, error={"code": code, "message": message}))

    async def _send(self, line: bytes) -> None:
        try:
            self._sending.acquire_nowait()
        except trio.WouldBlock:
            await self._sending.acquire()
        try:
            # Nearly every line fits the socket's buffer, and then needs no timer and no wait.
            with suppress(OSError):
                line = line[os.write(self._stream.socket.fileno(), line) :]
            if not line:
                return await trio.lowlevel.checkpoint()
            with suppress(trio.BrokenResourceError), trio.move_on_after(_UNREAD_SECONDS):
                return await self._stream.send_all(line)
        finally:
            self._sending.release()
        # Half a line may be out, so nothing more can follow it.
        self._nursery.cancel_scope.cancel()


def _line(**members: object) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", **members}) + b"\n"
