"""Name lookups: shared between callers, cached for a few seconds, and with a timeout."""

import math
from dataclasses import dataclass, field
from ipaddress import IPv6Network

import trio
from cachetools import LRUCache

from camoufoxd.guard import nat64
from camoufoxd.web.addresses import evident_addresses, is_this_machine, is_within

# Long enough for the check before a load, the load and the check after it to share one lookup.
FOUND_SECONDS = 10
NOT_FOUND_SECONDS = 2
PREFIX_SECONDS = 60
PREFIX_TIMEOUT_SECONDS = 2
MAX_RUNNING = 128
MAX_CACHED = 1024


@dataclass
class _Lookup:
    started: float
    expires: float = math.inf
    # None while there is no answer, or if the resolver itself failed.
    addresses: tuple[str, ...] | None = None
    done: trio.Event = field(default_factory=trio.Event)


class Resolver:
    def __init__(self) -> None:
        self._lookups: LRUCache[str, _Lookup] = LRUCache(MAX_CACHED)
        self._slots = trio.Semaphore(MAX_RUNNING)
        self._prefixes: frozenset[IPv6Network] = frozenset()
        self._prefixes_expire = -math.inf

    def unwrapped(self, addresses: tuple[str, ...]) -> tuple[str, ...]:
        """The addresses to check, with each NAT64 address replaced by the IPv4 one inside it."""
        return nat64.unwrapped(addresses, self._prefixes) if self._prefixes else addresses

    async def learn_prefixes(self, addresses: tuple[str, ...]) -> None:
        """Finds the network's NAT64 prefixes for `unwrapped`, if any address is IPv6."""
        if trio.current_time() < self._prefixes_expire:
            return
        if any(":" in address and not is_this_machine(address) for address in addresses):
            answers = await self.resolve(nat64.PROBE, PREFIX_TIMEOUT_SECONDS)
            if answers is not None:
                self._prefixes = nat64.prefixes_in(answers)
            self._prefixes_expire = trio.current_time() + PREFIX_SECONDS

    async def resolve(self, host: str, timeout: float) -> tuple[str, ...] | None:
        """The addresses; empty if there is no such name, None if DNS did not say.

        `timeout` counts from the start of the lookup, so a stuck one is waited out only once.
        """
        if evident := evident_addresses(host):
            return evident
        if is_within(host, "onion"):
            return ()  # RFC 7686: these must not leak into DNS.
        lookup = self._lookups.get(host)
        if lookup is None or lookup.expires <= trio.current_time():
            lookup = self._lookups[host] = _Lookup(trio.current_time())
            # Not in the caller's task: others share the answer, and the thread cannot be stopped.
            trio.lowlevel.spawn_system_task(self._run, host, lookup, timeout)
        if not lookup.done.is_set():
            with trio.move_on_at(lookup.started + timeout):
                await lookup.done.wait()
        return lookup.addresses

    async def _run(self, host: str, lookup: _Lookup, timeout: float) -> None:
        with trio.move_on_after(timeout) as queued:
            await self._slots.acquire()
        if not queued.cancelled_caught:
            try:
                lookup.addresses = await _getaddrinfo(host)
            finally:
                self._slots.release()
        lifetime = FOUND_SECONDS if lookup.addresses else NOT_FOUND_SECONDS
        lookup.expires = trio.current_time() + lifetime
        lookup.done.set()


async def _getaddrinfo(host: str) -> tuple[str, ...] | None:
    # Trio's getaddrinfo uses the shared thread limiter. Each lookup adds a token to it, so that
    # lookups that hang cannot starve other work.
    threads = trio.to_thread.current_default_thread_limiter()
    threads.total_tokens += 1
    try:
        answers = await trio.socket.getaddrinfo(host.encode(), 0, type=trio.socket.SOCK_STREAM)
        return tuple(dict.fromkeys(str(answer[4][0]) for answer in answers))
    except trio.socket.gaierror as error:
        return None if error.errno == trio.socket.EAI_AGAIN else ()
    except Exception:  # An error that escapes a system task ends the daemon.
        return None
    finally:
        threads.total_tokens -= 1
