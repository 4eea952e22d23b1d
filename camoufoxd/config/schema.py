"""The settings, their defaults, and what makes a set of them invalid. No I/O."""

import difflib
import re
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from camoufoxd.config.sessions import SessionLimits, check_sessions
from camoufoxd.config.sites import check_sites
from camoufoxd.config.validation import convert
from camoufoxd.guard.policy import DEFAULT_BLOCKED_PORTS
from camoufoxd.web.credentials import SiteSettings
from camoufoxd.web.whatwg import URL, is_url

MAX_RESULTS = 10
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
DEFAULT_MULTILINGUAL_MODEL = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
_LARGEST = 10**13
Positive = Annotated[int, Meta(gt=0, le=_LARGEST)]
ZeroOrMore = Annotated[int, Meta(ge=0, le=_LARGEST)]
Port = Annotated[int, Meta(ge=1, le=65535)]


class Section(Struct, rename="camel", frozen=True, forbid_unknown_fields=True):
    pass


class Engine(Section, frozen=True):
    """An entry of `engines`, as the file has it."""

    name: str
    enabled: bool = True
    url: str | None = None


class EngineSetting(Engine, frozen=True):
    """An entry of `engines`, with its short form expanded and its name normalised."""

    key: str | None = None
    # The user gave it its place, by listing it or by giving its key.
    is_users_choice: bool = False


class Read(Section, frozen=True):
    default_max_chars: Positive = 12_000
    max_chars_ceiling: Positive = 40_000
    wait_for_settle_ms: ZeroOrMore = 2_500
    settle_poll_ms: Positive = 300
    settle_min_chars: Positive = 1_500
    wait_for_timeout_ms: Positive = 5_000
    max_links: Annotated[int, Meta(ge=0, le=1000)] = 25


class Cache(Section, frozen=True):
    page_ms: ZeroOrMore = 600_000
    serp_ms: ZeroOrMore = 1_800_000
    max_bytes: ZeroOrMore = 128 * 2**20


class Store(Section, frozen=True):
    enabled: bool = True
    fresh_ms: ZeroOrMore = 86_400_000
    keep_ms: Positive = 14 * 86_400_000
    max_bytes: Positive = 2**30


class Ranking(Section, frozen=True):
    model: str = DEFAULT_MODEL
    multilingual_model: str = DEFAULT_MULTILINGUAL_MODEL


class Search(Section, frozen=True):
    max_results: Annotated[int, Meta(ge=1, le=MAX_RESULTS)] = MAX_RESULTS
    hedge_ms: Positive = 1_000


class Network(Section, frozen=True):
    allow_private_hosts: bool = False
    allow_hosts: tuple[str, ...] = ()
    blocked_ports: tuple[Port, ...] = DEFAULT_BLOCKED_PORTS
    proxy: str | None = None
    guard_port: Port | None = None


class Browser(Section, frozen=True):
    executable: str | None = None
    headless: bool = True
    block_media: bool = True
    block_trackers: bool = True
    filter_lists: tuple[str, ...] = (
        "https://easylist.to/easylist/easylist.txt",
        "https://easylist.to/easylist/easyprivacy.txt",
    )
    sandbox: bool = True
    idle_ms: ZeroOrMore = 1_800_000


class Pages(Section, frozen=True):
    idle_ms: Positive = 600_000
    session_idle_ms: Positive = 3_600_000


class Untrusted(Section, frozen=True):
    redact: bool = True


class Config(Section, frozen=True):
    gateway_url: str | None = None
    api_key: str | None = None
    brave_api_key: str | None = None
    timeout_ms: Positive = 30_000
    blocked_hosts: tuple[str, ...] = ()
    # A bare name is pi-camoufox-gateway's short form.
    engines: tuple[str | Engine, ...] | None = None
    sites: dict[str, SiteSettings] = {}
    sessions: dict[str, SessionLimits] = {}
    read: Read = Read()
    cache: Cache = Cache()
    store: Store = Store()
    ranking: Ranking = Ranking()
    search: Search = Search()
    network: Network = Network()
    browser: Browser = Browser()
    pages: Pages = Pages()
    untrusted: Untrusted = Untrusted()

    @property
    def timeout(self) -> float:
        return self.timeout_ms / 1000

    @property
    def allows_plain_http(self) -> bool:
        """Users choose a gateway for its fingerprint and address, so nothing may go round it."""
        return self.gateway_url is None

    @property
    def vantage(self) -> str:
        """Whose view of the web this is. Pages are shared only where it is the same."""
        return self.gateway_url or "local"

    @property
    def engine_settings(self) -> tuple[EngineSetting, ...] | None:
        if self.engines is None:
            return None
        entries = (Engine(each) if isinstance(each, str) else each for each in self.engines)
        return tuple(EngineSetting(e.name.strip().lower(), e.enabled, e.url) for e in entries)


