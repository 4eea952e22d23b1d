"""Which steps of an `act` call have reached the page, and what came of them."""

import re

import trio

from camoufox_client.framing import STEP_REPORT
from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.interface import Events, LogLine
from camoufoxd.browser.page.steps import Step, StepFailed, StepResult
from camoufoxd.call import Progress


class StepLog:
    def __init__(self, steps: list[Step], progress: Progress) -> None:
        self.steps = steps
        self._progress = progress
        self.results: list[StepResult] = []
        # The dialogs, popups and file choosers that the steps caused.
        self.events = Events()
        # The requests that failed and the errors that were thrown meanwhile.
        self.failures: list[LogLine] = []
        # How often the present step has been done, if it is to be repeated.
        self.repeats_done = 0
        # The number of the last step that was sent to the page, counted from 1.
        self._last_sent = 0
        self._report()

    async def note_sending(self, number: int) -> None:
        self._last_sent = number
        self._report()
        # Another task writes the report. It must be out before the step is, in case we die.
        await trio.sleep(0.001)

    def _report(self) -> None:
        """The client keeps the last report, and quotes it if the connection breaks."""
        self._progress(f"{STEP_REPORT}{self._what_was_sent()}")

    def explain(self, error: CamoufoxError) -> str:
        """The error's message, with what the call did and did not do."""
        message = self._explain_step(error)
        if self.repeats_done:
            total = self.steps[len(self.results)].repeat
            message += f" Before this, the step had been done {self.repeats_done} of {total} times."
        return message

    def _explain_step(self, error: CamoufoxError) -> str:
        if not isinstance(error, StepFailed):
            cause = error.message
            if self._last_sent:
                # Errors of the browser are written for reads, which are safe to repeat.
                cause = re.sub(r" Try again[^.]*\.", "", cause)
            return f"{cause} {self._what_was_sent()}"
        if len(self.steps) == 1:
            return error.message
        done = len(self.results)
        earlier = f"The {done} before it were done" if done else "None was done"
        return f"{self._name(done + 1)} failed. {earlier}, and none after. {error.message}"

    def _what_was_sent(self) -> str:
        if not self._last_sent:
            return "No action was sent to the page."
        sentences = [f"{self._name(self._last_sent)} was sent and may have taken effect."]
        if self._last_sent > 1:
            sentences.append("The steps before it were done.")
        if self._last_sent < len(self.steps):
            sentences.append("No later step was sent.")
        return " ".join([*sentences, "Check what happened before you repeat it."])

    def _name(self, number: int) -> str:
        action = self.steps[number - 1].action
        if len(self.steps) == 1:
            return f"The {action} action"
        return f"Step {number} of {len(self.steps)} ({action})"
