"""What the methods that are private to camoufoxctl answer with."""

from typing import Any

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
    ok: bool
    detail: str


class Checks(Result):
    checks: list[Check] = []
