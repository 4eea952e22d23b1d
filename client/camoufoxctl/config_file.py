"""Commands edit the config file themselves, so that no method of the daemon loosens the guard."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from camoufox_client.paths import write_atomically
from camoufoxctl.terminal import UsageError


@contextmanager
def edited_config(path: str) -> Iterator[dict[str, Any]]:
    """The file's content, which is written back if it was changed."""
    text = Path(path).read_bytes() if Path(path).exists() else b"{}"
    tree = json.loads(text)
    yield tree
    if tree != json.loads(text):
        try:
            write_atomically(path, json.dumps(tree, indent=2, ensure_ascii=False) + "\n")
        except OSError as error:
            raise UsageError(f"{path} cannot be written: {error.strerror}") from None
