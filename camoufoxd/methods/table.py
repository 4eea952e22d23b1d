"""Every method of the protocol, with its handler."""

from collections.abc import Awaitable, Callable
from typing import get_type_hints

from camoufox_client.declaring import Params
from camoufox_client.wire import Result
from camoufoxd.call import Call
from camoufoxd.methods import download, gather, read, search
from camoufoxd.methods.admin import config, doctor, reset, status
from camoufoxd.methods.pages import act, close, opening, screenshot, view
from camoufoxd.methods.signing_in import login, secrets, sessions


class Handler:
    """A function of `(services, call, params)`, whose annotations give its params and result.

    One that stays off the web takes no `call`, and so works while the config is invalid.
    """

    def __init__(self, function: Callable[..., Awaitable[Result]]) -> None:
        hints = get_type_hints(function)
        self.run = function
        self.result: type[Result] = hints.pop("return")
        self.params: type[Params] = list(hints.values())[-1]
        self.uses_web = Call in hints.values()


HANDLERS = {
    # These are declared in camoufox_client/methods.py.
    "read": Handler(read.read),
    "search": Handler(search.search),
    "gather": Handler(gather.gather),
    "download": Handler(download.download),
    "open": Handler(opening.open_page),
    "act": Handler(act.act),
    "view": Handler(view.view),
    "screenshot": Handler(screenshot.screenshot),
    "close": Handler(close.close),
    "status": Handler(status.status),
    # These are private to camoufoxctl.
    "capture": Handler(search.capture),
    "doctor": Handler(doctor.doctor),
    "login": Handler(login.login),
    "login.end": Handler(login.end_login),
    "session.list": Handler(sessions.list_all),
    "session.keep": Handler(sessions.keep),
    "session.import": Handler(sessions.import_file),
    "session.export": Handler(sessions.export),
    "session.forget": Handler(sessions.forget),
    "secret.set": Handler(secrets.store),
    "secret.list": Handler(secrets.list_all),
    "secret.forget": Handler(secrets.forget),
    "reset": Handler(reset.reset),
    "cache.clear": Handler(reset.clear_cache),
    "config.show": Handler(config.show),
    "config.set": Handler(config.change),
    "config.save": Handler(config.save),
}
