"""The real pi, offline, with a scripted model on loopback.

npm install --prefix FOLDER @earendil-works/pi-coding-agent
CAMOUFOXD_TEST_PI=FOLDER tests/run tests/client/mcp/test_pi.py
"""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from camoufoxctl.mcp.tools import TOOLS
from tests.support.web import LAB, html

# Read now: the tests hide the outside's variables before they run.
FOLDER = os.environ.get("CAMOUFOXD_TEST_PI")
pytestmark = pytest.mark.skipif(not FOLDER, reason="CAMOUFOXD_TEST_PI names no folder with pi")


class Model(HTTPServer):
    """An OpenAI-style endpoint that calls the given tools, one a turn, and keeps its requests."""

    def __init__(self, calls):
        super().__init__(("127.0.0.1", 0), _Completion)
        self.calls, self.requests = iter(calls), []

    def next_choice(self):
        tool, arguments = next(self.calls, (None, None))
        if tool is None:
            return {"delta": {"content": "Done."}, "finish_reason": "stop"}
        function = {"name": f"mcp__camoufox__camoufox_{tool}", "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"c{len(self.requests)}", "type": "function"}
        calls = [call | {"function": function}]
        return {"delta": {"tool_calls": calls}, "finish_reason": "tool_calls"}


class _Completion(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        chunk = json.dumps({"choices": [{"index": 0, **self.server.next_choice()}]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {chunk}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass


def test_pi_shows_its_model_the_tools_and_whole_answers(daemon, web, client, tmp_path):
    url = web.page(
        html("".join(f"<p>第{n}観測所は海面の高さを記録します。</p>" for n in range(900)))
    )
    calls = [
        ("read", {"url": url}),
        ("read", {"url": url, "maxBytes": 40_000}),
        ("read", {"url": url, "maxChars": 0}),
        ("screenshot", {"url": f"{LAB}/static"}),
    ]
    env = daemon.env | {"PI_CODING_AGENT_DIR": str(tmp_path), "PI_OFFLINE": "1"}

    def pi(*words):
        done = subprocess.run(
            [Path(FOLDER).absolute() / "node_modules/.bin/pi", *words],
            env=env,
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    with Model(calls) as model:
        provider = {
            "baseUrl": f"http://127.0.0.1:{model.server_port}/v1",
            "api": "openai-completions",
            "apiKey": "none",
            "models": [{"id": "script", "input": ["text", "image"]}],
        }
        (tmp_path / "models.json").write_text(json.dumps({"providers": {"test": provider}}))
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        try:
            pi("mcp", "add", "camoufox", "--exposure", "direct", "--", "camoufoxctl", "mcp")
            pi("--no-session", "--model", "test/script", "--print", "Look at the gauges.")
        finally:
            model.shutdown()

    tools = [tool for tool in model.requests[0]["tools"] if "camoufox" in tool["function"]["name"]]
    (tmp_path / "definitions.json").write_text(json.dumps(tools, separators=(",", ":")))
    assert len(tools) == len(TOOLS)
    messages = model.requests[-1]["messages"]
    usual, lifted, refused, _ = [each["content"] for each in messages if each["role"] == "tool"]
    assert client.read(url, max_bytes=16_000).text in usual
    assert "chars truncated" not in usual
    assert "chars truncated" in lifted
    assert "This answer is over 20 KB" in lifted
    assert refused.startswith("unsupported: maxChars")
    assert json.dumps(messages).count("data:image/png;base64,") == 1
