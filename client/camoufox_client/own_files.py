"""Recognises camoufoxd's own files, which hold cookies, passwords and keys."""

import os
from contextlib import suppress
from pathlib import Path

from camoufox_client import paths

_DEFAULT_FOLDERS = ("~/.config/camoufoxd", "~/.local/state/camoufoxd", "~/.cache/camoufoxd")


def is_own_file(file: str) -> bool:
    """Downloads count too. The default folders always do, since another daemon may use them."""
    folders = [paths.config_dir(), paths.state_dir(), paths.cache_dir()]
    folders += map(paths.absolute, _DEFAULT_FOLDERS)
    places = [*folders, os.path.dirname(paths.default_socket_path())]
    # An entry may be a link to somewhere else, such as a dotfiles repository.
    for folder in folders:
        with suppress(OSError):
            places += map(str, Path(folder).iterdir())
    if config := os.environ.get("CAMOUFOX_CONFIG_PATH"):
        places.append(paths.absolute(config))
    return any(is_inside(file, place) for place in places)


def is_inside(file: str, place: str) -> bool:
    """Compares the files and not their names, which links and letter case can disguise."""
    real = Path(os.path.realpath(file))
    for each in (real, *real.parents):
        with suppress(OSError):
            if each.samefile(place):
                return True
    return False
