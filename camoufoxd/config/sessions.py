"""The `sessions` setting: what agents may do in a named session."""

from typing import Any

from msgspec import Struct

from camoufoxd.config.validation import convert

_KEYS = "sites, readOnly, evaluate and upload"


class SessionLimits(Struct, rename="camel", frozen=True, forbid_unknown_fields=True):
    # None is every site.
    sites: tuple[str, ...] | None = None
    read_only: bool = False
    evaluate: bool = False
    upload: bool = False


def check_sessions(written: Any) -> None:
    """One by one, so that an error can name the session. `Policy` checks the sites."""
    for name, entry in written.items() if isinstance(written, dict) else ():
        if name != name.strip() or not 0 < len(name) <= 100:
            raise ValueError(
                "sessions needs names of 1 to 100 characters, with no space around them. The "
                "shared session cannot be limited"
            )
        if not isinstance(entry, dict):
            raise ValueError(f'sessions.{name} must be an object, as in {{"sites": ["a.example"]}}')
        try:
            limits = convert(entry, SessionLimits)
        except ValueError as error:
            raise ValueError(f"sessions.{name}.{error}; a session takes {_KEYS}") from None
        if "sites" in entry and not any(map(str.strip, limits.sites or ())):
            raise ValueError(f"sessions.{name}.sites names no host; leave it out to allow all")
        if limits.read_only and (limits.evaluate or limits.upload):
            raise ValueError(f"sessions.{name} is readOnly, so it cannot allow evaluate or upload")
