"""Judges a finished run, and describes it in Markdown."""

from collections import Counter
from statistics import median

_MEMORY_GROWTH = 0.15
_SHARE_OF_ALL = 0.6
_SHARE_BETWEEN_FAULTS = 0.9
# Through a gateway, a call may probe it for 2 s before its time starts and 2 s after it fails.
_GRACE_SECONDS = {False: 2, True: 5}


def _deadline(world, call):
    limits = 2 if call.name == "search" else 1
    return limits * world.plan.timeout_ms / 1000 + _GRACE_SECONDS[bool(world.gateway)]


def _share(calls):
    return sum(call.code is None for call in calls) / max(1, len(calls))


def _counted(names):
    return ", ".join(f"{name} {count}" for name, count in Counter(names).most_common()) or "none"


def _outcomes(calls):
    codes = _counted(call.code for call in calls if call.code)
    return f"{_share(calls):.1%} of {len(calls)} succeeded. Errors: {codes}"


def _healthy(ledger):
    healthy = [call for call in ledger.calls if call.is_healthy]
    return healthy, [call for call in healthy if not ledger.faults_during(call)]


def judge_measures(world, memories):
    ledger = world.ledger
    for call in ledger.calls:
        ledger.require(
            call.seconds <= _deadline(world, call),
            f"{call.errand}, {call.name}: {call.code or 'success'} after {call.seconds:.1f} s, "
            f"over {_deadline(world, call):.0f} s; faults: {ledger.faults_during(call)}",
        )
    healthy, calm = _healthy(ledger)
    ledger.require(_share(healthy) >= _SHARE_OF_ALL, "too many healthy calls failed")
    ledger.require(_share(calm) >= _SHARE_BETWEEN_FAULTS, "too many calls failed between faults")
    early, late = memories.values()
    for part in ("daemon", "tree"):
        growth = getattr(late, part) / getattr(early, part) - 1
        ledger.require(growth <= _MEMORY_GROWTH, f"the {part}'s memory grew by {growth:.0%}")


def describe(world, memories):
    ledger = world.ledger
    healthy, calm = _healthy(ledger)
    ended = [call for call in ledger.calls if call.ended != float("inf")]
    rows = {
        "Calls": f"{len(ledger.calls)}: {_counted(call.name for call in ledger.calls)}",
        "Clients that vanished": ledger.vanished,
        "Faults": f"{len(ledger.faults)}: {_counted(fault.name for fault in ledger.faults)}",
        "Healthy calls": _outcomes(healthy),
        "Of those, between faults": _outcomes(calm),
        "Failures between faults": _counted(f"{c.errand} ({c.name})" for c in calm if c.code),
        "Calls on hostile pages": _outcomes([c for c in ledger.calls if not c.is_healthy]),
    }
    if ended:
        closest = max(ended, key=lambda call: call.seconds - _deadline(world, call))
        rows["Closest to its deadline"] = (
            f"{closest.name}, {closest.seconds:.1f} of {_deadline(world, closest):.0f} s"
        )
    if waits := ledger.recoveries:
        worst = ledger.faults[waits.index(max(waits))].name
        rows["First read after a fault"] = (
            f"median {median(waits):.1f} s, longest {max(waits):.1f} s ({worst})"
        )
    for calls, memory in memories.items():
        rows[f"PSS after {calls} calls"] = (
            f"daemon {memory.daemon:.1f} MB, with its children {memory.tree:.0f} MB "
            f"({_counted(memory.roles.elements())}); cache {memory.cache_bytes:,} bytes; "
            f"{memory.descriptors} descriptors; {memory.spare_tabs} spare tabs"
        )
    rows["Result"] = f"**{len(ledger.problems)} problems**" if ledger.problems else "passed"
    lines = ["| What | Measured |", "|---|---|", *(f"| {k} | {v} |" for k, v in rows.items())]
    return "\n".join([*lines, "", *(f"- {problem}" for problem in ledger.problems[:40])])
