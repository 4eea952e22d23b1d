"""Checks a step's arguments against the table of actions, before anything is done."""

import os

from msgspec.structs import replace

from camoufox_client.methods import StepParams
from camoufox_client.own_files import is_inside, is_own_file
from camoufox_client.paths import downloads_dir
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.keys import parse_chord
from camoufoxd.browser.page.steps import Step, Target, bad_argument, parse_target


def plan(params: StepParams) -> Step:
    if params.action is None:
        raise bad_argument("Give `action`, or a list of `steps`")
    action = ACTIONS[params.action]
    if params.secret:
        if not action.takes_secret or params.text:
            raise bad_argument("`secret` goes with the type action, in place of `text`")
        params = replace(params, text="")
    params = replace(params, target=_stripped(params.target), to=_stripped(params.to))
    if action.normalize:
        params = action.normalize(params)
    for name in action.needs:
        if getattr(params, name) is None:
            raise bad_argument(f"The {params.action} action needs `{name}`")
    files = [os.fspath(file) for file in params.files or ()]
    for number, file in enumerate(files, 1):
        if not (os.path.isabs(file) and os.path.isfile(file) and os.access(file, os.R_OK)):
            raise bad_argument(
                f"File {number} of `files` is not the absolute path of a readable file"
            )
        if is_own_file(file) and not is_inside(file, downloads_dir()):
            raise bad_argument(
                f"File {number} of `files` is one of camoufoxd's own, which hold sign-ins and keys"
            )
    target = parse_target(params.target)
    if target is None and action.purpose == "field":
        target = Target("focus")
    assert params.action
    return Step(
        action=params.action,
        target=target,
        text=params.text,
        chord=parse_chord(params.key or "") if "key" in action.needs else None,
        to=parse_target(params.to) if "to" in action.needs else None,
        values=list(params.values or ()),
        files=files,
        accepts_dialog=params.dialog == "accept",
        secret=params.secret or None,
    )


def _stripped(target: str | None) -> str | None:
    return (target or "").strip() or None
