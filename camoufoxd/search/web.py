"""What a search needs from the rest of the daemon."""

from collections.abc import Callable, Mapping
from typing import Protocol, TypeVar, TypeVarTuple

from msgspec import Struct

T = TypeVar("T")
Args = TypeVarTuple("Args")


class LoadedPage(Struct):
    # Where the load ended. None only when the guard is off and the browser reported no URL.
    url: str | None
    status: int | None
    body: str
    location: str | None = None


class Web(Protocol):
    """One call's way to the web. Loads return any status, and fail with `CamoufoxError`."""

    @property
    def can_fetch(self) -> bool:
        """Whether plain HTTP may be used beside this browser."""

    async def fetch(self, url: str, *, follow: bool = True, trusted: bool = False) -> LoadedPage:
        """Plain HTTP under the guard.

        `trusted` is for an address from the user's config: it may be private, and is the one
        fetch allowed without `can_fetch`.
        """

    async def post(self, url: str, headers: Mapping[str, str], body: bytes) -> LoadedPage: ...

    async def render(
        self, url: str, *, ready: str | None = None, or_fetch: bool = True
    ) -> LoadedPage:
        """The DOM of a tab, once the page has settled or the selector `ready` matches.

        With `or_fetch`, plain HTTP serves where there is no browser.
        """

    async def land(self, url: str) -> str:
        """Where a tab ends up after leaving the host of `url`."""

    async def compute(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """Runs a pure module-level function in a worker process."""

    def progress(self, message: str) -> None: ...
