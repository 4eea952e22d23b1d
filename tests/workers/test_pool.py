"""Conversion in other processes."""

import os
import time

import psutil
import pytest
import trio

from camoufox_client import CamoufoxError
from camoufoxd.workers.pool import Workers
from tests.support.processes import is_alive


async def test_a_parser_that_crashes_costs_one_call(nursery):
    workers = Workers(nursery)
    with pytest.raises(CamoufoxError, match="unreadable_content"):
        await workers.run(os._exit, 1)
    assert await workers.run(abs, -2) == 2


async def test_a_long_job_stalls_no_other_and_is_killed_when_cancelled(nursery):
    workers = Workers(nursery)
    first = psutil.Process(await workers.run(os.getpid))
    async with trio.open_nursery() as jobs:
        jobs.start_soon(workers.run, time.sleep, 100)
        await trio.lowlevel.checkpoint()
        await trio.lowlevel.checkpoint()
        assert await workers.run(os.getpid) != first.pid
        jobs.cancel_scope.cancel()
    with trio.fail_after(20):
        while is_alive(first):
            await trio.sleep(0.02)


async def test_a_worker_that_cannot_start_is_named_as_the_cause(nursery, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.executable", str(tmp_path / "removed"))
    with trio.fail_after(20), pytest.raises(CamoufoxError, match=r"cannot start \(No such file"):
        await Workers(nursery).run(abs, -2)


async def test_a_worker_that_died_while_idle_costs_nothing(nursery):
    workers = Workers(nursery)
    psutil.Process(await workers.run(os.getpid)).kill()
    assert await workers.run(abs, -2) == 2


async def test_a_separate_worker_ends_when_idle_and_comes_back(nursery):
    worker = Workers(nursery).separate(idle_seconds=0)
    first = psutil.Process(await worker.run(os.getpid))
    await trio.sleep(0.01)
    worker.shrink()
    assert await worker.run(os.getpid) != first.pid
    assert not is_alive(first)


async def test_an_early_job_answers_the_same_call_once_and_no_other(nursery):
    workers = Workers(nursery)
    await workers.run(abs, -2)
    workers.run_early(time.time)
    assert await workers.run(abs, -3) == 3
    await trio.sleep(0.05)
    await workers.run(abs, -3)
    now = time.time()
    assert await workers.run(time.time) < now
    assert await workers.run(time.time) > now
