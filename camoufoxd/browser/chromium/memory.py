"""How much memory tabs may take, and what they do take."""

from contextlib import suppress

import psutil

# What a reading tab takes, with room for a heavy page.
_BYTES_PER_TAB = 150 * 2**20
_FEWEST_TABS = 6
_MOST_TABS = 32
MAX_RENDERER_BYTES = 1280 * 2**20
MAX_SPARE_BYTES = 400 * 2**20


def most_reading_tabs() -> int:
    """As many as fit in half of the machine's memory."""
    fitting: int = psutil.virtual_memory().total // 2 // _BYTES_PER_TAB
    return min(max(fitting, _FEWEST_TABS), _MOST_TABS)


def renderers_of(browser: int) -> list[psutil.Process]:
    found = []
    with suppress(psutil.Error):
        for child in psutil.Process(browser).children(recursive=True):
            with suppress(psutil.Error):
                if "--type=renderer" in " ".join(child.cmdline()):
                    found.append(child)
    return found


def kill_oversized(renderers: list[psutil.Process]) -> int:
    """Kills the renderers that are over the limit, and gives the size of the largest one left.

    Chromium limits the script heap, but not buffers or the DOM.
    """
    largest = 0
    for renderer in renderers:
        with suppress(psutil.Error):
            if (size := renderer.memory_info().rss) > MAX_RENDERER_BYTES:
                renderer.kill()
            else:
                largest = max(largest, size)
    return largest
