"""Who is calling, and how its set-up differs from the daemon's."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from camoufox_client.wire import VERSION, CamoufoxError
from camoufoxd.config.schema import Config
from camoufoxd.config.settings import Settings
from camoufoxd.notes.daemon import other_variables, other_version
from camoufoxd.notes.kind import Note


class Caller(Struct, frozen=True):
    """What a client sends in `hello`. Without a `hello`, each connection counts as a client."""

    client: str
    version: str = VERSION
    env: dict[str, str] | None = None
    # Where its config file is, unless `env` names another.
    config: str | None = None

    def differences(self, ours: Mapping[str, str]) -> list[Note]:
        notes = [other_version(VERSION, self.version)] if self.version != VERSION else []
        if self.env is not None and self.env != ours:
            names = (name for name in {*self.env, *ours} if self.env.get(name) != ours.get(name))
            notes.append(other_variables(sorted(names)))
        return notes

    def require_gateway(self, config: Config) -> None:
        """A caller that sets a gateway relies on its exit address, so no other browser will do."""
        if not self.env and not self.config:
            return
        settings = _settings(frozenset((self.env or {}).items()), self.config)
        wanted = settings.current().config.gateway_url
        if wanted and wanted != config.gateway_url:
            has = "another one" if config.gateway_url else "none"
            raise CamoufoxError(
                "config_error",
                "The caller sets a gateway (CAMOUFOX_GATEWAY_URL, or gatewayUrl in its config), "
                f"and the running daemon has {has}. Run `camoufoxctl restart` from the caller's "
                "environment.",
            )


@lru_cache(maxsize=32)
def _settings(variables: frozenset[tuple[str, str]], default_path: str | None) -> Settings:
    return Settings(dict(variables), default_path=default_path)