def flatten(tree: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each value under its dotted key."""
    for name, value in tree.items():
        if isinstance(value, dict) and value:
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value


def with_values(tree: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """A copy of `tree`, with `values` set under their dotted keys."""
    merged = dict(tree)
    for key, value in values.items():
        section, dot, name = key.partition(".")
        if not dot:
            merged[key] = value
        elif isinstance(merged.setdefault(section, {}), dict):
            merged[section] = merged[section] | {name: value}
    return merged


KEYS = dict(flatten(msgspec.to_builtins(Config())))


def parse(tree: dict[str, Any]) -> Config:
    """Raises ValueError, starting with the key at fault."""
    tree = _without_retired_keys(tree)
    sections = {key.partition(".")[0] for key in KEYS}
    for name, value in tree.items():
        if name in KEYS and name not in sections:
            section, _, inner = name.partition(".")
            raise ValueError(f'{name} must be nested, as in {{"{section}": {{"{inner}": …}}}}')
        if name not in KEYS:
            for key, _ in flatten({name: value}):
                if key not in KEYS and key not in sections:
                    raise unknown_key(key)
    check_sessions(tree.get("sessions"))
    config = convert(tree, Config)
    _check_relations(config)
    _check_engines(config)
    _check_model("ranking.model", config.ranking.model)
    _check_model("ranking.multilingualModel", config.ranking.multilingual_model)
    check_sites(config.sites)
    for address in config.browser.filter_lists:
        web_address("each of browser.filterLists", address)
    executable = config.browser.executable
    if executable is not None and (not executable.strip() or "\0" in executable):
        raise ValueError("browser.executable must name a program, or be left out")
    return msgspec.structs.replace(
        config,
        gateway_url=gateway_url(config.gateway_url),
        api_key=_header_value("apiKey", config.api_key),
        brave_api_key=_header_value("braveApiKey", config.brave_api_key),
    )


def _header_value(key: str, written: str | None) -> str | None:
    value = (written or "").strip()
    if not re.fullmatch(r"[ -~]*", value):
        raise ValueError(f"{key} has a character that a header cannot carry")
    return value or None


def _without_retired_keys(tree: dict[str, Any]) -> dict[str, Any]:
    """A config file of any release must load, and `read.skipBrowser` no longer has an effect."""
    read = tree.get("read")
    if not isinstance(read, dict):
        return tree
    return tree | {"read": {key: value for key, value in read.items() if key != "skipBrowser"}}


def unknown_key(key: str) -> ValueError:
    close = difflib.get_close_matches(key, KEYS, n=1)
    hint = f"; did you mean {close[0]}?" if close else ""
    return ValueError(f"{key[:80]!a} is not a known key{hint}")


def gateway_url(written: str | None) -> str | None:
    if written is None:
        return None
    url = web_address("gatewayUrl", written)
    # Routes are appended to it, and it is shown in answers.
    if re.search("[?#]", url):
        raise ValueError("gatewayUrl must have no ? or # part; a key goes in apiKey")
    return url.rstrip("/")


def web_address(key: str, written: str) -> str:
    if not re.match(r"\s*https?://", written, re.IGNORECASE) or not is_url(written):
        raise ValueError(f"{key} must be a whole address that starts with http:// or https://")
    return URL(written).href


def _check_relations(config: Config) -> None:
    read = config.read
    if 0 < read.wait_for_settle_ms <= read.settle_poll_ms:
        raise ValueError(
            f"read.settlePollMs ({read.settle_poll_ms}) must be below "
            f"read.waitForSettleMs ({read.wait_for_settle_ms})"
        )
    if read.wait_for_timeout_ms >= config.timeout_ms:
        raise ValueError(
            f"read.waitForTimeoutMs ({read.wait_for_timeout_ms}) must be below "
            f"timeoutMs ({config.timeout_ms})"
        )
    if read.default_max_chars > read.max_chars_ceiling:
        raise ValueError(
            f"read.defaultMaxChars ({read.default_max_chars}) must not be above "
            f"read.maxCharsCeiling ({read.max_chars_ceiling})"
        )


def _check_model(key: str, model: str) -> None:
    if not re.fullmatch(r"off|[/~][^\0]*|\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*)?", model):
        raise ValueError(
            f'{key} must be "off", a folder that starts with / or ~, or a model on the hub '
            "as OWNER/NAME or OWNER/NAME@REVISION"
        )


def _check_engines(config: Config) -> None:
    settings = config.engine_settings
    if settings is not None and not any(setting.enabled for setting in settings):
        raise ValueError("engines must have at least one engine enabled")
