"""Finds the engines: every module in `engines/` is one, imported when first needed."""

import importlib
import pkgutil

from camoufoxd.search import engines
from camoufoxd.search.engine import Engine

_BEST_FIRST = ("google", "duckduckgo", "brave", "mojeek")
_FOUND = [module.name for module in pkgutil.iter_modules(engines.__path__)]

NAMES: tuple[str, ...] = (*_BEST_FIRST, *sorted(set(_FOUND) - set(_BEST_FIRST)))


def load(name: str) -> Engine:
    engine: Engine = importlib.import_module(f"{engines.__name__}.{name}").ENGINE
    return engine


def default_order(can_fetch: bool) -> list[str]:
    """The engines that need no set-up. Where plain HTTP is allowed, those that take it lead."""
    public = [name for name in NAMES if load(name).domain]
    return sorted(public, key=lambda name: not (can_fetch and load(name).static_url))
