"""What an agent is told about a person who steps in."""

from camoufox_client.watching import PERSON_LEFT
from camoufoxd.notes.kind import NoteKind


@NoteKind
def used_by_person() -> str:
    return "The user took this page over since your last call, and may have changed it."


@NoteKind
def typing_withheld() -> str:
    return "What the user typed is masked, and the requests and log up to then were dropped."


@NoteKind
def typing_blanked() -> str:
    return "Text that repeats what the user typed is left blank in the picture."


@NoteKind
def handed_back() -> str:
    return "The user has handed the page back. Check that it is as you need it."


@NoteKind
def left() -> str:
    return PERSON_LEFT


@NoteKind
def answered_elsewhere() -> str:
    return (
        "The user stepped in on another page of this site and session. `reload` this one, and ask "
        "again if it still needs them."
    )
