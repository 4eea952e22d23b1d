"""Where the config comes from: defaults, the file, the environment, then `config set`."""

import json
import os
import re
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from camoufox_client.control import Setting
from camoufox_client.paths import default_config_path, write_atomically
from camoufox_client.wire import CamoufoxError
from camoufoxd.config import schema, sites
from camoufoxd.config.schema import Config
from camoufoxd.guard.policy import Policy

_VARIABLES = {
    "CAMOUFOX_GATEWAY_URL": "gatewayUrl",
    "CAMOUFOX_API_KEY": "apiKey",
    "CAMOUFOX_BRAVE_API_KEY": "braveApiKey",
    "CAMOUFOX_ALLOW_PRIVATE_HOSTS": "network.allowPrivateHosts",
}
_BOOLEANS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)
# Any agent can call `config set`, and these loosen a guard or choose a program or address.
_FILE_ONLY = (
    "network",
    "blockedHosts",
    "untrusted",
    "gatewayUrl",
    "apiKey",
    "braveApiKey",
    "engines",
    "browser.executable",
    "browser.filterLists",
    "browser.sandbox",
    "sites",
    "sessions",
)
_ADDRESSES = ("gatewayUrl", "network.proxy", "engines", "browser.filterLists")
_MAX_FILE_BYTES = 8 * 2**20


class ConfigSnapshot(msgspec.Struct, frozen=True):
    """One version of the config. A call sees one from start to end."""

    number: int
    config: Config
    policy: Policy
    # For the sessions that are limited to some sites.
    session_policies: dict[str, Policy] = {}

    def for_session(self, name: str) -> "ConfigSnapshot":
        policy = self.session_policies.get(name)
        return msgspec.structs.replace(self, policy=policy) if policy else self


# Reads the config as it is now, and applies it to the parts of the daemon.
Configure = Callable[[], Awaitable[ConfigSnapshot]]


