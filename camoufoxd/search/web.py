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

    async def fetch(
        self,
        url: str,
        *,
        follow: bool = True,
        trusted: bool = False,
        headers: Mapping[str, str] | None = None,
    ) -> LoadedPage:
        """Plain HTTP under the guard.

        `trusted` is for an address from the user's config: it may be private, and is the one
        fetch allowed without `can_fetch`.
        """

    async def ask_with_ddgs(
        self, name: str, url: str, query: str, parameters: Mapping[str, str]
    ) -> LoadedPage:
        """The page that ddgs gets from its engine `name`, with `parameters` added to its own."""

    async def render(self, url: str, *, ready: str | None = None) -> LoadedPage:
        """The DOM of a tab, once the page has settled or the selector `ready` matches."""

    async def land(self, url: str) -> str:
        """Where a tab ends up after leaving the host of `url`."""

    async def compute(self, function: Callable[[*Args], T], *args: *Args) -> T:
        """Runs a pure module-level function in a worker process."""

    def progress(self, message: str) -> None: ...
