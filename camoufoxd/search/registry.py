"""The engines, and which of them a search may ask. Every module in `engines/` is an engine."""

import importlib
import pkgutil

from msgspec.structs import replace

from camoufox_client.wire import CamoufoxError
from camoufoxd.config.schema import Config, EngineSetting, web_address
from camoufoxd.search import engines as engine_modules
from camoufoxd.search.engine import Engine

_BEST_FIRST = ("brave-api", "google", "duckduckgo", "startpage", "yahoo", "brave", "mojeek")
_FOUND = [module.name.replace("_", "-") for module in pkgutil.iter_modules(engine_modules.__path__)]

NAMES: tuple[str, ...] = (*_BEST_FIRST, *sorted(set(_FOUND) - set(_BEST_FIRST)))


def load(name: str) -> Engine:
    module = importlib.import_module(f"{engine_modules.__name__}.{name.replace('-', '_')}")
    engine: Engine = module.ENGINE
    return engine


def default_order(can_fetch: bool, has_key: bool = False) -> list[str]:
    """The engines that can be asked with no more set-up. Those that need no browser lead."""
    first_routes = {
        name: routes[0]
        for name in NAMES
        if (engine := load(name)).domain
        and (routes := engine.usable_routes(can_fetch))
        and (has_key or not engine.key_header)
    }
    return sorted(first_routes, key=lambda n: (load(n).is_one_site, first_routes[n] == "tab"))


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


def enabled_engines(config: Config, engine: str | None = None) -> list[EngineSetting]:
    """The engines to ask, in order: those in the config, or only the caller's `engine`."""
    key = config.brave_api_key
    engines = config.engine_settings
    if engines is None:
        names = default_order(config.allows_plain_http, bool(key)) if engine is None else [engine]
        engines = tuple(EngineSetting(name) for name in names)
    enabled = [
        replace(
            setting,
            key=key if setting.name == "brave-api" else None,
            is_users_choice=config.engines is not None or setting.name == "brave-api",
        )
        for setting in engines
        if setting.enabled
    ]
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


def engine_for(setting: EngineSetting, can_fetch: bool) -> Engine:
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
    if not engine.usable_routes(can_fetch):
        raise CamoufoxError(
            "unsupported",
            "It cannot be asked in a tab, and nothing may go round the gateway. Use another one.",
        )
    if engine.key_header and not setting.key:
        raise CamoufoxError(
            "config_error",
            "It needs a key from api-dashboard.search.brave.com: set braveApiKey in your config.",
        )
    return engine


def _unknown(name: str) -> CamoufoxError:
    return CamoufoxError(
        "unsupported",
        f"engine: unknown engine {name[:40]!a}. Choose from {', '.join(NAMES)}.",
    )
