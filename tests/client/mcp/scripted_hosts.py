"""Runs Claude Code or Codex against a scripted model, and prints what that model was sent.

It is for use inside miniweb, where the programs can reach nothing else:
scripted_hosts.py claude|codex FOLDER_WITH_NODE_MODULES
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CTL = str(Path(sys.executable).with_name("camoufoxctl"))
CALLS = [
    ("camoufox_read", {"url": "https://docs.python.org/3/library/json.html", "maxChars": 900}),
    ("camoufox_screenshot", {"url": "https://lab.example.com/static"}),
    ("camoufox_read", {"url": "https://blocked.example.com/"}),
]


def anthropic_events(number, tool, arguments):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "model": "script"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if tool:
        name = f"mcp__camoufox__{tool}" if tool.startswith("camoufox_") else tool
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    reason = "tool_use" if tool else "end_turn"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(number, tool, arguments):
    content = [{"type": "output_text", "text": "Done."}]
    item = {"type": "message", "role": "assistant", "content": content}
    if tool:
        item = {"type": "function_call", "call_id": f"c{number}", "namespace": "mcp__camoufox"}
        item |= {"name": tool, "arguments": json.dumps(arguments)}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{number}"}},
    ]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        turns, call = self.server.turns, (None, None)
        # Hosts also ask for titles and the like, with no tools.
        if "camoufox_read" in json.dumps(asked.get("tools")):
            call = CALLS[len(turns)] if len(turns) < len(CALLS) else call
            turns.append(asked)
        elif "ToolSearch" in json.dumps(asked.get("tools")) and len(asked["messages"]) < 3:
            # Claude Code shows only the names until its model asks for more.
            names = ",".join(f"mcp__camoufox__{name}" for name in dict(CALLS))
            call = "ToolSearch", {"query": f"select:{names}", "max_results": 5}
        events = openai_events if "/responses" in self.path else anthropic_events
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(len(turns), *call):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def claude(run, model):
    os.environ["ANTHROPIC_BASE_URL"], os.environ["ANTHROPIC_API_KEY"] = model, "made-up"
    os.environ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    run("mcp", "add", "--scope", "user", "camoufox", "--", CTL, "mcp")
    run("--print", "Look at the pages.", "--allowedTools", "mcp__camoufox")


def codex(run, model):
    (folder := Path.home() / ".codex").mkdir()
    (folder / "config.toml").write_text(
        'model = "script"\nmodel_provider = "script"\n[model_providers.script]\nname = "script"\n'
        f'base_url = "{model}/v1"\nwire_api = "responses"\n'
    )
    run("mcp", "add", "camoufox", "--", CTL, "mcp")
    run("exec", "--skip-git-repo-check", "Look at the pages.")


def main(host, folder):
    assert os.environ.get("MINIWEB"), "run this inside miniweb"
    # Nothing of the user's own accounts or settings.
    kept = ("PATH", "HOME", "XDG_RUNTIME_DIR")
    for name in [name for name in os.environ if name not in kept]:
        del os.environ[name]
    (config := Path.home() / "elsewhere/camoufoxd").mkdir(parents=True)
    (config / "config.json").write_text('{"blockedHosts": ["blocked.example.com"]}')
    os.environ["XDG_CONFIG_HOME"] = str(config.parent)

    def run(*words):
        subprocess.run(
            [Path(folder) / "node_modules/.bin" / host, *words],
            cwd=Path.home(),
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            timeout=150,
            check=True,
        )

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.turns = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        {"claude": claude, "codex": codex}[host](run, f"http://127.0.0.1:{server.server_port}")
    status = subprocess.run([CTL, "status", "--json"], capture_output=True).stdout
    print(json.dumps({"turns": server.turns, "status": json.loads(status)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
