"""Runs pure functions in warm processes, where they can neither stall nor crash the daemon."""

import logging
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, TypeVarTuple, cast

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.workers.process import HEADER_BYTES, frame

log = logging.getLogger(__name__)

T = TypeVar("T")
Args = TypeVarTuple("Args")

_MAX_WORKERS = 6
# A job waits this long before another worker is started, since most jobs end sooner.
_GROW_AFTER_SECONDS = 0.2
_MAX_IDLE_SECONDS = 30
# A worker is replaced after a larger job, since it would keep much of the memory that it used.
_LARGE_JOB_BYTES = 2 * 2**20
# How long a job that nobody has asked for may run, and how long its result is kept.
_EARLY_SECONDS = 3


class _Worker:
    def __init__(self, process: trio.Process) -> None:
        self.process = process
        self.idle_since = trio.current_time()

    async def ask(self, request: bytes) -> tuple[bool, object]:
        """Raises `BrokenResourceError` if the process ends first."""
        assert self.process.stdin and self.process.stdout
        await self.process.stdin.send_all(request)
        answer = bytearray()
        while len(answer) < HEADER_BYTES + int.from_bytes(answer[:HEADER_BYTES]):
            if not (chunk := await self.process.stdout.receive_some()):
                raise trio.BrokenResourceError
            answer += chunk
        return cast(tuple[bool, object], pickle.loads(memoryview(answer)[HEADER_BYTES:]))


class _EarlyJob:
    """A call that was begun before anyone asked for its result."""

    def __init__(self, request: bytes) -> None:
        self.request = request
        self.outcome: tuple[bool, object] | None = None
        self.ended = trio.Event()


class Workers:
    def __init__(
        self, nursery: trio.Nursery, was_upgraded: Callable[[], bool] = lambda: False
    ) -> None:
        self._nursery = nursery
        self._was_upgraded = was_upgraded
        self._max_workers = _MAX_WORKERS
        self._spare_workers = 1
        self._idle_seconds: float = _MAX_IDLE_SECONDS
        self._count = self._starting = self._running = 0
        self._failed_starts = 0
        self._start_failure = ""
        self._idle: list[_Worker] = []
        self._became_idle = trio.lowlevel.ParkingLot()
        self._early: _EarlyJob | None = None

    def separate(self, idle_seconds: float) -> "Workers":
        """A pool of one process, which ends when it has been idle for that long."""
        pool = Workers(self._nursery, self._was_upgraded)
        pool._max_workers = 1
        pool._spare_workers = 0
        pool._idle_seconds = idle_seconds
        return pool

    def warm(self, count: int = 1) -> None:
        if self._count < count:
            self._add_worker()

    async def run(self, function: Callable[[*Args], T], *arguments: *Args) -> T:
        """Calls a module-level function in a worker. Cancelling the call kills that worker."""
        request = frame((function, arguments))
        outcome = await self._early_outcome(request)
        # Twice, since the first process may have died of something other than this job.
        outcome = outcome or await self._try(request) or await self._try(request)
        succeeded, value = outcome or (False, "the worker process died")
        if succeeded:
            return cast(T, value)
        if isinstance(value, CamoufoxError):
            raise value
        log.warning("A conversion failed: %s", value)
        raise CamoufoxError(
            "unreadable_content",
            "The parser failed on this content, or ran out of memory. Use another source, or save "
            "it with `download`.",
        )

    def run_early(self, function: Callable[[*Args], object], *arguments: *Args) -> None:
        """Begins a call that `run` will probably be given, if a worker has nothing else to do.

        The functions are pure, so the same arguments may take over the result.
        """
        if self._idle:
            self._early = _EarlyJob(frame((function, arguments)))
            self._nursery.start_soon(self._run_early, self._early)

    async def _run_early(self, job: _EarlyJob) -> None:
        with trio.move_on_after(_EARLY_SECONDS), suppress(CamoufoxError):
            job.outcome = await self._try(job.request)
        job.ended.set()
        await trio.sleep(_EARLY_SECONDS)
        if self._early is job:
            self._early = None

    async def _early_outcome(self, request: bytes) -> tuple[bool, object] | None:
        job = self._early
        if job is None or job.request != request:
            return None
        self._early = None
        await job.ended.wait()
        return job.outcome

    async def _try(self, request: bytes) -> tuple[bool, object] | None:
        worker = await self._acquire()
        outcome = None
        try:
            with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
                outcome = await worker.ask(request)
        finally:
            if outcome and len(request) <= _LARGE_JOB_BYTES:
                self._release(worker)
            else:
                worker.process.kill()
                if self._spare_workers and not self._idle and not self._starting:
                    self._add_worker()
        return outcome

    def shrink(self) -> None:
        for worker in self._idle[: len(self._idle) - self._spare_workers]:
            if trio.current_time() - worker.idle_since > self._idle_seconds:
                self._idle.remove(worker)
                worker.process.kill()

    async def _acquire(self) -> _Worker:
        failed_before = self._failed_starts
        while not self._idle:
            # Twice, since one process may have been killed as it started.
            if not self._running and self._failed_starts >= failed_before + 2:
                raise CamoufoxError(
                    "internal_error",
                    f"The process that converts pages cannot start ({self._start_failure}). The "
                    "daemon's log has the details. The user can free memory, or reinstall "
                    "camoufoxd and run `camoufoxctl restart`.",
                )
            self.warm()
            if not self._count:
                raise CamoufoxError("aborted", "camoufoxd was upgraded in mid-call. Try again.")
            with trio.move_on_after(_GROW_AFTER_SECONDS) as wait:
                await self._became_idle.park()
            if wait.cancelled_caught and not self._starting and self._count < self._max_workers:
                self._add_worker()
        return self._idle.pop()

    def _release(self, worker: _Worker) -> None:
        worker.idle_since = trio.current_time()
        self._idle.append(worker)
        self._became_idle.unpark_all()

    def _add_worker(self) -> None:
        # A new process would run another build's code on this one's jobs.
        if self._was_upgraded():
            return
        self._count += 1
        self._starting += 1
        self._nursery.start_soon(self._supervise_worker)

    async def _supervise_worker(self) -> None:
        worker = None
        try:
            try:
                worker = await _start()
                # A trivial job, which is answered once the worker has warmed up.
                await worker.ask(frame((int, ())))
            finally:
                self._starting -= 1
            self._release(worker)
            self._running += 1
            await worker.process.wait()
            self._running -= 1
        except (OSError, trio.BrokenResourceError) as error:
            log.error("A worker process could not start: %r", error)
            self._failed_starts += 1
            self._start_failure = getattr(error, "strerror", None) or "it exits at once"
            await trio.sleep(1)
        finally:
            self._count -= 1
            if worker:
                with suppress(ValueError):
                    self._idle.remove(worker)
                await _kill(worker.process)


async def _start() -> _Worker:
    with trio.CancelScope(shield=True):
        process = await trio.lowlevel.open_process(
            [sys.executable, "-P", "-m", "camoufoxd.workers.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
    return _Worker(process)


async def _kill(process: trio.Process) -> None:
    process.kill()
    with trio.move_on_after(2, shield=True):
        await process.wait()
        assert process.stdio
        await process.stdio.aclose()
