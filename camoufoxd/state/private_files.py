"""A folder of JSON files that only the user can read. Each is replaced atomically."""

import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from camoufox_client.paths import write_atomically
from camoufox_client.wire import CamoufoxError

log = logging.getLogger(__name__)

T = TypeVar("T")
Json = dict[str, Any]

VERSION = 1


class Damaged(Exception):
    def __init__(self, path: Path) -> None:
        self.path = str(path)


class NewerFormat(CamoufoxError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            "config_error",
            f"{path} was written by a newer camoufoxd, so it is neither used nor changed. "
            "Upgrade camoufoxd, or delete that file.",
        )


class PrivateFiles(Generic[T]):
    """Every method blocks, and raises `CamoufoxError` if the disk fails."""

    def __init__(self, folder: Path, parse: Callable[[Json], T]) -> None:
        """`parse` raises `ValueError` for content that it cannot use."""
        self._folder = folder
        self._parse = parse
        # Temporary files of a daemon that was killed as it wrote.
        with suppress(OSError):
            for temporary in folder.glob(".*.json.*"):
                temporary.unlink()

    def names(self) -> list[str]:
        files = self._folder.glob("[!.]*")
        return sorted({file.stem for file in files if file.suffix in (".json", ".damaged")})

    def read(self, name: str) -> T | None:
        """Renames a damaged file, so that a new one does not overwrite what may be repaired."""
        try:
            return self._read(name)
        except Damaged:
            file = self._path(name)
            with _as_coded_error(file, "renamed"), suppress(FileNotFoundError):
                file.replace(file.with_suffix(".damaged"))
                log.warning("%s was damaged, and now ends in .damaged", file)
            raise Damaged(file.with_suffix(".damaged")) from None

    def problems(self) -> list[Damaged | CamoufoxError]:
        """Why any file cannot be used right now. This changes nothing."""
        found: list[Damaged | CamoufoxError] = []
        for name in self.names():
            try:
                self._read(name)
            except (Damaged, CamoufoxError) as problem:
                found.append(problem)
        return found

    def require_replaceable(self, name: str) -> None:
        """Raises if the file is of a newer format, or cannot be read to find out."""
        with suppress(Damaged):
            self._read(name)

    def write(self, name: str, content: Json) -> None:
        with _as_coded_error(self._path(name), "written"):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._path(name), _encoded(content))

    def shrink(self, name: str, content: Json) -> None:
        """Replaces a file by less content, or else deletes it. Neither needs any free space."""
        path = self._path(name)
        try:
            with path.open("r+b") as file:
                file.write(_encoded(content).encode())
                file.truncate()
                os.fsync(file.fileno())
        except OSError:
            with _as_coded_error(path, "removed"):
                path.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        self.require_replaceable(name)
        for file in (self._path(name), self._path(name).with_suffix(".damaged")):
            with _as_coded_error(file, "removed"):
                file.unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.json"

    def _read(self, name: str) -> T | None:
        file = self._path(name)
        with _as_coded_error(file, "read"):
            try:
                data = file.read_bytes()
            except (FileNotFoundError, NotADirectoryError):
                if file.with_suffix(".damaged").exists():
                    raise Damaged(file.with_suffix(".damaged")) from None
                return None
        with suppress(ValueError, RecursionError):
            # Not msgspec, which refuses the lone surrogates that pages can store.
            content = json.loads(data)
            version = content.get("version") if isinstance(content, dict) else None
            if version == VERSION:
                return self._parse(content)
            if isinstance(version, int | float) and version > VERSION:
                raise NewerFormat(file)
        raise Damaged(file)


def _encoded(content: Json) -> str:
    return json.dumps({"version": VERSION} | content) + "\n"


@contextmanager
def _as_coded_error(file: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = f"{file} cannot be {verb} ({error.strerror}). Correct that, and try again."
        raise CamoufoxError("config_error", advice) from None
