"""The parts of SOCKS5 (RFC 1928) that both of its ends need."""

from ipaddress import ip_address

import trio

from camoufoxd.guard.streams import read_exactly
from camoufoxd.web.addresses import as_address

VERSION = 5
NO_AUTH = 0
PASSWORD_AUTH = 2
NO_METHOD = 0xFF
CONNECT = 1
SUCCEEDED = 0
NOT_ALLOWED = 2
UNREACHABLE = 4
BAD_COMMAND = 7
_IPV4 = 1
_NAME = 3
_IPV6 = 4


def message(code: int, host: str = "0.0.0.0", port: int = 0) -> bytes:
    """A request or a reply: they differ only in what the code means."""
    address = as_address(host)
    if address is None:
        target = bytes([_NAME, len(host)]) + host.encode()
    else:
        target = bytes([_IPV4 if address.version == 4 else _IPV6]) + address.packed
    return bytes([VERSION, code, 0]) + target + port.to_bytes(2)


async def read_message(stream: trio.abc.ReceiveStream) -> tuple[int, str, int]:
    version, code, _, kind, first = await read_exactly(stream, 5)
    length = {_IPV4: 3, _IPV6: 15, _NAME: first}.get(kind)
    if version != VERSION or length is None:
        raise trio.BrokenResourceError("not SOCKS5")
    rest = await read_exactly(stream, length + 2)
    target = rest[:-2]
    port = int.from_bytes(rest[-2:])
    if kind == _NAME:
        return code, target.decode(errors="replace"), port
    return code, str(ip_address(bytes([first]) + target)), port
