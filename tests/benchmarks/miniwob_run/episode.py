"""One seeded episode of a task, and all that a solver may know of it."""

import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path

from PIL import Image

from camoufox_client import CamoufoxError
from camoufox_client.prose import describe

# Added to the package's core.js. It begins the episode as the package's own driver does, lifts
# the ten-second limit, and hides the scoreboard, whose clock would change every answer.
BEGIN = """
addEventListener("load", () => setTimeout(() => {
  document.head.insertAdjacentHTML(
    "beforeend", "<style>#reward-display, #click-canvas { display: none }</style>");
  Math.seedrandom(new URLSearchParams(location.search).get("seed"));
  core.EPISODE_MAX_TIME = 600000;
  core.startEpisodeReal();
  document.body.classList.add("begun");
}));
"""
SOLVERS = {}
POINT = r"(@[\d.]+,[\d.]+)?"


def solves(*tasks):
    def register(solver):
        SOLVERS.update(dict.fromkeys(tasks, solver))
        return solver

    return register


class _Files(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return f"{super().guess_type(path)}; charset=utf-8"

    def send_head(self):
        if self.path != "/core/core.js":
            return super().send_head()
        body = Path(self.translate_path(self.path)).read_bytes() + BEGIN.encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/javascript")
        self.end_headers()
        return BytesIO(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """Gives the host and port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Episode:
    """Takes only refs and words that an answer has shown: no selector, and no `evaluate`."""

    def __init__(self, page):
        self._page, self.transcript, self.calls = page, [describe(page.opened)], 0
        self._remember(page.opened)
        self.query = self.text.split("\n\n")[0].replace("**", "").replace("\\", "")

    def _remember(self, whole):
        """The solvers read words from `text`, and take refs from `controls`."""
        text = re.sub(r"\[([^\[\]]*)\]\[e\d+\]", r"\1", whole.text.replace(" · ", "\n\n"))
        text = re.sub(r'\[e\d+\]( \w+ ".*?"( \[(?!e\d).*?\])*)? ?', "", text)
        self.text = "\n\n".join(filter(None, map(str.strip, text.split("\n\n"))))
        self.controls = whole.controls

    def _hear(self, call, *args, **options):
        self.calls += 1
        try:
            answer = call(*args, **options)
        except CamoufoxError as error:
            self.transcript.append(f"> {args} {options}\n{describe(error.result)}")
            raise
        self.transcript.append(f"> {args} {options}\n{describe(answer)}")
        return answer

    def _vouch(self, target):
        ref, words = re.fullmatch(rf"(?s)(?:(e\d+)|text=(.+?)){POINT}", target).group(1, 2)
        shown = "\n".join(part.split("<<<BEGIN", 1)[-1] for part in self.transcript)
        assert (f"[{ref}]" if ref else words) in shown, f"no answer has shown {target}"

    def act(self, action=None, target=None, **options):
        steps = options.get("steps") or [{"action": action, "target": target, **options}]
        for step in steps:
            assert step["action"] not in ("evaluate", "goto")
            for named in filter(None, (step.get("target"), step.get("to"))):
                self._vouch(named)
        answer = self._hear(self._page.act, action, target=target, **options)
        self.changes = answer.changes + answer.text
        # A model keeps the whole page in mind. This is the same capture, so it costs no call here.
        self._remember(self._page.view())
        return answer

    def click(self, *targets):
        if len(targets) == 1:
            return self.act("click", targets[0])
        return self.act(steps=[{"action": "click", "target": each} for each in targets])

    def type(self, target, text):
        return self.act("type", target, text=str(text))

    def drag(self, target, to):
        return self.act("drag", target, to=to)

    def snapshot(self):
        return self._hear(self._page.view, format="snapshot", fresh=True).text

    def picture(self, target=None):
        if target:
            self._vouch(target)
        shot = self._hear(self._page.screenshot, target=target)
        return Image.open(BytesIO(shot.png)).convert("RGB")

    def press(self, *keys, target=None):
        steps = [{"action": "press", "key": key} for key in keys]
        steps[0] |= {"target": target} if target else {}
        return self.act(steps=steps)

    def asks(self, pattern):
        """What the groups of `pattern` match in the task's instruction."""
        groups = re.search(pattern, self.query).groups()
        return groups[0] if len(groups) == 1 else groups

    def all(self, role=".*", name=".*"):
        return [
            each
            for each in self.controls
            if re.fullmatch(role, each.role) and re.fullmatch(name, each.name)
        ]

    def refs(self, role=".*", name=".*"):
        return [each.ref for each in self.all(role, name)]

    def named(self, name, role=".*"):
        return self.refs(role, re.escape(name))[0]

    def submit(self):
        return self.click(self.refs("button", "(?i)submit")[0])
