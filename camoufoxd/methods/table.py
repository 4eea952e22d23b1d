"""Every method of the protocol, with its handler."""

from collections.abc import Awaitable, Callable
from inspect import getfullargspec
from typing import get_type_hints

from camoufox_client.declaring import Params
from camoufox_client.wire import Result
from camoufoxd.call import Call
from camoufoxd.methods import download, gather, search
from camoufoxd.methods.admin import activity, cache, config, doctor, reset, status
from camoufoxd.methods.pages import act, close, opening, screenshot, view
from camoufoxd.methods.reading import read
from camoufoxd.methods.services import Services
from camoufoxd.methods.signing_in import login, secrets, sessions
from camoufoxd.methods.watching import watch


class Handler:
    """A function such as `read(call: Call, asked: ReadParams, *, source: PageSource) -> Page`.

    Its annotations give its params and result. Each keyword-only parameter gets the attribute of
    `Services` with that name. `services` gets them all, for the handlers that report on every part.
    A handler that stays off the web takes no `call`, and so works while the config is invalid.
    """

    def __init__(self, function: Callable[..., Awaitable[Result]]) -> None:
        hints = get_type_hints(function)
        arguments = getfullargspec(function)
        self._function = function
        self._parts = arguments.kwonlyargs
        self.result: type[Result] = hints["return"]
        self.params: type[Params] = hints[arguments.args[-1]]
        self.uses_web = "call" in arguments.args

    async def run(self, services: Services, *arguments: Call | Params) -> Result:
        parts = {
            name: services if name == "services" else getattr(services, name)
            for name in self._parts
        }
        return await self._function(*arguments, **parts)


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
    "activity": Handler(activity.activity),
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
    "watch.serve": Handler(watch.serve),
    "watch.overview": Handler(watch.overview),
    "watch.picture": Handler(watch.picture),
    "watch.hold": Handler(watch.hold),
    "watch.input": Handler(watch.send_input),
    "watch.answer": Handler(watch.answer),
    "reset": Handler(reset.reset),
    "cache.list": Handler(cache.list_sites),
    "cache.clear": Handler(cache.clear),
    "config.show": Handler(config.show),
    "config.set": Handler(config.change),
    "config.save": Handler(config.save),
}
# These only look at the daemon, again and again, and would crowd the activity log.
UNRECORDED = {
    "status",
    "activity",
    "watch.serve",
    "watch.overview",
    "watch.picture",
    "watch.input",
    "watch.answer",
}
