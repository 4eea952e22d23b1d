"""What became of the store, and of a page from it."""

from camoufox_client.prose import counted


def unchanged() -> str:
    return "The site says that the page has not changed, so this is the stored copy."


def page_damaged() -> str:
    return "A page in the store was damaged and has been removed. The other pages are intact."


def rebuilt(pages: int) -> str:
    return (
        f"The store of pages was damaged, and has been rebuilt with the {counted(pages, 'page')} "
        "that could still be read."
    )


def newer_format() -> str:
    return (
        "The store of pages was written by a newer camoufoxd, so it is left alone and not used. "
        "The user can upgrade, or delete it with `camoufoxctl cache clear`."
    )


def query_failed() -> str:
    return "The store of pages could not be used, by a fault in camoufoxd. Report it with the log."


def unwritable(folder: str, reason: str) -> str:
    return (
        f"The store of pages in {folder} cannot be used ({reason}), so new pages are not "
        "remembered. The user can free some space there, or correct its permissions."
    )


def not_cleared(reason: str) -> str:
    return f"The store of pages could not be deleted ({reason}). `status` shows where it is."
