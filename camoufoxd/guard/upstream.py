"""The user's own proxy, such as a company's, through which allowed traffic goes on."""

from base64 import b64encode
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote_to_bytes

import h11
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard import socks
from camoufoxd.guard.streams import Headers, HttpPeer, read_exactly
from camoufoxd.web.addresses import as_address, authority, canonical_host, split_port

_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")
_SOCKS_PORT = 1080
_SOCKS4_GRANTED = 90


@dataclass(frozen=True, slots=True)
class Upstream:
    scheme: str
    host: str
    port: int
    credentials: tuple[bytes, bytes] | None = field(repr=False)
    # The config key or variable that names it, for error messages.
    setting: str = field(compare=False)

    @classmethod
    def parse(cls, url: str, setting: str, *, default_http_port: int) -> Self:
        """No error quotes any of the URL: in a malformed one, any part may be the password."""
        scheme, has_scheme, rest = url.strip().partition("://")
        if not has_scheme:
            scheme, rest = "http", scheme
        scheme = scheme.lower()
        if scheme == "socks":  # GNOME writes this, and curl takes it for SOCKS4.
            scheme = "socks4"
        if scheme not in _SCHEMES:
            raise ValueError(f"{setting}: the scheme must be one of {', '.join(_SCHEMES)}")
        # Not a URL parser: people paste passwords with `/`, `#` and `@` in them unescaped.
        userinfo, _, address = rest.rpartition("@")
        name, port = split_port(address.removesuffix("/"))
        host = canonical_host(name)
        if host is None or (port is not None and not 0 < port < 65536):
            raise ValueError(f"{setting}: write it like http://user:password@host:3128")
        raw_user, _, raw_password = userinfo.encode(errors="replace").partition(b":")
        user = unquote_to_bytes(raw_user)
        password = unquote_to_bytes(raw_password)
        if scheme.startswith("socks") and max(len(user), len(password)) > 255:
            raise ValueError(f"{setting}: a SOCKS user or password holds at most 255 bytes")
        credentials = (user, password) if userinfo else None
        default_port = {"http": default_http_port, "https": 443}.get(scheme, _SOCKS_PORT)
        return cls(scheme, host, port or default_port, credentials, setting)

    @property
    def address(self) -> str:
        return f"{self.scheme}://{authority(self.host, self.port)}"

    @property
    def speaks_http(self) -> bool:
        return self.scheme in ("http", "https")

    @property
    def auth_headers(self) -> Headers:
        if self.credentials is None:
            return []
        return [(b"Proxy-Authorization", b"Basic " + b64encode(b":".join(self.credentials)))]

    async def tunnel(
        self, stream: trio.abc.Stream, host: str, port: int, addresses: tuple[str, ...]
    ) -> None:
        """Turns a connection to the proxy into one to the destination.

        Only `socks4` and `socks5` are given the checked address, as in curl. The others get the
        name: company proxies filter by name and often refuse a bare address.
        """
        target = host
        if self.scheme in ("socks4", "socks5") and addresses:
            # IPv4 first: the proxy may have no IPv6, and there is one try.
            target = min(addresses, key=lambda address: ":" in address)
        if self.speaks_http:
            refusal = await self._http_tunnel(stream, target, port)
        elif self.scheme.startswith("socks4"):
            refusal = await self._socks4_tunnel(stream, target, port)
        else:
            refusal = await self._socks5_tunnel(stream, target, port)
        if refusal:
            raise self._failure(
                f"could not or would not connect to {authority(host, port)} ({refusal}). Check "
                "the address; if the proxy forbids it, use another source."
            )

    def unreachable(self, reason: str) -> CamoufoxError:
        return self._failure(f"cannot be used: {reason}. Check that it is up, and {self.setting}.")

    def unauthorized(self) -> CamoufoxError:
        problem = "rejected the credentials" if self.credentials else "asks for credentials"
        return self._failure(f"{problem}. Set them as user:password@ in {self.setting}.")

    async def _http_tunnel(self, stream: trio.abc.Stream, host: str, port: int) -> str | None:
        target = authority(host, port).encode()
        proxy = HttpPeer(stream, h11.CLIENT)
        headers = [(b"Host", target), *self.auth_headers]
        await proxy.send(
            h11.Request(method="CONNECT", target=target, headers=headers), h11.EndOfMessage()
        )
        # Nothing of the site's is read along with this: on the web the client speaks first.
        status = (await proxy.final_response()).status_code
        if status == 407:
            raise self.unauthorized()
        return f"HTTP {status}" if status >= 300 else None

    async def _socks4_tunnel(self, stream: trio.abc.Stream, host: str, port: int) -> str | None:
        user = self.credentials[0] if self.credentials else b""
        request = bytes([4, socks.CONNECT]) + port.to_bytes(2)
        address = as_address(host)
        if address and address.version == 4:
            request += address.packed + user + b"\0"
        else:
            # SOCKS4a: the address 0.0.0.1 says that a name follows.
            request += bytes([0, 0, 0, 1]) + user + b"\0" + host.encode() + b"\0"
        await stream.send_all(request)
        version, code, *_ = await read_exactly(stream, 8)
        if version != 0:
            raise self.unreachable("it does not speak SOCKS4")
        return None if code == _SOCKS4_GRANTED else f"SOCKS4 reply {code}"

    async def _socks5_tunnel(self, stream: trio.abc.Stream, host: str, port: int) -> str | None:
        await self._socks5_login(stream)
        await stream.send_all(socks.message(socks.CONNECT, host, port))
        code, _, _ = await socks.read_message(stream)
        return None if code == socks.SUCCEEDED else f"SOCKS5 reply {code}"

    async def _socks5_login(self, stream: trio.abc.Stream) -> None:
        methods = [socks.NO_AUTH, socks.PASSWORD_AUTH] if self.credentials else [socks.NO_AUTH]
        await stream.send_all(bytes([socks.VERSION, len(methods), *methods]))
        version, method = await read_exactly(stream, 2)
        if version != socks.VERSION:
            raise self.unreachable("it does not speak SOCKS5")
        if method == socks.NO_AUTH:
            return
        if method != socks.PASSWORD_AUTH or self.credentials is None:
            raise self.unauthorized()
        await stream.send_all(b"\x01" + b"".join(bytes([len(x)]) + x for x in self.credentials))
        _, status = await read_exactly(stream, 2)
        if status != 0:
            raise self.unauthorized()

    def _failure(self, what: str) -> CamoufoxError:
        where = authority(self.host, self.port)
        return CamoufoxError("navigation_failed", f"The proxy at {where} {what}")
