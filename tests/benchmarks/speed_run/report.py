"""The targets, and the Markdown tables that judge the figures by them."""

from itertools import product
from statistics import median

from tests.benchmarks.speed_run.readers import READERS
from tests.benchmarks.speed_run.real_web import GROUPS
from tests.benchmarks.speed_run.sites import PAGES
from tests.benchmarks.speed_run.trials import (
    AGENTS,
    IDLE_MS,
    IDLE_SECONDS,
    ON_REAL_WEB,
    SLOW_PAGES,
    SLOW_SECONDS,
)

# What must be measured for each target.
NEEDS = {
    "lightpanda": ["camoufoxd on real pages", "lightpanda on real pages"],
    "real": list(ON_REAL_WEB),
    "rendered": ["camoufoxd", "agent-browser"],
    "gateway": ["camoufoxd-on-gateway", "gateway"],
    "cached": ["camoufoxd", "agent-browser", "cached"],
    "command": ["camoufoxctl", "agent-browser", "command line"],
    "crowd": ["camoufoxd", "playwright-mcp", "crowd"],
    "slow": ["slow web"],
    "idle": ["idle", "letting go"],
}


class Figures:
    """Each trial's figures, round by round."""

    def __init__(self):
        self.rounds = {}

    def add(self, trial, figures):
        self.rounds.setdefault(trial, []).append(figures)

    def each(self, trial, figure):
        return [figures[figure] for figures in self.rounds[trial]]

    def __call__(self, trial, figure):
        return median(self.each(trial, figure))


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _ratio(what, ours, theirs, limit, unit="ms"):
    measured = f"{_number(ours)} / {_number(theirs)} {unit}".strip()
    return what, measured, _number(ours / theirs), f"≤ {limit}", ours / theirs <= limit


def _lightpanda(of):
    ours, theirs = (of(trial, "saved ms") for trial in NEEDS["lightpanda"])
    yield _ratio("First read of a saved page / Lightpanda", ours, theirs, 0.8)


def _real_web(of):
    ours, theirs = (
        of(f"{name} on real pages", "saved ms") for name in ("camoufoxd", "agent-browser")
    )
    yield _ratio("First read of a saved page / agent-browser", ours, theirs, 1)


def _rendered(of):
    ours, theirs = of("camoufoxd", "first"), of("agent-browser", "first")
    yield _ratio("Rendered first read / agent-browser", ours, theirs, 0.85)


def _slow(of):
    peak = _number(max(of.each("slow web", "peak")))
    what = f"{SLOW_PAGES} rendered {SLOW_SECONDS}-second pages / one (peak {peak} MB)"
    yield _ratio(what, of("slow web", "all"), of("slow web", "one"), 2.5)


def _gateway(of):
    ours, theirs = of("camoufoxd-on-gateway", "first"), of("gateway", "first")
    yield _ratio("First read on the gateway / open, snapshot, close", ours, theirs, 0.65)


def _cached(of):
    ours, theirs = of("cached", "calm"), of("agent-browser", "repeat")
    what, measured, ratio, *_ = _ratio("agent-browser's repeat / cached read", theirs, ours, 200)
    yield what, measured, ratio, "≥ 200", theirs / ours >= 200
    worst, reads = max(of.each("cached", "worst")), sum(of.each("cached", "reads"))
    what = f"Cached p99 beside a 5 MB page / rendered read (worst of {reads}: {_number(worst)} ms)"
    yield _ratio(what, of("cached", "p99"), of("camoufoxd", "first"), 0.1)


def _command_line(of):
    ours, theirs = of("camoufoxctl", "first"), of("agent-browser", "first")
    yield _ratio("Default first read, `camoufoxctl` / agent-browser", ours, theirs, 1)
    ours, bare = of("command line", "ours"), of("command line", "bare")
    yield _ratio("Cached `camoufoxctl read` / bare imports", ours, bare, 1.3)


def _crowd(of):
    loads = max(of.each("crowd", "loads"))
    yield _ratio(f"{AGENTS} agents: loads that the site saw / pages", loads, len(PAGES), 1, "")
    alone = of("camoufoxd", "all")
    yield _ratio(f"{AGENTS} agents / one agent", of("crowd", "all"), alone, 1.3)
    ours, theirs = of("crowd", "memory"), of("playwright-mcp", "memory")
    yield _ratio(f"{AGENTS} agents' memory / one playwright-mcp", ours, theirs, 1.5, "MB")


def _idle(of):
    for name, what, limit in (("daemon", "daemon and workers", 0.5), ("browser", "browser", 2)):
        used = of("idle", name)
        yield f"Idle CPU, {what}", f"{used:.1f}% of a core", "", f"≤ {limit}%", used <= limit
    beats = max(of.each("idle", "beats"))
    yield f"Requests from a parked page's timers in {IDLE_SECONDS} s", beats, "", "0", not beats
    left, back = _number(of("letting go", "memory")), _number(of("letting go", "next"))
    what = f"Browser gone after / `browser.idleMs` (then {left} MB; next read {back} ms)"
    yield _ratio(what, of("letting go", "after"), IDLE_MS, 2)


_ROWS = {
    "lightpanda": _lightpanda,
    "real": _real_web,
    "rendered": _rendered,
    "gateway": _gateway,
    "cached": _cached,
    "command": _command_line,
    "crowd": _crowd,
    "slow": _slow,
    "idle": _idle,
}


def _table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines) if rows else ""


def targets_table(of, targets):
    rows = [
        (*cells, "met" if is_met else "**missed**")
        for name in targets
        for *cells, is_met in _ROWS[name](of)
    ]
    return _table(["What", "Measured", "Ratio", "Limit", "Result"], rows)


def real_web_table(of):
    columns = list(product(GROUPS, ("ms", "requests", "text")))
    heads = [
        f"{group.title()}: {'% of text' if what == 'text' else what}" for group, what in columns
    ]
    rows = [
        (name, *(_number(of(trial, f"{group} {what}")) for group, what in columns))
        for trial, name in ON_REAL_WEB.items()
        if trial in of.rounds
    ]
    return _table(["Reader", *heads], rows)


def readers_table(of):
    def row(name, how):
        firsts = of.each(name, "first")
        spread = f"{_number(min(firsts))}-{_number(max(firsts))}"
        rest = [_number(of(name, figure)) for figure in ("repeat", "memory", "chars")]
        return name, how, _number(median(firsts)), spread, *rest

    heads = ["Reader", "How", "First read, ms", "Rounds, ms", "Repeat, ms", "PSS, MB", "Characters"]
    return _table(heads, [row(n, how) for n, (_, how) in READERS.items() if n in of.rounds])
