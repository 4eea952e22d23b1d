"""Runs Tesseract, the OCR program, where it is installed. The daemon imports this module too."""

import os
import shutil
import subprocess
import time

# Each further language slows it down, so of more than this only English is used.
_MAX_LANGUAGES = 4


def languages() -> list[str]:
    """The languages that scans are read in. There are none if Tesseract is missing or broken."""
    if not shutil.which("tesseract"):
        return []
    try:
        listed = _run(["--list-langs"], b"", time.monotonic() + 10).decode(errors="replace")
    except (OSError, subprocess.SubprocessError):
        return []
    # The first line is a heading, and "osd" only detects orientation.
    names = [name for name in listed.splitlines()[1:] if name != "osd"]
    names.sort(key=lambda name: name != "eng")
    return names if len(names) <= _MAX_LANGUAGES else names[:1]


def hocr(picture: bytes, dpi: int, in_languages: list[str], deadline: float) -> bytes:
    """Raises `TimeoutExpired` at the deadline, a time on the monotonic clock."""
    options = ["--dpi", str(dpi), "-l", "+".join(in_languages), "-c", "tessedit_create_hocr=1"]
    return _run(["stdin", "stdout", *options], picture, deadline)


def _run(arguments: list[str], given: bytes, deadline: float) -> bytes:
    return subprocess.run(
        ["tesseract", *arguments],
        input=given,
        capture_output=True,
        check=True,
        timeout=deadline - time.monotonic(),
        # Its threads mostly wait for each other, and take the cores from the browser.
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    ).stdout
