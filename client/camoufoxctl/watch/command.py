"""The `watch` command, and `login` through the watch page."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

import trio

from camoufox_client.control import IF_REFUSED
from camoufox_client.watching import PERSON_LEFT
from camoufox_client.wire import Error, Page, Result
from camoufoxctl.terminal import call, only_notes, report
from camoufoxctl.watch.app import call_daemon
from camoufoxctl.watch.serving import Show, serve

_SIGN_IN = "Take the page over and sign in. Then hand it back, and the session is kept."


def watch(arguments: Namespace) -> int:
    async def wait(show: Show) -> Result:
        show("")
        print("Whoever has this address can use your sign-ins. Ctrl-C ends it.", file=sys.stderr)
        await trio.sleep_forever()

    result = serve(wait, port=arguments.port, only_print=arguments.print)
    return report(result, Namespace(json=False)) if result.error else 0


def login_on_watch_page(arguments: Namespace) -> int:
    named = {"session": arguments.session}
    opened = Page()

    async def wait_for_sign_in(show: Show) -> Result:
        nonlocal opened
        opened = await call_daemon("open", Page, {**named, "url": arguments.url})
        if not opened.page_id or opened.error:
            return Result(error=opened.error)
        with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
            show(opened.page_id)
        print(f"Open that address, and sign in there.\n{IF_REFUSED}", file=sys.stderr)
        asking = {"pageId": opened.page_id, "action": "ask_person", "text": _SIGN_IN}
        while True:
            answer = await call_daemon("act", Page, asking)
            if answer.error and answer.error.code == "pending":
                continue
            if answer.error and answer.error.code == "action_failed":
                return Result(error=Error("aborted", "The sign-in was declined."))
            # A page that closed by accident, as on a reload, has not ended the sign-in.
            if answer.error or PERSON_LEFT not in answer.notes:
                return Result(error=answer.error)

    result = serve(wait_for_sign_in, port=arguments.port, only_print=False)
    if opened.page_id and not opened.error:
        # After Ctrl-C too, since the person may have signed in by then.
        if not result.error:
            result = call("session.keep", Result, named, start=False)
        call("close", Result, {"pageId": opened.page_id}, start=False)
    return report(result, arguments, only_notes)
