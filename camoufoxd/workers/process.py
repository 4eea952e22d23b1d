"""A worker process: runs the pickled calls on its standard input, until that is closed."""

import gc
import os
import pickle
import resource
import signal
import sys
import traceback
from contextlib import suppress

from camoufox_client.wire import CamoufoxError

HEADER_BYTES = 8
_MAX_MEMORY = 4 * 2**30
# A worker exits once it has used this much, since it would keep most of it.
_RETIRE_AT_MEMORY = 512 * 2**20
# The daemon kills a worker that overruns, unless it has been killed itself.
_ORPHAN_SECONDS = 300


def frame(value: object) -> bytes:
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return len(body).to_bytes(HEADER_BYTES) + body


def _outcome(request: bytes) -> tuple[bool, object]:
    try:
        function, arguments = pickle.loads(request)
        return True, function(*arguments)
    except CamoufoxError as error:
        return False, error
    except MemoryError:
        return False, CamoufoxError(
            "too_large",
            f"Converting this would take over {_MAX_MEMORY >> 30} GB of memory. Look for a smaller "
            "version, or save it with `download`.",
        )
    except Exception:
        return False, traceback.format_exc(limit=-6)


def _warm_up() -> None:
    """Loads the converter and its model now, so that the first page does not wait for them."""
    from camoufoxd.content.jobs import ConvertOptions, convert_page
    from camoufoxd.content.main_content.model import shipped_model

    shipped_model()
    convert_page("<p>Ready</p>", "about:blank", ConvertOptions(), redact=True)
    # Conversion makes many short-lived objects, so collect rarely, and skip what is loaded now.
    gc.freeze()
    gc.set_threshold(50_000)


def _peak_memory() -> int:
    """Reads /proc, because `ru_maxrss` starts at the value inherited from the daemon."""
    with suppress(OSError), open("/proc/self/status") as status:
        return sum(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))
    return 0


def main() -> None:
    # A parser that prints must not write into the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    # Else NumPy starts a thread for each core, and each reserves address space.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    _warm_up()

    while header := sys.stdin.buffer.read(HEADER_BYTES):
        signal.alarm(_ORPHAN_SECONDS)
        answers.write(frame(_outcome(sys.stdin.buffer.read(int.from_bytes(header)))))
        answers.flush()
        signal.alarm(0)
        if _peak_memory() > _RETIRE_AT_MEMORY:
            return


if __name__ == "__main__":
    main()
