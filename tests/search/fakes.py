"""A `Web` that answers from a table, and the project's own search pages."""

import pickle
from pathlib import Path
from urllib.parse import urlsplit

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.config.schema import Config
from camoufoxd.search.engine import EnginePage
from camoufoxd.search.query import SearchQuery
from camoufoxd.search.registry import enabled_engines

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures" / "search"


def fixture(name: str) -> str:
    (path,) = FIXTURES.glob(f"{name}.*")
    return path.read_text("utf-8")


async def search(chain, web, query="tide gauge", *, engine=None, timeout=30, **config):
    question = SearchQuery(query) if isinstance(query, str) else query
    config = Config(gateway_url=None if web.can_fetch else "http://gateway.test", **config)
    settings = enabled_engines(config, engine)
    hedge = config.search.hedge_ms / 1000
    return await chain.search(web, question, settings, timeout=timeout, hedge=hedge)


def tried(found):
    return [(attempt.engine, attempt.code) for attempt in found.tried]


class FakeWeb:
    """`answers` maps a URL, a host or "METHOD host" to a fixture's name, a load or an error.

    Anything else never answers.
    """

    def __init__(self, answers, *, can_fetch=False, seconds=0.1):
        self.answers, self.can_fetch, self.seconds = answers, can_fetch, seconds
        self.requests: list[tuple[str, str]] = []
        self.times: list[float] = []
        self.headers = []
        # By host, in place of `seconds`.
        self.slow = {}

    @property
    def hosts(self):
        return [urlsplit(url).hostname for _, url in self.requests]

    async def fetch(self, url, *, follow=True, trusted=False, headers=None):
        assert self.can_fetch or trusted
        self.headers.append(headers)
        return await self._load("trusted" if trusted else "fetch" if follow else "peek", url)

    async def ask_with_ddgs(self, name, url, query, parameters):
        assert self.can_fetch
        return await self._load("ddgs", url)

    async def render(self, url, *, ready=None):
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
        await trio.sleep(self.slow.get(host, self.seconds))
        answer = self.answers[keys[0]]
        if isinstance(answer, CamoufoxError):
            raise answer
        return EnginePage(url, 200, fixture(answer)) if isinstance(answer, str) else answer