class Settings:
    def __init__(
        self,
        environment: Mapping[str, str],
        check: Callable[[Config], None] = lambda config: None,
        *,
        default_path: str | None = None,
    ) -> None:
        """`check` adds validation that needs higher layers, and raises ValueError."""
        self._environment = environment
        self._check = check
        named = environment.get("CAMOUFOX_CONFIG_PATH")
        self._must_exist = bool(named)
        default = Path(default_path or default_config_path())
        self.path = Path(named).expanduser().absolute() if named else default
        self._changes: dict[str, Any] = {}
        self._stamp: object = object()
        self._file_content: dict[str, Any] = {}
        self._count = 0
        self._current: ConfigSnapshot | str = ""

    def current(self) -> ConfigSnapshot:
        """Reloads the file if it has changed. Raises `config_error` while it is invalid."""
        stamp = self._file_stamp()
        if stamp != self._stamp:
            self._stamp = stamp
            self._current = self._load()
        if isinstance(self._current, str):
            raise CamoufoxError("config_error", self._current)
        return self._current

    def reload(self) -> None:
        self._stamp = object()

    def change(self, values: dict[str, Any]) -> None:
        self.current()
        try:
            for key in values:
                if any(key == name or key.startswith(f"{name}.") for name in _FILE_ONLY):
                    raise ValueError(f"{key} can be changed only in the file, {self.path}")
                if key not in schema.KEYS:
                    raise schema.unknown_key(key)
            self._current = self._build(self._file_content, self._changes | values)
        except ValueError as error:
            raise CamoufoxError("unsupported", f"{error}. Nothing was changed.") from None
        self._changes |= values

    def save(self) -> int:
        """Writes what `change` changed into the file, and returns how many keys that is."""
        self.current()
        count = len(self._changes)
        if count:
            tree = schema.with_values(self._file_content, self._changes)
            try:
                write_atomically(
                    str(self.path), json.dumps(tree, indent=2, ensure_ascii=False) + "\n"
                )
            except OSError as error:
                message = (
                    f"{self.path} cannot be written ({error.strerror}). Correct that, then save "
                    "again; the changes still apply until the daemon stops."
                )
                raise CamoufoxError("config_error", message) from None
            self._changes = {}
            self.reload()
        return count

    def describe(self) -> list[Setting]:
        current = self.current()
        values = dict(schema.flatten(msgspec.to_builtins(current.config)))
        from_environment = self._from_environment()
        if current.config.network.proxy is None and (
            proxies := current.policy.upstreams.describe()
        ):
            values["network.proxy"] = from_environment["network.proxy"] = proxies
        layers = {
            "config set": self._changes,
            "environment": from_environment,
            "file": dict(schema.flatten(self._file_content)),
            "default": schema.KEYS,
        }
        return [
            Setting(key, _masked(key, value), next(n for n in layers if key in layers[n]))
            for key, value in values.items()
        ]

    def _load(self) -> ConfigSnapshot | str:
        """The config as the file now has it, or an error message."""
        changes: dict[str, Any] = {}
        try:
            tree = self._read()
            # Editing a key in the file overrides an earlier `config set` of that key.
            before = dict(schema.flatten(self._file_content))
            after = dict(schema.flatten(tree))
            changes = {k: v for k, v in self._changes.items() if before.get(k) == after.get(k)}
            version = self._build(tree, changes)
        except ValueError as error:
            return self._explain(str(error), changes)
        self._file_content = tree
        self._changes = changes
        return version

    def _file_stamp(self) -> object:
        try:
            info = self.path.stat()
        except OSError as error:
            return error.errno, os.path.islink(self.path)
        return info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns

    def _read(self) -> dict[str, Any]:
        try:
            if self.path.stat().st_size > _MAX_FILE_BYTES or not self.path.is_file():
                raise ValueError("it must be a regular file of at most 8 MiB")
            tree = json.loads(self.path.read_bytes(), object_pairs_hook=_refuse_duplicate_keys)
            # Encoding fails on a lone surrogate, which could not be sent in any answer.
            msgspec.json.encode(tree)
        except OSError as error:
            is_absent = isinstance(error, FileNotFoundError) and not self.path.is_symlink()
            if is_absent and not self._must_exist:
                return {}
            # Try again at the next call, since the error may end without the file changing.
            self.reload()
            raise ValueError(f"it cannot be read ({error.strerror})") from None
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise ValueError(
                f"it is not valid JSON at {place} ({error.msg}). It must be one object, at least "
                "{}, with no comments or trailing commas"
            ) from None
        except (UnicodeError, RecursionError):
            raise ValueError("it is not JSON saved as UTF-8") from None
        if not isinstance(tree, dict):
            raise ValueError("it must hold one JSON object, such as {}")
        return tree

    def _from_environment(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for variable, key in _VARIABLES.items():
            if value := self._environment.get(variable, "").strip():
                found[key] = _BOOLEANS.get(value.lower(), value) if "." in key else value
        return found

    def _build(self, tree: dict[str, Any], changes: dict[str, Any]) -> ConfigSnapshot:
        config = schema.parse(schema.with_values(tree, self._from_environment() | changes))
        self._check(config)
        policy = Policy.build(
            blocked_hosts=config.blocked_hosts,
            allow_hosts=config.network.allow_hosts,
            blocked_ports=config.network.blocked_ports,
            allow_private=config.network.allow_private_hosts,
            proxy=config.network.proxy,
            environment=self._environment,
        )
        limited = {
            name: policy.limited_to(f"sessions.{name}.sites", limits.sites)
            for name, limits in config.sessions.items()
            if limits.sites
        }
        self._count += 1
        return ConfigSnapshot(self._count, config, policy, limited)

    def _explain(self, problem: str, changes: dict[str, Any]) -> str:
        problem = problem if problem.endswith("?") else f"{problem.rstrip('.')}."
        given = self._from_environment()
        if re.match(r"\w+_proxy: ", problem, re.IGNORECASE):
            return f"{problem} Correct it, then run `camoufoxctl restart`."
        for variable, key in _VARIABLES.items():
            if problem.startswith(key) and key in given:
                return f"{variable}: {problem} Correct it, then run `camoufoxctl restart`."
        for key in changes:
            if key in problem:
                problem += f" {key} comes from `config set`, until the file gives it a new value."
        return f"{self.path}: {problem} Correct the file; the next call uses it."


def _refuse_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, value in pairs:
        if key in tree:
            raise ValueError(f"{key[:80]!a} is given twice")
        tree[key] = value
    return tree


def _masked(key: str, value: Any) -> Any:
    if key.startswith("sites."):
        return sites.masked(value)
    if key in ("apiKey", "braveApiKey"):
        return value and "***"
    if isinstance(value, list | tuple):
        return [_masked(key, each) for each in value]
    if isinstance(value, dict):
        return {name: _masked(key, each) for name, each in value.items()}
    if key in _ADDRESSES and isinstance(value, str):
        without_login = re.sub(r"(?s)^(\s*\w+://)?.*@", r"\1***@", value)
        return re.sub(r"(?s)\?.+", "?***", without_login)
    return value
