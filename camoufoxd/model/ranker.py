"""Makes a configured model ready when a question first needs it, and runs jobs on it."""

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
from camoufoxd.content.retrieval.model import (
    ChooseModel,
    Model,
    ModelFiles,
    NoModel,
    knows_languages,
    prepare,
)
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
    def __init__(self, nursery: trio.Nursery, source: hub.Hub) -> None:
        self._nursery = nursery
        self._hub = source
        self._worker = source.workers.separate(_IDLE_SECONDS)
        self._set_ups: dict[str, _SetUp] = {}

    def start(self, call: Call, model: str) -> None:
        """Begins the set-up in the background, unless it has been done or has just failed."""
        last = self._set_ups.get(model)
        is_current = last and trio.current_time() < last.retry_at
        if not is_current and not self._obstacle(call, model):
            self._set_ups[model] = _SetUp(model, trio.current_time())
            self._nursery.start_soon(self._run_set_up, call, self._set_ups[model])

    async def choose(self, call: Call, texts: list[str], began: float) -> str:
        """The model that knows the languages of these texts, for a call that `began` then."""
        model = call.config.ranking.model
        await self._wait(call, model, began)
        if not await self.run(call, model, knows_languages, texts):
            model = call.config.ranking.multilingual_model
            await self._wait(call, model, began)
        return model

    async def run(
        self, call: Call, model: str, job: Callable[[ModelFiles, *Args], T], *arguments: *Args
    ) -> T:
        """Raises `NoModel` if the job cannot be done, or not in time."""
        set_up = self._set_ups.get(model)
        if not set_up:
            raise NoModel(self._obstacle(call, model) or "the model's folder has just changed")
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

    async def for_thread(self, call: Call, began: float) -> ChooseModel:
        """`choose` and `run`, for code that trio will put in a thread."""
        # Such threads are few, so the usual wait is done before one is taken.
        await self._wait(call, call.config.ranking.model, began)

        def choose(texts: list[str]) -> Model:
            model = trio.from_thread.run(self.choose, call, texts, began)
            return lambda job, *rest: trio.from_thread.run(self.run, call, model, job, *rest)

        return choose

    def sweep(self) -> None:
        self._worker.shrink()

    async def _wait(self, call: Call, model: str, began: float) -> None:
        """Starts the set-up, and gives it some time to end."""
        self.start(call, model)
        if not (set_up := self._set_ups.get(model)):
            return
        reported = ""
        with trio.move_on_at(min(began, set_up.began) + call.timeout * _SET_UP_SHARE):
            while not set_up.ended.is_set():
                with trio.move_on_after(_POLL_SECONDS):
                    await set_up.ended.wait()
                if set_up.progress != reported:
                    call.progress(reported := set_up.progress)

    def _obstacle(self, call: Call, model: str) -> str:
        key = "ranking.model" if model == call.config.ranking.model else "ranking.multilingualModel"
        if model == "off":
            return f"the model is off ({key})"
        if not find_spec("onnxruntime"):
            return "ONNX Runtime has no build for this Python or processor"
        if hub.is_folder(model) and not hub.files_of(model):
            return f"the folder in {key} lacks tokenizer.json or the model's weights"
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
