"""Which engine last gave results on this machine. It is saved, so that it outlasts a restart."""

from contextlib import suppress
from pathlib import Path

import msgspec

from camoufox_client.paths import write_atomically
from camoufoxd.search.engine import Route


class Winner(msgspec.Struct, frozen=True):
    engine: str
    route: Route
    # The engines that it was chosen from. Another config, or another browser, starts afresh.
    among: tuple[str, ...]
    # When it took first place, on the wall clock.
    since: float


class LastWorked:
    """A file that is damaged or cannot be written costs only a slower first search."""

    def __init__(self, folder: Path | None) -> None:
        self._file = folder and folder / "search-engine.json"
        self.winner: Winner | None = None
        if self._file:
            with suppress(OSError, ValueError):
                self.winner = msgspec.json.decode(self._file.read_bytes(), type=Winner)

    def save(self, winner: Winner | None) -> None:
        self.winner = winner
        with suppress(OSError):
            if self._file and winner:
                write_atomically(self._file, msgspec.json.encode(winner))
            elif self._file:
                self._file.unlink()
