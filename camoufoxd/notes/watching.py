"""What an agent is told about a person who steps in."""

from camoufox_client.watching import PERSON_LEFT


def used_by_person() -> str:
    return "The user took this page over since your last call, and may have changed it."


def typing_withheld() -> str:
    return "What the user typed is masked, and the requests and log up to then were dropped."


def typing_blanked() -> str:
    return "Text that repeats what the user typed is left blank in the picture."


def handed_back() -> str:
    return "The user has handed the page back. Check that it is as you need it."


def left() -> str:
    return PERSON_LEFT


def answered_elsewhere() -> str:
    return (
        "The user stepped in on another page of this site and session. `reload` this one, and ask "
        "again if it still needs them."
    )
