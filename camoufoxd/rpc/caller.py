"""Who is calling, and how its set-up differs from the daemon's."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from camoufox_client.wire import VERSION, CamoufoxError
from camoufoxd.config.settings import ConfigSnapshot, Settings


class Caller(Struct, frozen=True):
    """What a client sends in `hello`. Without a `hello`, each connection counts as a client."""

    client: str
    version: str = VERSION
    env: dict[str, str] | None = None
    # Where its config file is, unless `env` names another.
    config: str | None = None
    # Its MCP host, if any. The connection adds the name and id of its process.
    agent: str = ""
    # The only session that it may use.
    session: str | None = None

    def differences(self, ours: Mapping[str, str]) -> list[str]:
        notes = []
        if self.version != VERSION:
            notes.append(
                f"The daemon is version {VERSION} and the caller {self.version[:20]}. "
                "`camoufoxctl restart` starts the caller's version."
            )
        if self.env is not None and self.env != ours:
            names = sorted({name for name, _ in self.env.items() ^ ours.items()})
            notes.append(
                f"The daemon runs with other values of {', '.join(names)} than the caller, and "
                "its own apply. `camoufoxctl restart` starts it with the caller's."
            )
        return notes

    def require_same_safeguards(self, ours: ConfigSnapshot, session: str) -> None:
        """A caller that sets a gateway, a proxy or a session's limits relies on them."""
        if not self.env and not self.config:
            return
        theirs = _settings(frozenset((self.env or {}).items()), self.config).current()
        limits = theirs.config.sessions.get(session)
        if limits and limits != ours.config.sessions.get(session):
            raise CamoufoxError(
                "config_error",
                "The caller's config limits this session, and the running daemon has another "
                "config. Run `camoufoxctl restart` from the caller's environment.",
            )
        if theirs.config.gateway_url:
            what = "a gateway (CAMOUFOX_GATEWAY_URL, or gatewayUrl in its config)"
            wanted = theirs.config.gateway_url
            actual = ours.config.gateway_url
        else:
            what = "a proxy (ALL_PROXY, HTTPS_PROXY, http_proxy, or network.proxy in its config)"
            wanted = theirs.policy.upstreams.describe()
            actual = ours.policy.upstreams.describe()
        if wanted and wanted != actual:
            has = "another one" if actual else "none"
            raise CamoufoxError(
                "config_error",
                f"The caller sets {what}, and the running daemon has {has}. Run "
                "`camoufoxctl restart` from the caller's environment.",
            )


@lru_cache(maxsize=32)
def _settings(variables: frozenset[tuple[str, str]], default_path: str | None) -> Settings:
    return Settings(dict(variables), default_path=default_path)
