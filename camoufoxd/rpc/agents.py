"""Names the agent at the other end of a connection, for the person who reads the activity log."""

import os
import re
import socket
import sys
from contextlib import suppress
from functools import lru_cache

import psutil
import trio

from camoufoxd.methods.recording import printable

# These run a command for another program, which is the agent.
_WRAPPERS = ("camoufoxctl", "env", "timeout", "xargs", "uv", "uvx", "bwrap", "sandbox-exec")
_SHELLS = ("sh", "bash", "dash", "zsh", "fish")
_INTERPRETER = re.compile(r"python[\d.]*|node|bun|ruby|perl", re.IGNORECASE)


def peer_pid(sock: trio.socket.SocketType) -> int:
    if sys.platform == "darwin":
        sol_local, local_peerpid = 0, 2
        return sock.getsockopt(sol_local, local_peerpid)
    # The pid is the first field of struct ucred.
    return int.from_bytes(sock.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 4), sys.byteorder)


@lru_cache(maxsize=256)
def agent_name(pid: int, client: str, mcp_host: str) -> str:
    """Such as `claude-code[4242]`. `client` only keeps a reused pid from matching in the cache."""
    # The pid is 0 for a process that the daemon's container cannot see.
    with suppress(psutil.Error):
        process = psutil.Process(pid) if pid else None
        while process and _is_go_between(process):
            process = process.parent()
        if process:
            return f"{printable(mcp_host or _program(process))}[{process.pid}]"
    return printable(mcp_host or client)


def _is_go_between(process: psutil.Process) -> bool:
    program = _program(process)
    if program in _SHELLS:
        # Agents start a shell for each command, with -c or -lc.
        return any(re.fullmatch(r"-\w*c\w*", word) for word in process.cmdline()[1:3])
    return program in _WRAPPERS


def _program(process: psutil.Process) -> str:
    """For an interpreter, its script or module. Other arguments may be private."""
    name = process.name()
    if _INTERPRETER.fullmatch(name):
        for word in process.cmdline()[1:]:
            if not word.startswith("-"):
                return os.path.basename(word)
            if word not in ("-m", "-u", "-P", "-I"):
                break
    return name
