"""An agent's request that the person step in. Open pages at one wall have the same one."""

from typing import Literal

from camoufoxd.state import clock

# The person may be away, so a page that waits for them is kept this long, even if it is idle.
_PATIENCE_MS = 30 * 60_000

# "left" is a takeover whose connection ended with no word from the person.
Outcome = Literal["done", "declined", "left"]


class HelpRequest:
    def __init__(self, host: str) -> None:
        self.host = host
        self._asked_at = clock.now()
        self.was_notified = False
        self.outcome: Outcome | None = None
        # The id of the page on which the person answered.
        self.answered_on = ""

    @property
    def keeps_pages_open(self) -> bool:
        return clock.ms_since(self._asked_at) < _PATIENCE_MS

    def answer(self, outcome: Outcome, page_id: str) -> None:
        if self.outcome is None:
            self.outcome = outcome
            self.answered_on = page_id
