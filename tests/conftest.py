"""Fixtures for tests that go through the real socket, Chromium and gateway."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from camoufox_client.framing import PROXY_VARIABLES
from camoufoxd.browser.chromium import executable
from tests.support import gecko
from tests.support.processes import ON_GECKO, Daemon, Gateway, write_chromium
from tests.support.web import Web


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests that need no browser")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        # Every fixture that starts a browser, a gateway or a daemon depends on `chromium`.
        config.hook.pytest_deselected(items=[i for i in items if "chromium" in i.fixturenames])
        items[:] = [item for item in items if "chromium" not in item.fixturenames]
    if ON_GECKO:
        gecko.choose(items)


def pytest_make_parametrize_id(val, argname):
    # Archives hold the time, and every worker must give a test the same name.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        if not os.environ.get("CAMOUFOXD_LIVE"):
            for name in list(os.environ):
                if name.startswith("CAMOUFOX") or name in PROXY_VARIABLES:
                    patch.delenv(name)
            # A daemon that this process started would not be sealed in.
            patch.setenv("CAMOUFOXD_NO_AUTOSTART", "1")
        yield


@pytest.fixture(scope="session")
def whole_web(tmp_path_factory):
    with closing(Web(tmp_path_factory.mktemp("web"))) as web:
        yield web


@pytest.fixture
def web(whole_web):
    whole_web.reset()
    yield whole_web
    whole_web.reset()


@pytest.fixture(scope="session")
def chromium():
    if not executable.find(None):
        pytest.skip("Chromium is not installed: run tests/run")


@pytest.fixture(scope="session")
def chromium_folder(chromium, whole_web, tmp_path_factory):
    return write_chromium(tmp_path_factory.mktemp("bin"), whole_web)


@pytest.fixture(scope="session")
def gateway(whole_web, chromium_folder):
    with closing(Gateway(chromium_folder, whole_web.proxy_port)) as started:
        yield started


@pytest.fixture(scope="session")
def running(request, whole_web, chromium_folder):
    """Gives the daemon for a browser, which most tests share."""
    daemons = {}

    def daemon_for(browser):
        if browser not in daemons:
            config = {}
            if browser == "gateway":
                config["gatewayUrl"] = request.getfixturevalue("gateway").url
            daemons[browser] = Daemon(whole_web, chromium_folder, config).start()
        return daemons[browser]

    yield daemon_for
    with ExitStack() as closers:
        for daemon in daemons.values():
            closers.callback(daemon.close)


@pytest.fixture(params=["chromium", "gateway"])
def browser(request, chromium):
    """Runs a test on both browsers. A module that needs one overrides this."""
    if request.param == "gateway":
        request.getfixturevalue("gateway")
    return request.param


@pytest.fixture
def daemon(running, browser, web):
    shared = running(browser)
    yield shared
    shared.configure()


@pytest.fixture
def client(daemon):
    return daemon.client


@pytest.fixture
def own_daemon(web, chromium_folder):
    """Makes daemons that a test may kill. They are not started yet."""
    with ExitStack() as closers:
        yield lambda config=None, **variables: closers.enter_context(
            closing(Daemon(web, chromium_folder, config, **variables))
        )


@pytest.fixture
def own_gateway(web, chromium_folder):
    with ExitStack() as closers:
        yield lambda proxy_port=web.proxy_port, **options: closers.enter_context(
            closing(Gateway(chromium_folder, proxy_port, **options))
        )


@pytest.fixture
def threads(web):
    with ThreadPoolExecutor(100) as pool:
        yield pool
        # Lets go of any thread that still waits on a gate.
        web.reset()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a skip whose reason says that a tool "is not installed" is a failure."""
    report = yield
    if os.environ.get("CI") and report.skipped and "is not installed" in str(report.longrepr):
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report
