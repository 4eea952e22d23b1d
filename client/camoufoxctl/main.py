"""The entry point of `camoufoxctl`."""

import gc
import os
import sys


def main() -> int:
    # A cached read is mostly start-up time, and a good part of that would be the garbage collector
    # looking through freshly imported modules, while they load and again at exit.
    gc.disable()
    from camoufoxctl.parser import run

    gc.freeze()
    gc.enable()
    try:
        try:
            return run(sys.argv[1:])
        finally:
            gc.freeze()
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
