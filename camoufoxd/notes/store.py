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


def purged(count: int) -> str:
    return f"Removed {counted(count, 'stored page')} that showed the value."


def purge_failed() -> str:
    return (
        "Stored pages that show the value could not be removed from the disk. Answers still mask "
        "it, and `camoufoxctl cache clear` deletes them."
    )


def unwritable(folder: str, reason: str) -> str:
    return (
        f"The store of pages in {folder} cannot be used ({reason}), so new pages are not "
        "remembered. The user can free some space there, or correct its permissions."
    )


def not_cleared(reason: str) -> str:
    return f"The store of pages could not be deleted ({reason}). `status` shows where it is."


def is_empty(*, is_off: bool) -> str:
    return "The store is off (store.enabled)." if is_off else "No page is stored."


def site_erased(site: str, pages: int) -> str:
    if not pages:
        return (
            f"No page of {site} was on disk; `camoufoxctl cache list` names the sites that are. "
            "Any in memory are gone."
        )
    return f"Erased {counted(pages, 'stored page')} of {site}, and its pages in memory."


def site_not_erased() -> str:
    return (
        "The site's pages could not be erased from the disk. `camoufoxctl cache clear` deletes all."
    )
