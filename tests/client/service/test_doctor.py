"""`camoufoxctl doctor`, on set-ups that are sound and on ones broken on purpose."""

import json
import shutil
from pathlib import Path

import httpx
import pytest

from tests.support.processes import failure, free_port
from tests.support.web import Reply, article

PI_CONFIG = Path(__file__).parents[2] / "config" / "camoufox.json"
SOUND = dict.fromkeys(["socket", "versions", "config", "state", "guard", "browser", "render"], "ok")
SOUND["ocr"] = "ok" if shutil.which("tesseract") else "skipped"


class Report:
    def __init__(self, user, *flags, **variables):
        done = user.ctl("doctor", "--json", *flags, **variables)
        answer = json.loads(done.stdout)
        self.checks = {check["name"]: check for check in answer["checks"]}
        self.states = {name: check["state"] for name, check in self.checks.items()}
        self.notes = " ".join(answer["notes"])
        has_failed = "failed" in self.states.values()
        assert (done.returncode, bool(answer["error"])) == (has_failed, has_failed)

    def failure(self, name):
        assert self.states[name] == "failed"
        return f"{self.checks[name]['code']}: {self.checks[name]['detail']}"


def test_a_sound_set_up_passes_without_the_web(user, web):
    report = Report(user)
    assert report.states == SOUND | {"confined": "ok"}
    assert report.notes == ""
    assert not [request for request in web.requests if "example" in request.url]

    user.configure(network={"allowPrivateHosts": True})
    done = user.ctl("doctor")
    assert done.returncode == 0
    assert "\nskipped  guard     network.allowPrivateHosts" in done.stdout


def test_a_gateway_is_checked_wherever_it_is(user, gateway, web):
    # It renders with no request, so it need not be able to reach this machine.
    port, remote = free_port(), f"http://intranet.example.com:{gateway.port}"
    user.configure(gatewayUrl=remote, network={"guardPort": port})
    report = Report(user)
    assert report.states == SOUND | {"confined": "skipped"}
    assert remote in report.checks["browser"]["detail"]
    assert not [request for request in web.requests if "example" in request.url]

    user.configure(gatewayUrl=gateway.url, network={"guardPort": port})
    assert f"PROXY_PORT={port}" in Report(user).failure("confined")

    user.configure(gatewayUrl=f"http://127.0.0.1:{user.env['CAMOFOX_PORT']}")
    report = Report(user)
    assert report.failure("browser").startswith("gateway_unreachable")
    assert report.states["render"] == "skipped"


def test_one_command_runs_a_gateway_behind_the_guard(user, gateway_command, web):
    url = f"http://127.0.0.1:{free_port()}"
    user.configure(gatewayUrl=url, network={"guardPort": free_port()})
    # The gateway prefers this to PROXY_PORT.
    with gateway_command(user, url, PROXY_PORTS=str(web.proxy_port)):
        assert Report(user).states == SOUND | {"confined": "ok"}
        assert user.client.read(web.page(article())).served_by == "gateway"
        assert httpx.get(f"{url}/tabs?userId=a", trust_env=False).status_code == 401
        assert "Stop any gateway" in user.ctl("gateway").stderr

    user.configure(gatewayUrl="https://gateway.example.com")
    assert "names another gateway" in user.ctl("gateway").stderr


def test_a_playwright_that_camoufox_refuses_is_named(user, own_gateway, web):
    user.configure(gatewayUrl=own_gateway(NEWER_PLAYWRIGHT="1", NODE_ENV="production").url)
    assert "playwright-core is too new" in Report(user).failure("browser")
    assert "playwright-core 1.60.0" in failure(user.client.read, web.page(article())).message


@pytest.mark.parametrize(
    ("flag", "check", "fix"),
    [
        ("--proxy-bypass-list=127.0.0.1", "browser", "changes --proxy-bypass-list"),
        ("--blink-settings=scriptEnabled=false", "render", "JavaScript"),
    ],
)
def test_a_browser_that_starts_but_misbehaves_fails(user, chromium_folder, flag, check, fix):
    wrapper = user.home / "browser"
    wrapper.write_text(f'#!/bin/sh\nexec {chromium_folder}/chromium "$@" {flag}\n')
    wrapper.chmod(0o755)
    user.configure(browser={"executable": str(wrapper)})
    assert fix in Report(user).failure(check)


def test_each_failure_comes_with_its_fix(user):
    assert "unset the variable" in Report(user, CAMOUFOXD_NO_AUTOSTART="1").failure("socket")

    user.configure(timeoutMS=1)
    assert "did you mean timeoutMs?" in Report(user).failure("config")

    user.configure(browser={"executable": "/no/such/browser"})
    done = user.ctl("doctor")
    assert done.returncode == 1
    assert "FAILED   browser   browser_unavailable: browser.executable is" in done.stdout
    assert done.stderr.startswith("browser_unavailable: Failed: browser.")

    report = Report(user, CAMOUFOX_GATEWAY_URL=f"http://127.0.0.1:{user.env['CAMOFOX_PORT']}")
    assert "`camoufoxctl restart`" in report.failure("config")

    (user.home / "sitecustomize.py").write_text(
        "import camoufox_client.wire\ncamoufox_client.wire.VERSION = '99.0'"
    )
    assert "`camoufoxctl restart`" in Report(user, PYTHONPATH=str(user.home)).failure("versions")


def test_an_unused_gateway_and_pi_config_are_pointed_out(user, gateway, web):
    user.configure(browser={"executable": "/no/such/browser"})
    pi = user.home / ".pi/agent/camoufox.json"
    pi.parent.mkdir(parents=True)
    shutil.copy(PI_CONFIG, pi)
    notes = Report(user, CAMOFOX_PORT=str(gateway.port)).notes
    assert f'"gatewayUrl": "{gateway.url}"' in notes
    assert f"{pi} is not used, and loads as it is" in notes

    pi.write_text("{")
    web.route("http://127.0.0.1/health", Reply('{"ok": true}', type="application/json"))
    notes = Report(user, CAMOFOX_PORT=str(web.http_port)).notes
    assert web.hits("http://127.0.0.1/health")
    assert notes == f"pi's {pi} is not used, and would not load as it is."


def test_online_tries_a_page_and_each_engine(user, web):
    hit = {"title": "Python", "url": "https://docs.example.org/", "content": "The documentation"}
    found = Reply(json.dumps({"results": [hit]}), type="application/json")
    web.route("https://searx.example.org/search", found)
    page = web.route("https://www.example.com/", article())
    for host in ("html.duckduckgo.com/html/", "lite.duckduckgo.com/lite/", "duckduckgo.com/"):
        web.route(f"https://{host}", Reply("Slow down", 429))
    user.configure(engines=["duckduckgo", {"name": "searxng", "url": "https://searx.example.org"}])
    report = Report(user, "--online")
    assert report.states == SOUND | {
        "confined": "ok",
        "web": "ok",
        "duckduckgo": "failed",
        "searxng": "ok",
    }
    assert "429" in report.failure("duckduckgo")
    assert "another network" in report.failure("duckduckgo")
    assert "Search works from here, through searxng." in report.notes
    assert "\nresting   duckduckgo until 20" in user.ctl("status").stdout
    assert web.hits(page)
