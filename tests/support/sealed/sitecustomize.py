"""Loaded into every daemon under test: public-looking names lead to the tests' own servers.

The daemon runs unchanged, with its guard on, and can reach nothing beyond loopback.
"""

import errno
import itertools
import json
import os
import socket

PUBLIC = "93.184.215.14"
_PORTS = {int(port): real for port, real in json.loads(os.environ.get("TEST_PORTS", "{}")).items()}
_rebinding = itertools.cycle([PUBLIC, "127.0.0.1"])
_getaddrinfo, _connect = socket.getaddrinfo, socket.socket.connect


def address_of(name):
    name = name.lower().rstrip(".")
    if name in ("localhost", "intranet.example.com"):
        return "127.0.0.1"
    if name == "rebind.example.com":
        return next(_rebinding)
    return None if name.startswith(("missing.", "proxied.")) else PUBLIC


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    name = host.decode() if isinstance(host, bytes) else host
    is_name = name and ":" not in name and not name.replace(".", "").isdigit()
    if is_name and not flags & socket.AI_NUMERICHOST and not (host := address_of(name)):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return _getaddrinfo(host, port, family, type, proto, flags | socket.AI_NUMERICHOST)


def connect(self, address):
    if self.family != socket.AF_UNIX and address[0] not in ("127.0.0.1", "::1"):
        if address[0] != PUBLIC or address[1] not in _PORTS:
            raise OSError(errno.ECONNREFUSED, "Connection refused")
        address = ("127.0.0.1", _PORTS[address[1]])
    return _connect(self, address)


if _PORTS:
    socket.getaddrinfo, socket.socket.connect = getaddrinfo, connect
