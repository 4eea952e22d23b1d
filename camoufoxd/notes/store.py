"""What became of the store, and of a page from it."""

from camoufoxd.notes.kind import NoteKind, counted


@NoteKind
def stored_note(words: str) -> str:
    """A note that was stored with its page."""
    return words


@NoteKind
def unchanged() -> str:
    return "The site says that the page has not changed, so this is the stored copy."


@NoteKind
def page_damaged() -> str:
    return "A page in the store was damaged and has been removed. The other pages are intact."


@NoteKind
def rebuilt(pages: int) -> str:
    return (
        f"The store of pages was damaged, and has been rebuilt with the {counted(pages, 'page')} "
        "that could still be read."
    )


@NoteKind
def newer_format() -> str:
    return (
        "The store of pages was written by a newer camoufoxd, so it is left alone and not used. "
        "The user can upgrade, or delete it with `camoufoxctl cache clear`."
    )


@NoteKind
def query_failed() -> str:
    return "The store of pages could not be used, by a fault in camoufoxd. Report it with the log."


@NoteKind
def purged(count: int) -> str:
    return f"Removed {counted(count, 'stored page')} that showed the value."


@NoteKind
def purge_failed() -> str:
    return (
        "Stored pages that show the value could not be removed from the disk. Answers still mask "
        "it, and `camoufoxctl cache clear` deletes them."
    )


@NoteKind
def unwritable(folder: str, reason: str) -> str:
    return (
        f"The store of pages in {folder} cannot be used ({reason}), so new pages are not "
        "remembered. The user can free some space there, or correct its permissions."
    )


@NoteKind
def not_cleared(reason: str) -> str:
    return f"The store of pages could not be deleted ({reason}). `status` shows where it is."
