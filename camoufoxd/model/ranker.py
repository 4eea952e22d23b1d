"""Makes the configured model ready when a question first needs it, and runs jobs on it."""

import dataclasses
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from math import inf
from typing import TypeVar, TypeVarTuple

import trio
from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.call import Call
from camoufoxd.content.retrieval.model import Model, ModelFiles, NoModel, prepare
from camoufoxd.model import hub

log = logging.getLogger(__name__)

T = TypeVar("T")
Args = TypeVarTuple("Args")

_IDLE_SECONDS = 600
_SET_UP_SECONDS = 1800
_RETRY_SECONDS = 900
_POLL_SECONDS = 0.2
# The parts of timeoutMs that a call may wait for the set-up, counted from its start, and for a job.
_SET_UP_SHARE = 2 / 3
_JOB_SHARE = 1 / 3


@dataclass
class _SetUp:
    """One attempt to download and load a model."""

    model: str
    began: float
    ended: trio.Event = field(default_factory=trio.Event)
    progress: str = ""
    files: ModelFiles | None = None
    failure: str = "the model is still being downloaded and set up; ask again shortly"
    retry_at: float = inf

    def report(self, progress: str) -> None:
        self.progress = progress


class Ranker:
    def __init__(self, nursery: trio.Nursery, source: hub.Hub | None) -> None:
        """With no `source`, there is no model."""
        self._nursery = nursery
        self._hub = source
        self._worker = source.workers.separate(_IDLE_SECONDS) if source else None
        self._set_up: _SetUp | None = None

    def start(self, call: Call) -> None:
        """Begins the set-up in the background, unless it has been done or has just failed."""
        model = call.config.ranking.model
        last = self._set_up
        is_current = last and last.model == model and trio.current_time() < last.retry_at
        if not is_current and not self._obstacle(model):
            self._set_up = _SetUp(model, trio.current_time())
            self._nursery.start_soon(self._run_set_up, call, self._set_up)

    async def wait(self, call: Call) -> None:
        """Starts the set-up, and gives it some time to end."""
        self.start(call)
        if not (set_up := self._set_up) or set_up.model != call.config.ranking.model:
            return
        reported = ""
        with trio.move_on_at(set_up.began + call.timeout * _SET_UP_SHARE):
            while not set_up.ended.is_set():
                with trio.move_on_after(_POLL_SECONDS):
                    await set_up.ended.wait()
                if set_up.progress != reported:
                    call.progress(reported := set_up.progress)

    async def run(self, call: Call, job: Callable[[ModelFiles, *Args], T], *arguments: *Args) -> T:
        """Call `wait` first. Raises `NoModel` if the job cannot be done, or not in time."""
        model = call.config.ranking.model
        set_up = self._set_up
        if not (self._worker and set_up and set_up.model == model):
            raise NoModel(self._obstacle(model) or "the config has just changed")
        if not set_up.files:
            raise NoModel(set_up.failure)
        try:
            with trio.move_on_after(call.timeout * _JOB_SHARE):
                return await self._worker.run(job, set_up.files, *arguments)
        except CamoufoxError as error:
            log.warning("The ranking model failed: %s", error)
            # Its files may have gone, since people empty their cache folders.
            set_up.retry_at = -inf
            raise NoModel("the model failed, and the daemon's log says why") from None
        raise NoModel("the model took too long (timeoutMs)")

    def for_thread(self, call: Call) -> Model:
        """`run`, for code that trio has put in a thread."""
        return lambda job, *arguments: trio.from_thread.run(self.run, call, job, *arguments)

    def sweep(self) -> None:
        if self._worker:
            self._worker.shrink()

    def _obstacle(self, model: str) -> str:
        if model == "off" or not self._hub:
            return "the model is off (ranking.model)"
        if not find_spec("onnxruntime"):
            return "ONNX Runtime has no build for this Python or processor"
        if hub.is_folder(model) and not hub.files_of(model):
            return "the folder in ranking.model lacks tokenizer.json or model.onnx"
        return ""

    async def _run_set_up(self, call: Call, set_up: _SetUp) -> None:
        # The model is for every session, so the sites of the first to ask do not bind its download.
        snapshot = replace(call.snapshot, policy=dataclasses.replace(call.policy, sites=None))
        background = replace(
            call, snapshot=snapshot, clients=["ranking model"], progress=set_up.report
        )
        try:
            with trio.fail_after(_SET_UP_SECONDS):
                set_up.files = await self._load(background, set_up.model)
        except Exception as error:  # A fault here must not end the daemon.
            log.warning("The ranking model could not be set up: %r", error)
            set_up.failure = "the model could not be loaded, and the daemon's log says why"
            if isinstance(error, NoModel):
                set_up.failure = str(error)
            set_up.retry_at = trio.current_time() + _RETRY_SECONDS
        finally:
            set_up.ended.set()

    async def _load(self, call: Call, model: str) -> ModelFiles:
        assert self._hub and self._worker
        await trio.to_thread.run_sync(hub.remove_damaged, model)
        if not hub.files_of(model):
            try:
                await self._hub.download(call, model)
            except CamoufoxError as error:
                log.warning("%s", error)
                raise NoModel(f"the model could not be downloaded ({error.code})") from None
        if not (files := hub.files_of(model)):
            raise NoModel("the model's files have been removed")
        call.progress("Loading the ranking model")
        return await self._worker.run(prepare, *files, hub.models_folder())
