"""What particular hosts need of the server."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from camoufox_client.page_params import ActParams
from camoufox_client.wire import CamoufoxError
from camoufoxctl.mcp.hosts import profile_of
from camoufoxctl.mcp.tools import decoded
from camoufoxctl.mcp.uploads import confined
from tests.support.processes import BIN, eventually
from tests.support.web import LAB, Reply, article

# Read now: the tests hide the outside's variables before they run.
REAL_HOSTS = os.environ.get("CAMOUFOXD_TEST_HOSTS")
MINIWEB = Path(os.environ.get("CAMOUFOXD_TEST_MINIWEB") or "../shared/miniweb/miniweb").absolute()


def line(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"


@pytest.mark.parametrize(
    ("host", "mode", "flags", "is_structured"),
    [
        ("claude-code", "auto", [], False),
        ("codex-mcp-client", "legacy", [], False),
        ("claude-code", "legacy", ["--results", "structured"], True),
        ("other", "auto", ["--results", "prose"], False),
    ],
)
def test_a_host_that_would_hide_the_fence_gets_prose_alone(
    daemon, connect_agent, host, mode, flags, is_structured
):
    with connect_agent(daemon, *flags, host=host, mode=mode) as agent:
        assert agent.session.protocol_version.startswith("2026" if mode == "auto" else "2025")
        answer = agent.call("read", url=f"{LAB}/static")
        assert bool(agent.tools()["read"].output_schema) == is_structured
    assert bool(answer.structured_content) == is_structured
    assert re.search(r"(?s)<<<BEGIN.*MARK-STATIC.*<<<END", answer.content[0].text)


def test_a_call_ends_before_the_host_would_give_up(daemon, connect_agent, web, client):
    assert all(profile_of(host).seconds < 60 for host in ("codex-mcp-client", "claude-code", "x"))
    with connect_agent(daemon, "--time-limit", "1") as agent:
        answer = agent.call("read", url=web.page(Reply(article(), gate=web.gate())))
        assert answer.content[0].text.startswith("timeout: The call was ended after 1 s")
        eventually(lambda: client.status().tabs.reading == 0)


def test_a_long_wait_is_cut_and_says_how_to_go_on(daemon, connect_agent, client):
    with connect_agent(daemon, "--time-limit", "11") as agent, client.open(f"{LAB}/form") as page:
        waiting = {"action": "wait_for", "target": "#never", "timeoutMs": 120_000}
        answer = agent.call("act", pageId=page.page_id, **waiting)
    assert "timeoutMs was cut to 1000" in answer.content[0].text
    assert "The call was ended" not in answer.content[0].text


def test_a_list_or_object_may_come_as_a_string(agent):
    found = agent.call("gather", urls=json.dumps([f"{LAB}/static"])).structured_content
    assert [page["url"] for page in found["pages"]] == [f"{LAB}/static"]
    assert "urls must be" in agent.call("gather", urls='{"a": 1}').content[0].text
    upload = json.dumps([{"action": "upload", "files": json.dumps(["/etc/hostname"])}])
    assert "not under the working" in agent.call("act", pageId="p", steps=upload).content[0].text
    text = {"text": "[1]", "steps": ['{"text": "{}", "values": "[\\"[2]\\"]"}']}
    assert decoded(ActParams, text) == {"text": "[1]", "steps": [{"text": "{}", "values": ["[2]"]}]}


def test_the_daemon_and_config_are_found_without_their_variables(own_daemon):
    daemon = own_daemon({"blockedHosts": ["lab.example.com"]}, CAMOUFOX_API_KEY="held back")
    stripping = (
        "import os, subprocess, sys\n"
        "kept = {k: v for k, v in os.environ.items() if not k.startswith(('XDG', 'CAMOUFOX'))}\n"
        "subprocess.run(sys.argv[1:], env=kept)"
    )
    command = [sys.executable, "-c", stripping, BIN / "camoufoxctl", "mcp"]
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen(command, env=daemon.env, text=True, bufsize=1, **pipes) as host:
        host.stdin.write(line(1, "tools/call", name="camoufox_read", arguments={"url": LAB}))
        assert "host_blocked" in host.stdout.readline()
    assert "CAMOUFOX_API_KEY" not in daemon.process.environ()


def test_the_server_is_light_and_outlasts_bad_lines(daemon):
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    command = [BIN / "camoufoxctl", "mcp"]
    with subprocess.Popen(command, env=daemon.env, text=True, bufsize=1, **pipes) as server:

        def ask(text):
            server.stdin.write(text)
            return json.loads(server.stdout.readline())

        def call(tool, arguments):
            return ask(line("a", "tools/call", name=f"camoufox_{tool}", arguments=arguments))

        future = {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
        bad = ["{\n", "[]\n", line([], "ping"), line(1, "prompts/list"), line(1, "x", _meta=future)]
        codes = [ask(each)["error"]["code"] for each in bad]
        assert codes == [-32700, -32600, -32600, -32601, -32022]
        assert call("read", [1])["error"]["code"] == -32602
        assert call("read", {"url": "\ud800"})["result"]["isError"]
        for version, agreed in (("2024-11-05", "2024-11-05"), ("1999", "2025-11-25")):
            opened = ask("\r\n" + line(0, "initialize", protocolVersion=version))
            assert opened["result"]["protocolVersion"] == agreed
        assert ask(line(2, "tools/list"))["result"]["tools"]
        assert not call("screenshot", {"url": f"{LAB}/static"})["result"]["isError"]
        assert psutil.Process(server.pid).memory_info().rss <= 35_000_000


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path.resolve() / "project").mkdir()
    (folder / "my notes.txt").write_text("mine")
    (tmp_path / "project-2").write_text("private")
    (folder / "out").symlink_to(tmp_path / "project-2")
    (folder / "in").symlink_to("my notes.txt")
    return folder


def test_uploads_are_confined_to_the_working_directory(daemon, connect_agent, project):
    with connect_agent(daemon, cwd=project) as agent:
        for name in ("../project-2", "out", f"{project}-2", "~/x", "a\0b", ""):
            step = {"action": "upload", "target": "input", "files": ["in", name]}
            for arguments in (step, {"steps": [{"action": "back"}, step]}):
                [said] = agent.call("act", pageId="p_1", **arguments).content
                assert said.text.startswith("unsupported: files: entry 2 is not under")


def test_secret_files_are_not_uploaded_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("CAMOUFOX_CONFIG_PATH", str(tmp_path / "settings.json"))
    private = [
        ".ssh/id",
        "app/.env",
        "state/camoufoxd/secrets/a.json",
        "settings.json",
        "dotfiles/aws/credentials",
    ]
    for name in [*private, ".netrc", "app/notes.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / ".aws").symlink_to("dotfiles/aws")
    (tmp_path / "keys").symlink_to(".ssh")
    (tmp_path / "ours").symlink_to("state/camoufoxd")
    (tmp_path / "hard").hardlink_to(tmp_path / ".netrc")
    for name in [*private, "~/.ssh/id", "keys/id", "ours/secrets/a.json", "hard"]:
        with pytest.raises(CamoufoxError, match="Nothing was done"):
            confined({"files": [name]}, str(tmp_path))
    assert confined({"files": ["app/notes.txt"]}, str(tmp_path))
    assert confined({"files": ["a.txt"]}, str(tmp_path / ".worktrees/app"))


def test_uploads_reach_the_daemon_as_real_paths(project):
    names = ["in", "./my notes.txt", str(project / "in")]
    real = {"files": [str(project / "my notes.txt")] * 3}
    asked = {"files": names, "steps": [{"files": names}]}
    assert confined(asked, str(project)) == real | {"steps": [real]}
    with pytest.raises(CamoufoxError, match="uploads no files"):
        confined(asked, "/")


@pytest.mark.skipif(
    not REAL_HOSTS or not MINIWEB.exists(),
    reason="it needs miniweb, and Claude Code and Codex in CAMOUFOXD_TEST_HOSTS",
)
@pytest.mark.parametrize("host", ["claude", "codex"])
def test_what_a_real_host_sends_its_model(host):
    script = Path(__file__).with_name("scripted_hosts.py")
    done = subprocess.run(
        [MINIWEB, sys.executable, script, host, Path(REAL_HOSTS).absolute()],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    last = seen["turns"][-1]
    assert "Extract fields by ref" in json.dumps(last["tools"])
    sent = json.dumps(last.get("messages") or last["input"])
    assert sent.count("Source code:") == 1
    assert re.search(r"Read via \w+, HTTP 200.*<<<BEGIN (\w+)>>>\\nTitle: json.*<<<END \1", sent)
    assert "totalChars" not in sent
    assert sent.count("iVBORw0KGgo") == 1, "the screenshot"
    # The config is only in XDG_CONFIG_HOME, and the socket only in XDG_RUNTIME_DIR.
    assert "host_blocked: " in sent
    assert seen["status"]["cache"]["entries"]


def test_a_proxy_that_the_host_held_back_is_recovered_without_its_password():
    server = "from camoufoxctl.mcp import hosts; hosts.recover_proxies(); "
    server += "print(hosts.os.environ['ALL_PROXY'])"
    host = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {server!r}], env={{}})"
    variables = {"ALL_PROXY": "socks5h://me:SECRET@proxy.test:9050"}
    done = subprocess.run([sys.executable, "-c", host], env=variables, capture_output=True)
    assert done.stdout == b"socks5h://proxy.test:9050\n"
