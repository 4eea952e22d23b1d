"""Relays DevTools commands, and lets the rest overtake those that a busy renderer would hold."""

import json
import select
import sys
import time
from collections import deque

LATE = ("Page.enable", "Emulation.", "Network.")
DELAY_SECONDS = 0.3


def relay(source, sink):
    held, unread = deque(), b""
    while True:
        wait = max(held[0][0] - time.monotonic(), 0) if held else None
        if select.select([source], [], [], wait)[0]:
            if not (chunk := source.read(65536)):
                return
            *commands, unread = (unread + chunk).split(b"\0")
            for command in commands:
                if json.loads(command)["method"].startswith(LATE):
                    held.append((time.monotonic() + DELAY_SECONDS, command))
                else:
                    sink.write(command + b"\0")
        while held and held[0][0] <= time.monotonic():
            sink.write(held.popleft()[1] + b"\0")
        sink.flush()


if __name__ == "__main__":
    relay(sys.stdin.buffer.raw, sys.stdout.buffer)
