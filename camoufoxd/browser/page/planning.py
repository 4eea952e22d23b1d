"""Checks a step's arguments against the table of actions, before anything is done."""

import os

from msgspec.structs import replace

from camoufox_client.own_files import is_inside, is_own_file
from camoufox_client.page_params import StepParams
from camoufox_client.paths import downloads_dir
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.keys import parse_chord, parse_modifiers
from camoufoxd.browser.page.steps import Step, Target, bad_argument, parse_target


def plan(params: StepParams) -> Step:
    if params.action is None:
        raise bad_argument("Give `action`, or a list of `steps`")
    name = params.action
    action = ACTIONS[name]
    if params.secret:
        if not action.uses("secret") or params.text:
            raise bad_argument("`secret` goes with the type action, in place of `text`")
        params = replace(params, text="")
    params = replace(params, target=_stripped(params.target), to=_stripped(params.to))
    if action.normalize:
        params = action.normalize(params)
    for argument in action.needs:
        if getattr(params, argument) is None:
            raise bad_argument(f"The {name} action needs `{argument}`")
    # Or `type` with `find` would overwrite the whole field.
    if params.find and not action.uses("find"):
        raise bad_argument("`find` goes with the replace action")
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
    return Step(
        action=name,
        target=target,
        text=params.text,
        chord=parse_chord(params.key or "") if "key" in action.needs else None,
        modifiers=parse_modifiers(params.key) if params.key and "key" in action.takes else (),
        find=params.find or "",
        to=parse_target(params.to) if action.uses("to") else None,
        values=list(params.values or ()),
        files=files,
        accepts_dialog=params.dialog == "accept",
        secret=params.secret or None,
        is_fresh=params.fresh,
        repeat=params.repeat or 1,
    )


def _stripped(target: str | None) -> str | None:
    return (target or "").strip() or None
