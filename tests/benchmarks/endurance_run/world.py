"""The daemon, its browser and the sites of one run, all on loopback."""

import random
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tests.benchmarks.endurance_run import pages
from tests.benchmarks.endurance_run.errands import Errand
from tests.benchmarks.endurance_run.ledger import Ledger
from tests.benchmarks.process_tree import end_descendants
from tests.support.processes import Daemon, Gateway, write_chromium
from tests.support.web import Web


class World:
    def __init__(self, plan, web, daemon, gateway):
        self.plan, self.web, self.daemon, self.gateway = plan, web, daemon, gateway
        self.process = daemon.process
        self.ledger = Ledger()
        # Calls made to check on the service stay out of the clients' figures.
        self.checks = Ledger()
        self.checks.problems, self.checks.new_marker = self.ledger.problems, self.ledger.new_marker
        self._edits = {}

    def edit_config(self, **keys):
        self._edits |= keys
        self.daemon.configure(**self._edits)

    def check(self, errand, seed=0):
        """Whether that errand succeeds now."""
        daemon = self.daemon
        return Errand(errand, daemon.client, daemon.socket, self.checks, random.Random(seed)).run()


@contextmanager
def started(plan, browser):
    config = {
        "timeoutMs": plan.timeout_ms,
        "engines": ["brave"],
        "cache": {"maxBytes": plan.cache_bytes},
        "pages": {"idleMs": plan.page_idle_ms, "sessionIdleMs": plan.page_idle_ms},
    }
    with ExitStack() as closers:
        closers.callback(end_descendants)
        folder = Path(closers.enter_context(tempfile.TemporaryDirectory()))
        web = closers.enter_context(closing(Web(folder)))
        closers.callback(web.reset)
        pages.serve(web, plan.loop_seconds)
        write_chromium(folder, web)
        gateway = None
        if browser == "gateway":
            gateway = closers.enter_context(closing(Gateway(folder, web.proxy_port)))
            config["gatewayUrl"] = gateway.url
        daemon = closers.enter_context(closing(Daemon(web, folder, config)))
        yield World(plan, web, daemon.start(), gateway)
