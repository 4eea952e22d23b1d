"""Converts the dates that pages and files state to ISO 8601."""

import re
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_YEAR_OR_MONTH = re.compile(r"[12]\d{3}(-(0[1-9]|1[0-2]))?", re.ASCII)
# Not 03/05/2024, which is March in one country and May in the next.
_DAY_FORMATS = (
    "%Y/%m/%d",
    "%Y-%m-%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%B %d %Y",
    "%b %d %Y",
    "%d %B %Y",
    "%d %b %Y",
)
_MAX_CHARS = 60
# What programs write when they have none.
_NO_DATE = ("000", "1970-01-01")


def iso_date(stated: str) -> str | None:
    """None unless it is clearly a date. The result holds no other text, so it is safe to show."""
    text = " ".join(stated.split())
    if len(text) > _MAX_CHARS or text.startswith(_NO_DATE):
        return None
    if _YEAR_OR_MONTH.fullmatch(month := text.replace("/", "-")):
        return month
    for pattern in _DAY_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), pattern).date().isoformat()
    with suppress(ValueError):
        moment = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", text.replace(" UTC", "Z")))
        return text if _ISO.fullmatch(text) else moment.isoformat()
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).isoformat()
    return None
