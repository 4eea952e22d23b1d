"""Which files a model may upload. A page can talk it into anything, so the list is short."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from camoufox_client.own_files import is_inside, is_own_file
from camoufox_client.wire import CamoufoxError


def confined(action: Any, folder: str) -> Any:
    """The same action with absolute paths. The daemon refuses whatever has the wrong shape."""
    if not isinstance(action, dict):
        return action
    checked = dict(action)
    if isinstance(files := action.get("files"), list):
        checked["files"] = [
            _allowed_path(name, folder, place) if isinstance(name, str) else name
            for place, name in enumerate(files, 1)
        ]
    if isinstance(steps := action.get("steps"), list):
        checked["steps"] = [confined(step, folder) for step in steps]
    return checked


def _allowed_path(name: str, folder: str, place: int) -> str:
    # Desktop programs start their servers at the root, which is nobody's project.
    if folder in ("", os.sep):
        raise CamoufoxError(
            "unsupported",
            "This server was not started in a project's directory, so it uploads no files. "
            "Nothing was done. Tell the user.",
        )
    written = os.path.join(folder, os.path.expanduser(name))
    path = "" if "\0" in written else os.path.realpath(written)
    if not path.startswith(folder + os.sep):
        problem = f"is not under the working directory, {folder}, once links are followed"
    elif is_own_file(path):
        problem = "is in camoufoxd's own folders, which hold sign-ins and every agent's downloads"
    elif _is_hidden(written, folder) or _is_hidden(path, folder) or _has_hidden_link(path, folder):
        problem = "is a hidden file or in a hidden folder, where keys and passwords are kept"
    elif os.path.isfile(path) and os.stat(path).st_nlink > 1:
        problem = "is a hard link, and its other name may be that of a private file"
    else:
        return path
    raise CamoufoxError(
        "unsupported",
        f"files: entry {place} {problem}. Nothing was done. If the user wants it uploaded, they "
        "can copy it to the working directory, under a name that does not start with a dot.",
    )


def _is_hidden(path: str, folder: str) -> bool:
    """Folders above the working directory do not count: tools keep projects in hidden ones."""
    parts = Path(os.path.relpath(path, os.path.dirname(folder))).parts
    return any(part.startswith(".") and part not in (".", "..") for part in parts)


def _has_hidden_link(path: str, folder: str) -> bool:
    """Whether a link such as `~/.ssh -> dotfiles/ssh` leads to the file."""
    for link in (*Path(folder).glob(".*"), *Path(os.path.expanduser("~")).glob(".*")):
        with suppress(OSError):
            if (
                link.is_symlink()
                and is_inside(path, str(link))
                and not is_inside(folder, str(link))
            ):
                return True
    return False
