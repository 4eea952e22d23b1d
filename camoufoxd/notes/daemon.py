"""What concerns the daemon as a whole."""

from camoufox_client.prose import counted
from camoufoxd.notes.kind import NoteKind


@NoteKind
def other_version(ours: str, theirs: str) -> str:
    return (
        f"The daemon is version {ours} and the caller {theirs[:20]}. "
        "`camoufoxctl restart` starts the caller's version."
    )


@NoteKind
def other_variables(names: list[str]) -> str:
    return (
        f"The daemon runs with other values of {', '.join(names)} than the caller, and "
        "its own apply. `camoufoxctl restart` starts it with the caller's."
    )


@NoteKind
def problem(code: str, message: str) -> str:
    return f"{code}: {message}"


@NoteKind
def was_reset() -> str:
    return "Closed all pages, sessions and the browser, and dropped cookies and cache."


@NoteKind
def reset_kept_cookies() -> str:
    return (
        "Closed all pages and dropped the cache, but the gateway did not drop its cookies. "
        "Check that it runs, and that apiKey is its CAMOFOX_API_KEY."
    )


@NoteKind
def cache_cleared(count: int) -> str:
    return f"Dropped {counted(count, 'entry', 'entries')}."


@NoteKind
def config_changed() -> str:
    return "Changed until the daemon stops; `camoufoxctl config save` keeps it."


@NoteKind
def config_saved(count: int) -> str:
    return f"Keys saved: {count}." if count else "`config set` has changed nothing to save."
