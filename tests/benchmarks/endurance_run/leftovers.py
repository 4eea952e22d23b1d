"""What the daemon holds at a quiet moment, and whether any of it should have gone."""

import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.benchmarks.endurance_run import pages
from tests.benchmarks.endurance_run.errands import HEALTHY
from tests.benchmarks.endurance_run.storm import patiently
from tests.benchmarks.process_tree import cpu_seconds, descendants, megabytes, role, with_role
from tests.support.processes import is_alive

# The gateway is swept for stray tabs once a minute.
_TIDY_SECONDS = 90
_FULL = 0.9
_MAX_READS_TO_FILL = 200


@dataclass
class Memory:
    daemon: float
    tree: float
    cache_bytes: int
    descriptors: int
    spare_tabs: int
    roles: Counter


def _require_none(world, find):
    """`find` gives a line for each thing that is left. Tidying may take its time."""
    left = []

    def is_clear():
        left[:] = find(world)
        return not left

    patiently(is_clear, _TIDY_SECONDS)
    world.ledger.problems += [f"left over: {line}" for line in left]


def _tabs(world):
    status = world.daemon.client.status()
    tabs = status.tabs
    if tabs.reading or tabs.queued or tabs.pages or status.clients > 1:
        yield f"{tabs}, with {status.clients - 1} other clients"
        return
    if world.gateway and (active := world.gateway.health().get("activeTabs", 0)) > tabs.spare:
        yield f"{active} tabs on the gateway, of which {tabs.spare} spare"
    # The daemon's own count cannot show a tab that it has forgotten.
    renderers = with_role("renderer")
    beats, used = len(pages.heartbeats(world.web)), cpu_seconds(renderers)
    time.sleep(1.2)
    for page in set(pages.heartbeats(world.web)[beats:]):
        yield f"a page that still runs its timers: {page}"
    if cpu_seconds(renderers) - used > 0.3:
        yield "a renderer that still spins"


def _processes(world):
    roots = [world.process, *([psutil.Process(world.gateway.process.pid)] if world.gateway else [])]
    owned = {each for root in roots for each in (root, *descendants(root))}
    strays = Counter(role(process) for process in set(descendants()) - owned)
    browsers = len(with_role("browser"))
    # Chromium detaches its two crash handlers.
    if strays := strays - Counter({"crash handler": 2 * browsers}):
        yield f"orphans {dict(strays)}"
    if browsers > 1:
        yield f"{browsers} browsers"
    if zombies := [child.pid for child in world.process.children() if not is_alive(child)]:
        yield f"children that the daemon has not reaped: {zombies}"


def _files(world):
    """The daemon's TMPDIR is its home. Names with a dot are Chromium's and fontconfig's own."""
    names = {path.name for path in world.daemon.home.glob("[!.]*")} - {"run", "config"}
    if len(names) > len(with_role("browser", world.process)):
        yield f"temporary files {sorted(names)}"


def require_tidy(world):
    _require_none(world, lambda world: [*_tabs(world), *_processes(world), *_files(world)])


def _links(process):
    found = []
    for link in Path(f"/proc/{process.pid}/fd").glob("*"):
        with suppress(OSError):
            found.append(os.readlink(link))
    return found


def descriptors(world):
    """The daemon's, by kind, without those for its workers, whose number follows the load."""
    workers = with_role("worker", world.process)
    shared = {link for worker in workers for link in _links(worker) if link.startswith("pipe:")}
    kinds = Counter(
        link if link.startswith("anon_inode:") else link.partition(":")[0]
        for link in _links(world.process)
        if link not in shared
    )
    return kinds - Counter({"anon_inode:[pidfd]": len(workers)})


def require_bare(world, descriptors_at_start):
    """With the browser closed, the daemon must hold what it did before its first call."""

    def held(world):
        if extra := descriptors(world) - descriptors_at_start:
            yield f"descriptors {dict(extra)}"
        if others := {*map(role, descendants(world.process))} - {"worker"}:
            yield f"processes {others}"
        yield from _processes(world)
        yield from _files(world)

    reset = world.daemon.ctl("reset")
    world.ledger.require(reset.returncode == 0, f"reset failed: {reset.stderr}")
    _require_none(world, held)


def require_gone(world):
    world.daemon.ctl("stop")
    if world.gateway:
        world.gateway.stop()
    _require_none(world, lambda _: [f"{role(each)}, after stop" for each in descendants()])


def memory(world):
    """Taken after the same burst of calls each time, so that two moments compare."""
    plan, status = world.plan, world.daemon.client.status
    # As many at once as there are clients, which fills the pool of parked tabs both times.
    with ThreadPoolExecutor(plan.clients) as pool:
        # What the daemon loads on first use must be there both times.
        list(pool.map(world.check, HEALTHY))
        for _ in range(0, _MAX_READS_TO_FILL, 24):
            list(pool.map(world.check, ["first read"] * 24))
            if status().cache.bytes >= _FULL * plan.cache_bytes:
                break
    patiently(lambda: len(with_role("worker")) <= 1, _TIDY_SECONDS)
    time.sleep(5)
    held = status().cache.bytes
    world.ledger.require(
        _FULL * plan.cache_bytes <= held <= plan.cache_bytes,
        f"the cache holds {held} bytes, and its bound is {plan.cache_bytes}",
    )
    tree = [world.process, *descendants(world.process)]
    return Memory(
        megabytes([world.process]),
        megabytes(tree),
        held,
        world.process.num_fds(),
        status().tabs.spare,
        Counter(map(role, tree[1:])),
    )
