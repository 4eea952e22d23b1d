"""What the daemon tells `camoufoxctl watch`. The page's daemon.js describes the same fields."""

from camoufox_client.control import ActivityEntry
from camoufox_client.wire import Result, Wire

# The progress message with which `watch.serve` and `watch.hold` say that they have begun.
HAS_BEGUN = "Begun"
PERSON_LEFT = "The user's watch page closed before they said that they were done. Check the page."


class WatchedPage(Wire):
    page_id: str
    agent: str
    session: str
    url: str
    title: str
    # A call of the agent's is working on it.
    is_busy: bool
    is_held: bool
    # An agent's script has run on it, and could still be listening to the keys.
    has_script: bool
    # Why agents want the person, and who they are.
    reasons: list[str]
    askers: list[str]


class Overview(Result):
    pages: list[WatchedPage] = []
    entries: list[ActivityEntry] = []


class OpenDialog(Wire):
    kind: str
    message: str
    suggestion: str


class Picture(Result):
    # A JPEG or PNG. It is empty if the caller has it already, or none could be taken just now.
    image: bytes = b""
    checksum: int = 0
    url: str = ""
    dialog: OpenDialog | None = None
