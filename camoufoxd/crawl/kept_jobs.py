"""`gather` jobs between calls: those that ran out of time, and crawls for a next question."""

from collections.abc import Callable, Hashable, Set
from typing import NamedTuple

from camoufoxd.crawl.dead_links import DeadLinks
from camoufoxd.crawl.job import GatherJob
from camoufoxd.state import clock
from camoufoxd.web.sites import site_of

_KEEP_MS = 600_000
# Past either limit, the job that was used longest ago is dropped.
_MAX_JOBS = 64
_MAX_BYTES = 512 * 2**20


class JobKey(NamedTuple):
    session: str
    # The rest of the arguments and the settings that choose the job's pages.
    choice: Hashable


class KeptJobs:
    def __init__(self) -> None:
        # Each with the time at which it was last used, oldest first.
        self._jobs: dict[JobKey, tuple[GatherJob, float]] = {}
        self.dead_links = DeadLinks()

    def put(self, key: JobKey, job: GatherJob) -> None:
        self._jobs.pop(key, None)
        self._jobs[key] = job, clock.now()
        while len(self._jobs) > _MAX_JOBS or self._bytes() > _MAX_BYTES:
            del self._jobs[next(iter(self._jobs))]

    def take(self, key: JobKey) -> GatherJob | None:
        self.sweep()
        job, _ = self._jobs.pop(key, (None, 0))
        return job

    def invalidate(self, session: str, sites: Set[str] | None) -> None:
        for key, (job, _) in list(self._jobs.items()):
            is_affected = sites is None or any(site_of(f"https://{h}") in sites for h in job.hosts)
            if key.session == session and is_affected:
                del self._jobs[key]
        self.dead_links.drop(
            lambda key: key.session == session and (sites is None or site_of(key.address) in sites)
        )

    def erase(self, matches: Callable[[str], bool]) -> None:
        for key, (job, _) in list(self._jobs.items()):
            if any(matches(f"https://{host}") for host in job.hosts):
                del self._jobs[key]
        self.dead_links.drop(lambda key: matches(key.address))

    def sweep(self) -> None:
        for key, (_, since) in list(self._jobs.items()):
            if clock.ms_since(since) >= _KEEP_MS:
                del self._jobs[key]

    def clear(self) -> None:
        self._jobs.clear()
        self.dead_links.drop(lambda key: True)

    def _bytes(self) -> int:
        return sum(job.held_bytes for job, _ in self._jobs.values())
