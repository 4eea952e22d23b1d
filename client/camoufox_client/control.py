"""What the methods that are private to camoufoxctl answer with."""

from typing import Any, Literal

from camoufox_client.wire import Result, Wire


class Setting(Wire):
    key: str
    value: Any
    source: str


class Settings(Result):
    path: str = ""
    settings: list[Setting] = []


class Capture(Result):
    url: str = ""
    body: str = ""


class Check(Wire):
    name: str
    state: Literal["ok", "failed", "skipped"]
    # Of a failure: what is wrong, and how to fix it.
    detail: str
    code: str | None = None


class Checks(Result):
    checks: list[Check] = []
