"""What became of a session."""

from camoufox_client.prose import counted, duration

_HOW_TO_KEEP = "The user can make one last with `camoufoxctl session keep NAME`."


def subject(name: str) -> str:
    return f"Session {name!r}" if name else "The shared session"


def is_new() -> str:
    return "The session is new, so it began with no cookies."


def evicted(limit: int) -> str:
    return (
        f"An earlier session of this name was evicted to make room (there can be {limit}), so it "
        f"is signed out. {_HOW_TO_KEEP}"
    )


def swept(idle_ms: int) -> str:
    return (
        f"An earlier session of this name was evicted after {duration(idle_ms)} idle "
        f"(pages.sessionIdleMs), so it is signed out. {_HOW_TO_KEEP}"
    )


def damaged(path: str) -> str:
    return (
        f"A kept session's file is damaged, so its sign-ins are lost: {path}. The user can sign "
        "in again with `camoufoxctl login`, or remove it with `camoufoxctl session forget`."
    )


def not_loaded(problem: str) -> str:
    return f"A kept session's sign-ins cannot be used: {problem}"


def not_saved(name: str, problem: str, is_sign_out_safe: bool) -> str:
    risk = "lose its newest sign-ins" if is_sign_out_safe else "undo its sign-ins and sign-outs"
    return (
        f"{subject(name)} has changes that are not on disk, so a restart would {risk}. "
        f"The daemon keeps trying to save them. {problem}"
    )


def database_left_out(host: str, why: str) -> str:
    what = {
        "unexportable": "has records that cannot be saved, such as keys that may not be exported",
        "too_large": "has a database that is too large to save",
        "not_read": "could not be read, so its latest changes are not saved",
        "not_restored": "could not be restored",
    }[why]
    return f"The IndexedDB of {host} {what}. A sign-in that needs this does not outlast a restart."


def secrets_masked(count: int) -> str:
    return f"A password or token stood in {counted(count, 'place')}, now shown as [masked]."
