"""The downloads folder.

Each file gets a dated folder of its own, so none overwrites another. A named session's are
together in one more folder, so that the user can be told where they are.
"""

import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import trio

from camoufox_client.paths import downloads_dir
from camoufox_client.wire import CamoufoxError
from camoufoxd.state.session import file_name

_MB = 2**20
MAX_DOWNLOAD_BYTES = 1024 * _MB
MAX_FOLDER_BYTES = 4096 * _MB
# A file is not evicted until it is this old, since whoever saved it may still need it.
_KEPT_SECONDS = 24 * 3600
# A file's name until it is complete. No final name starts with a dot.
_PARTIAL = ".partial"
_DATED_FOLDERS = "[0-9]*"


class _File(NamedTuple):
    saved_at: float
    size: int
    path: Path


class Downloads:
    def __init__(
        self,
        folder: Path | None = None,
        file_limit: int = MAX_DOWNLOAD_BYTES,
        folder_limit: int = MAX_FOLDER_BYTES,
    ) -> None:
        self._folder = folder or Path(downloads_dir())
        self._file_limit = file_limit
        self._folder_limit = folder_limit
        self._in_progress: set[Saving] = set()
        self._stored = 0

    @asynccontextmanager
    async def saving(
        self, name: str, length: int | None, session: str = ""
    ) -> AsyncIterator["Saving"]:
        """`name` is one safe path component. A failure or a cancellation leaves nothing behind."""
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder_of(session).mkdir(mode=0o700, exist_ok=True)
            # Counted anew, since users move and delete these files.
            self._stored = sum(file.size for file in await trio.to_thread.run_sync(self._saved))
            own = Path(
                tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-"), dir=self._folder_of(session))
            )
            try:
                with (own / _PARTIAL).open("xb") as file:
                    saving = Saving(self, own / name, file)
                    self._in_progress.add(saving)
                    try:
                        await self.reserve(saving, length or 0)
                        yield saving
                    finally:
                        self._in_progress.remove(saving)
                (own / _PARTIAL).rename(saving.path)
                self._stored += saving.size
            except BaseException:
                shutil.rmtree(own, ignore_errors=True)
                raise
        except OSError as error:
            raise CamoufoxError(
                "internal_error",
                f"The file could not be written in {self._folder} ({error.strerror}). Free some "
                "space there, or correct the folder's permissions.",
            ) from None

    async def reserve(self, saving: "Saving", size: int) -> None:
        if size > self._file_limit:
            raise CamoufoxError(
                "too_large",
                f"The file is larger than the limit of {self._file_limit // _MB} MB for a "
                "download, so nothing was saved. Fetch it with another tool.",
            )
        saving.reserved = max(saving.reserved, size)
        if self._excess() > 0:
            saving.evicted += await trio.to_thread.run_sync(self._evict, self._excess())
        if self._excess() > 0:
            raise CamoufoxError(
                "too_large",
                f"Downloads may take {self._folder_limit // _MB} MB in all, and this one does not "
                f"fit, so nothing was saved. Move or delete files in {self._folder}.",
            )

    async def of_session(self, session: str) -> tuple[int, str]:
        """How many files that session saved, and a path or pattern for the user to find them."""
        folder = self._folder_of(session)
        files = await trio.to_thread.run_sync(self._saved)
        count = sum(file.path.parents[1] == folder for file in files)
        return count, str(folder if session else folder / _DATED_FOLDERS)

    def _folder_of(self, session: str) -> Path:
        return self._folder / f"session-{file_name(session)}" if session else self._folder

    def _excess(self) -> int:
        return self._stored + sum(each.reserved for each in self._in_progress) - self._folder_limit

    def _saved(self) -> list[_File]:
        """The complete files, oldest first."""
        busy = {each.path.parent for each in self._in_progress.copy()}
        found = []
        for path in [*self._folder.glob("*/*"), *self._folder.glob("session-*/*/*")]:
            with suppress(FileNotFoundError):
                if path.parent not in busy and path.is_file():
                    info = path.lstat()
                    found.append(_File(info.st_mtime, info.st_size, path))
        return sorted(found)

    def _evict(self, needed: int) -> int:
        """Removes old files if that makes enough room, and returns how many."""
        chosen = []
        for saved_at, size, path in self._saved():
            if needed > 0 and time.time() - saved_at > _KEPT_SECONDS:
                chosen.append((size, path))
                needed -= size
        if needed > 0:
            return 0
        for size, path in chosen:
            with suppress(OSError):
                path.unlink()
                self._stored -= size
                path.parent.rmdir()
        return len(chosen)


class Saving:
    """A file that is being written."""

    def __init__(self, downloads: Downloads, path: Path, file: BinaryIO) -> None:
        self._downloads = downloads
        self._file = file
        self.path = path
        self.size = 0
        self.reserved = 0
        # How many old files were deleted to make room for it.
        self.evicted = 0

    async def write(self, chunk: bytes) -> None:
        await self._downloads.reserve(self, self.size + len(chunk))
        await trio.to_thread.run_sync(self._file.write, chunk)
        self.size += len(chunk)
