"""Which upstream proxy a connection uses: `network.proxy`, or curl's variables. No I/O."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from camoufoxd.guard.rules import Rule, parse_rule
from camoufoxd.guard.upstream import Upstream
from camoufoxd.web.addresses import Address

# The first that is set wins, as in curl. It ignores HTTP_PROXY, which a CGI request can set.
_HTTPS_VARIABLES = ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")
# Unlike in curl, HTTPS_PROXY alone covers http too: a page mixes both, and half would go direct.
_HTTP_VARIABLES = ("http_proxy", "all_proxy", "ALL_PROXY", "https_proxy", "HTTPS_PROXY")


@dataclass(frozen=True, slots=True)
class Upstreams:
    http: Upstream | None = None
    https: Upstream | None = None
    # The hosts of NO_PROXY.
    exempt: frozenset[Rule] = frozenset()

    @classmethod
    def build(cls, configured: str | None, environment: Mapping[str, str]) -> Self:
        """`configured` is `network.proxy`. Raises ValueError, starting with the setting's name."""
        if configured is None:
            http = _from_variables(_HTTP_VARIABLES, environment)
            https = _from_variables(_HTTPS_VARIABLES, environment)
        elif configured.strip():
            http = https = Upstream.parse(configured, "network.proxy", default_http_port=80)
        else:
            return cls()
        no_proxy = environment.get("no_proxy") or environment.get("NO_PROXY", "")
        if no_proxy.strip() == "*":
            return cls()
        return cls(http, https, _exempt_hosts(no_proxy))

    def choose(self, names: Sequence[str | Address], port: int, *, secure: bool) -> Upstream | None:
        """`names` are a destination's host and its addresses."""
        if any(rule.covers(name, port) for rule in self.exempt for name in names):
            return None
        return self.https if secure else self.http

    def describe(self) -> str:
        """The proxies without their credentials. Empty if there is none."""
        if self.http == self.https:
            return self.http.address if self.http else ""
        by_scheme = {"http": self.http, "https": self.https}
        return ", ".join(
            f"{upstream.address} for {scheme}" for scheme, upstream in by_scheme.items() if upstream
        )


def _from_variables(names: Sequence[str], environment: Mapping[str, str]) -> Upstream | None:
    for name in names:
        if url := environment.get(name, "").strip():
            return Upstream.parse(url, name, default_http_port=1080)  # curl's default.
    return None


def _exempt_hosts(no_proxy: str) -> frozenset[Rule]:
    rules = set()
    for entry in no_proxy.replace(",", " ").split():
        # Other programs share this variable, each with a syntax of its own.
        with suppress(ValueError):
            rules.add(parse_rule(entry, subdomains=True))
    return frozenset(rules)
