"""What concerns the daemon as a whole."""

from camoufox_client.prose import counted


def other_version(ours: str, theirs: str) -> str:
    return (
        f"The daemon is version {ours} and the caller {theirs[:20]}. "
        "`camoufoxctl restart` starts the caller's version."
    )


def other_variables(names: list[str]) -> str:
    return (
        f"The daemon runs with other values of {', '.join(names)} than the caller, and "
        "its own apply. `camoufoxctl restart` starts it with the caller's."
    )


def problem(code: str, message: str) -> str:
    return f"{code}: {message}"


def was_reset() -> str:
    return "Closed all pages, sessions and the browser, and dropped cookies and cache."


def reset_kept_cookies() -> str:
    return (
        "Closed all pages and dropped the cache, but the gateway did not drop its cookies. "
        "Check that it runs, and that apiKey is its CAMOFOX_API_KEY."
    )


def cache_cleared(count: int) -> str:
    return f"Dropped {counted(count, 'entry', 'entries')}."


def config_changed() -> str:
    return "Changed until the daemon stops; `camoufoxctl config save` keeps it."


def config_saved(count: int) -> str:
    return f"Keys saved: {count}." if count else "`config set` has changed nothing to save."
