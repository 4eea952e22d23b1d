"""A browser that would go round the guard is not used."""

import json
import shlex
import subprocess
import sys

import pytest

from tests.browser.chromium.test_chromium import program
from tests.support.processes import failure
from tests.support.web import LAB

# The policy is seen only by this browser, in a mount namespace of its own.
WITH_POLICY = """mount -t tmpfs none /etc/chromium && mkdir -p /etc/chromium/policies/managed &&
    echo "$0" > /etc/chromium/policies/managed/test.json && exec "$@" """


@pytest.fixture
def refusal(own_daemon, web, tmp_path):
    def refusal(script):
        daemon = own_daemon({"browser": {"executable": str(program(tmp_path, script))}}).start()
        error = failure(daemon.client.open, f"{LAB}/static")
        assert (error.code, web.requests, web.proxied) == ("browser_unavailable", [], [])
        return error.message

    return refusal


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('--no-proxy-server "$@"', "overrides our proxy"),
        ("\"$@\" '--proxy-bypass-list=<-loopback>;*.example.com'", "--proxy-bypass-list"),
    ],
)
def test_a_launch_script_that_adds_flags(refusal, chromium_folder, arguments, cause):
    assert cause in refusal(f"exec {chromium_folder}/chromium {arguments}")


@pytest.mark.parametrize("kind", ["proxy", "WebRTC"])
def test_a_policy(refusal, chromium_folder, web, kind):
    can_mount = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/etc/chromium"]
    if sys.platform != "linux" or subprocess.run(can_mount, capture_output=True).returncode:
        pytest.skip("it needs Debian's Chromium and a private mount namespace")
    proxy = {"ProxyServer": f"127.0.0.1:{web.proxy_port}", "ProxyBypassList": "<-loopback>"}
    policy = {
        "proxy": {"ProxySettings": {"ProxyMode": "fixed_servers", **proxy}},
        "WebRTC": {"WebRtcIPHandling": "default"},
    }[kind]
    command = ["unshare", "-rm", "sh", "-c", WITH_POLICY, json.dumps(policy)]
    script = f'exec {shlex.join(command)} {chromium_folder}/chromium --no-sandbox "$@"'
    assert "chrome://policy" in refusal(script)
