"""Each tool, used as a model would use it: with refs that its answers have shown."""

import json
import re
import subprocess


class Driver:
    def __init__(self, program, env):
        self._program = program
        self._env = env
        self.transcript = []
        self.calls = 0
        self.commands = 0
        self.chars = 0

    def call(self, *commands):
        """One call from the model: a shell line, which may chain several commands."""
        printed = ""
        for command in commands:
            printed += self.run(*command)
        self.calls += 1
        self.commands += len(commands)
        self.chars += len(printed)
        self.transcript.append(f"$ {commands}\n{printed}")
        return printed

    def run(self, *command):
        """Runs a command without counting it."""
        done = subprocess.run(
            [self._program, *command], env=self._env, capture_output=True, text=True, timeout=90
        )
        return done.stdout + done.stderr


class Camoufoxctl(Driver):
    def do(self, job, site):
        self.run("allow", site.removeprefix("http://"))
        self._seen = self.call(["open", site + job.path])
        self._page = re.search(r"p_[0-9a-f]+", self._seen)[0]
        for turn in job.turns:
            steps = [self._step(step) for step in turn.steps]
            answer = self.call(["act", self._page, "--steps", json.dumps(steps)])
            assert not answer.startswith("action_failed"), answer
            self._seen = answer if answer.startswith("Page ") else self._seen + answer
            if not re.search(turn.reads, answer):
                answer = self.call(["view", self._page, "--fresh"])
                self._seen += answer
                assert re.search(turn.reads, answer), f"never read {turn.reads}"
        self.run("close", self._page)

    def _step(self, step):
        if not self._ref(step):
            query = ["--format", "snapshot", "--find", step.name]
            self._seen += self.call(["view", self._page, "--fresh", *query])
        ref = self._ref(step)
        assert ref, f"no answer has shown {step.name}"
        return {"action": step.action, "target": ref} | ({"text": step.text} if step.text else {})

    def _ref(self, step):
        patterns = [
            rf'\[(e\d+)\] (?:{step.role}) "{step.name}',
            rf'- (?:{step.role}) "{step.name}[^"]*" \[(e\d+)\]',
        ]
        if re.fullmatch(step.role, "button"):
            patterns.append(rf"\[{step.name}[^\]]*\]\[(e\d+)\]")
        refs = [ref for pattern in patterns for ref in re.findall(pattern, self._seen)]
        return max(refs, key=lambda ref: int(ref[1:]), default=None)

    def stop(self):
        self.run("stop")


class AgentBrowser(Driver):
    """Takes the short snapshot only when it needs refs, and the text only when it must read."""

    _WAIT = ("wait", "1500")
    _SNAPSHOT = ("snapshot", "-i", "-c")
    _TEXT = ("get", "text", "body")

    def do(self, job, site):
        snapshot = self.call(["open", site + job.path], self._WAIT, self._SNAPSHOT)
        for turn in job.turns:
            commands = []
            for step in turn.steps:
                found = re.findall(rf'- (?:{step.role}) "\W*{step.name}.*?ref=(e\d+)', snapshot)
                assert found, f"no answer has shown {step.name}"
                target = f"@{found[-1]}"
                commands.append(["fill", target, step.text] if step.text else ["click", target])
            looks = self._TEXT if turn is job.turns[-1] else self._SNAPSHOT
            snapshot = self.call(*commands, self._WAIT, looks)
            if not re.search(turn.reads, snapshot):
                assert re.search(turn.reads, self.call(self._TEXT)), f"never read {turn.reads}"

    def stop(self):
        self.run("close")
