"""What became of a session."""

from camoufox_client.prose import counted, duration

_HOW_TO_KEEP = "The user can make one last with `camoufoxctl session keep NAME`."


def _subject(name: str) -> str:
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
        f"{_subject(name)} has changes that are not on disk, so a restart would {risk}. "
        f"The daemon keeps trying to save them. {problem}"
    )


def kept(name: str) -> str:
    return f"{_subject(name)} is kept{'' if name else ', and every agent uses it'}."


def imported(cookies: int, sites: list[str], origins: int, expired: int) -> str:
    storage = f" and the localStorage of {counted(origins, 'origin')}" if origins else ""
    left = f" Left out {counted(expired, 'cookie')} that had expired." if expired else ""
    return f"Imported {counted(cookies, 'cookie')}{storage} for {', '.join(sites)}.{left}"


def signed_in(cookies: int, sites: list[str]) -> str:
    where = f" for {', '.join(sites)}" if sites else ""
    return f"It has {counted(cookies, 'cookie')}{where}."


def database_left_out(host: str, why: str) -> str:
    what = {
        "unexportable": "has records that cannot be saved, such as keys that may not be exported",
        "too_large": "has a database that is too large to save",
        "not_read": "could not be read, so its latest changes are not saved",
        "not_restored": "could not be restored",
    }[why]
    return f"The IndexedDB of {host} {what}. A sign-in that needs this does not outlast a restart."


def databases_not_in_files() -> str:
    return "IndexedDB is neither exported nor imported, so a sign-in that is held there is missing."


def forgotten(name: str) -> str:
    return f"{_subject(name)} is forgotten, with its cookies, storage and cached pages."


def downloads_remain(count: int, places: str) -> str:
    return (
        f"Its downloads ({counted(count, 'file')}) were not deleted, and are in {places}. "
        "Delete them there if you no longer want them."
    )


def gateway_holds_state() -> str:
    return (
        "The gateway holds the cookies and localStorage, and saves them with its persistence "
        "plugin when it closes the session. It does not let us list or export them. It keeps "
        'IndexedDB only if that plugin has "indexedDB": true.'
    )


def storage_left_out() -> str:
    return "A gateway cannot import localStorage, so that part of the file was left out."


def gateway_kept_cookies() -> str:
    return "The gateway would not drop its saved copy. Check its key, and forget it there."


def secret_stored(name: str, site: str, is_seed: bool) -> str:
    what = "its current code" if is_seed else "it"
    return f"Stored {name}. Agents can type {what} on {site} and its subdomains, by that name."


def secret_forgotten(name: str) -> str:
    return f"Forgot {name}."


def secret_damaged(path: str) -> str:
    return (
        f"A secret's file is damaged: {path}. The user can store it again with `camoufoxctl "
        "secret set`, or remove it with `camoufoxctl secret forget`."
    )


def secret_not_loaded(problem: str) -> str:
    return f"A secret cannot be used until this is fixed and the daemon restarted: {problem}"


def secrets_masked(count: int) -> str:
    return f"A password or token stood in {counted(count, 'place')}, now shown as [masked]."
