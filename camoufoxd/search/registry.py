"""The engines, and which of them a search may ask. Every module in `engines/` is an engine."""

import importlib
import pkgutil
from collections.abc import Sequence

from camoufox_client.wire import CamoufoxError
from camoufoxd.config.schema import Config, EngineSetting, web_address
from camoufoxd.search import engines as engine_modules
from camoufoxd.search.engine import Engine

_BEST_FIRST = ("google", "duckduckgo", "brave", "mojeek")
_FOUND = [module.name for module in pkgutil.iter_modules(engine_modules.__path__)]

NAMES: tuple[str, ...] = (*_BEST_FIRST, *sorted(set(_FOUND) - set(_BEST_FIRST)))


def load(name: str) -> Engine:
    engine: Engine = importlib.import_module(f"{engine_modules.__name__}.{name}").ENGINE
    return engine


def default_order(can_fetch: bool) -> list[str]:
    """The engines that need no set-up. Where plain HTTP is allowed, those that take it lead."""
    public = [name for name in NAMES if load(name).domain]
    return sorted(public, key=lambda name: not (can_fetch and load(name).static_url))


def check_engines(config: Config) -> None:
    """Raises ValueError, starting with the key at fault."""
    for setting in config.engine_settings or ():
        if setting.name not in NAMES:
            known = ", ".join(NAMES)
            raise ValueError(f"engines: unknown engine {setting.name[:40]!a}; we have {known}")
        if load(setting.name).domain is None:
            web_address(f"engines: the url of {setting.name}", setting.url or "")
        elif setting.url:
            raise ValueError(f"engines: {setting.name} takes no url")


def enabled_engines(
    engines: Sequence[EngineSetting] | None, engine: str | None, can_fetch: bool
) -> list[EngineSetting]:
    """The engines to ask, in order: those in the config, or only the caller's `engine`."""
    if engines is None:
        names = default_order(can_fetch) if engine is None else [engine]
        engines = [EngineSetting(name) for name in names]
    enabled = [setting for setting in engines if setting.enabled]
    if engine is None:
        if not enabled:
            raise CamoufoxError(
                "config_error", "Every engine is disabled in your config; enable one in `engines`."
            )
        return enabled
    if engine not in NAMES:
        raise _unknown(engine)
    if chosen := [setting for setting in enabled if setting.name == engine]:
        return chosen[:1]
    raise CamoufoxError(
        "unsupported",
        f"engine: {engine} is disabled in your config. Enable it in `engines`, "
        "or leave `engine` out.",
    )


def engine_for(setting: EngineSetting) -> Engine:
    """Raises for an entry of the config that cannot be used. The chain then tries the next."""
    if setting.name not in NAMES:
        raise _unknown(setting.name)
    engine = load(setting.name)
    if engine.domain is None and not setting.url:
        raise CamoufoxError(
            "config_error",
            f'It needs an address: add {{"name": "{setting.name}", "url": "https://…"}} '
            "to `engines` in your config.",
        )
    return engine


def _unknown(name: str) -> CamoufoxError:
    return CamoufoxError(
        "unsupported",
        f"engine: unknown engine {name[:40]!a}. Choose from {', '.join(NAMES)}.",
    )
