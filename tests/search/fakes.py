"""A `Web` that answers from a table, and the project's own search pages."""

import pickle
from pathlib import Path
from urllib.parse import urlsplit

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.search.web import LoadedPage

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures" / "search"


def fixture(name: str) -> str:
    (path,) = FIXTURES.glob(f"{name}.*")
    return path.read_text("utf-8")


class FakeWeb:
    """`answers` maps a URL, a host or "METHOD host" to a fixture's name, a load or an error.

    Anything else never answers.
    """

    def __init__(self, answers, *, can_fetch=False, seconds=0.1):
        self.answers, self.can_fetch, self.seconds = answers, can_fetch, seconds
        self.requests: list[tuple[str, str]] = []
        self.times: list[float] = []

    @property
    def hosts(self):
        return [urlsplit(url).hostname for _, url in self.requests]

    async def fetch(self, url, *, follow=True, trusted=False):
        assert self.can_fetch or trusted
        return await self._load("trusted" if trusted else "fetch" if follow else "peek", url)

    async def post(self, url, headers, body):
        assert self.can_fetch
        return await self._load("post", url)

    async def render(self, url, *, ready=None, or_fetch=True):
        return await self._load("render", url)

    async def land(self, url):
        return (await self._load("land", url)).url

    async def compute(self, function, *args):
        function, args = pickle.loads(pickle.dumps((function, args)))
        return pickle.loads(pickle.dumps(function(*args)))

    def progress(self, message):
        pass

    async def _load(self, method, url):
        self.requests.append((method, url))
        self.times.append(trio.current_time())
        host = urlsplit(url).hostname
        keys = [key for key in (url, f"{method} {host}", host) if key in self.answers]
        if not keys:
            await trio.sleep_forever()
        await trio.sleep(self.seconds)
        answer = self.answers[keys[0]]
        if isinstance(answer, CamoufoxError):
            raise answer
        return LoadedPage(url, 200, fixture(answer)) if isinstance(answer, str) else answer
