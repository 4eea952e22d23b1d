"""The log, in a file beside the socket or in the journal. Web addresses are kept out of it."""

import logging
import logging.handlers
import re

from camoufoxd.rpc import systemd

_LOG_BYTES = 1024 * 1024
# Tracebacks and libraries quote their input: whole URLs, or only a path with its query.
_ADDRESS = re.compile(r"\w{2,10}://\S+|[^\s?]{0,2000}\?[^\s=]{1,200}=\S*")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _ADDRESS.sub("<address>", super().format(record))


class _JournalFormatter(_Formatter):
    """The journal adds the time, and reads a priority from the start of each line."""

    def format(self, record: logging.LogRecord) -> str:
        priority = {logging.INFO: 6, logging.WARNING: 4}.get(record.levelno, 3)
        return "\n".join(f"<{priority}>{line}" for line in super().format(record).splitlines())


def start_logging(path: str | None) -> None:
    handler: logging.Handler = logging.StreamHandler()
    formatter = _Formatter("%(asctime)s %(levelname)s %(message)s")
    if path:
        handler = logging.handlers.RotatingFileHandler(path, "a", _LOG_BYTES, 1, "utf-8")
    elif systemd.stderr_is_the_journal():
        formatter = _JournalFormatter()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler])
    # Only ours: libraries log the addresses that they are asked for.
    logging.getLogger("camoufoxd").setLevel(logging.INFO)
