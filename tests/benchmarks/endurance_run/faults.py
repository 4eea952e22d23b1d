"""What is done to the daemon's surroundings. Each returns once its cause is over."""

import time
from contextlib import suppress

import psutil

from tests.benchmarks.process_tree import with_role
from tests.support.processes import is_alive

_TRIES_FOR_A_VICTIM = 10


def _victims(world, role, random):
    """Some of our own descendants with that role. The last fault may have left none."""
    for _ in range(_TRIES_FOR_A_VICTIM):
        if found := with_role(role):
            return random.sample(found, random.randint(1, len(found)))
        world.check("first read")
    world.ledger.problems.append(f"there was no {role} to kill or freeze")
    return []


def _signal(processes, send):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            send(process)


def _freeze(processes, seconds):
    _signal(processes, psutil.Process.suspend)
    try:
        thaw_at = time.monotonic() + seconds
        while time.monotonic() < thaw_at and any(map(is_alive, processes)):
            time.sleep(0.1)
    finally:
        _signal(processes, psutil.Process.resume)


def _kills(role):
    return lambda world, random: _signal(_victims(world, role, random), psutil.Process.kill)


def _freezes(role):
    return lambda world, random: _freeze(_victims(world, role, random), world.plan.fault_seconds)


def _kill_gateway(world, random):
    world.gateway.stop()
    time.sleep(random.uniform(0, world.plan.fault_seconds))
    world.gateway.start()


def _freeze_gateway(world, _):
    _freeze([psutil.Process(world.gateway.process.pid)], world.plan.fault_seconds)


def _edit_config(world, random):
    world.edit_config(
        search={"maxResults": random.randint(1, 8)},
        blockedHosts=[f"blocked{random.randrange(1000)}.example.org"],
    )


def _edit_browser(world, random):
    """Changes a key that makes the daemon replace its browser, or its link to the gateway."""
    number = random.randrange(10**6)
    if world.gateway:
        world.edit_config(apiKey=f"unused-{number}")
    else:
        world.edit_config(browser={"idleMs": 10**6 + number})


def _break_config(world, random):
    world.daemon.config_file.write_text(random.choice(['{"timeoutMs": ', '{"timeoutMs": "x"}', ""]))
    world.ledger.require(not world.check("repeated read"), "a broken config went unnoticed")
    time.sleep(world.plan.fault_seconds / 4)
    world.edit_config()


FAULTS = {
    "kill-browser": _kills("browser"),
    "freeze-browser": _freezes("browser"),
    "kill-renderer": _kills("renderer"),
    "freeze-renderer": _freezes("renderer"),
    # Chromium's storage service and, under a gateway, its network service.
    "kill-utility": _kills("utility"),
    "freeze-utility": _freezes("utility"),
    "kill-worker": _kills("worker"),
    "freeze-worker": _freezes("worker"),
    "edit-config": _edit_config,
    "edit-browser": _edit_browser,
    "break-config": _break_config,
    "kill-gateway": _kill_gateway,
    "freeze-gateway": _freeze_gateway,
}


def applies(name, world):
    return bool(world.gateway) or "gateway" not in name
