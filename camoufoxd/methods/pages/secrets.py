"""Typing a secret, and keeping it from scripts and pictures."""

import re

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.page import script
from camoufoxd.browser.page.acting import Done
from camoufoxd.browser.page.aiming import Aimer
from camoufoxd.browser.page.capturing import capture
from camoufoxd.browser.page.planning import Step
from camoufoxd.browser.page.settling import look_at
from camoufoxd.call import Call
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.state.secrets import Secret
from camoufoxd.web.masking import mask

# A browser draws these as text, and style sheets often draw the last kind.
_DRAWN_ATTRIBUTES = re.compile(r' (?:value|placeholder|alt|label|title|data-[\w-]+)="([^"]*)"')
_NOT_AN_INPUT = "A secret goes only into a one-line text or password field"


def keep_apart(page: OpenPage, step: Step, document: float) -> None:
    """A script could read a secret that was typed before it, or lie in wait for one."""
    if not page.has_popups:
        page.marks = {mark for mark in page.marks if mark[1] == document}
    held = {kind for kind, _ in page.marks}
    way_out = "Open the page anew" if page.has_popups else "`reload` it or go elsewhere"
    if step.action == "evaluate" and "secret" in held:
        advice = f"This page holds a typed secret, so `evaluate` is refused. {way_out} first."
        raise CamoufoxError("action_failed", advice)
    if step.secret and "script" in held:
        raise _refusal(f"`evaluate` has run on this page, so it gets no secret. {way_out} first")
    if step.action == "evaluate":
        page.marks.add(("script", document))


async def type_secret(
    page: OpenPage, call: Call, aimer: Aimer, step: Step, secret: Secret, wait: float
) -> Done:
    aim = await aimer.aim("type", step.target, wait, text="", values=[])
    if aim.takes != "keys":
        raise _refusal(_NOT_AN_INPUT)
    origin = await script.run(aimer.frame, "secret", str)
    if not secret.is_for(origin):
        raise _refusal(
            f"The secret is only for {secret.site}, and the field is in a page or frame of "
            "another site"
        )
    # The page may have changed while the field was awaited.
    document = (await look_at(page.visit.tab, call.rules)).document
    page.marks.add(("secret", document))
    outcome = await script.run(aimer.frame, "secret", str, origin=origin, value=secret.value)
    if outcome != "typed":
        raise _refusal("The page moved on just then" if outcome == "moved" else _NOT_AN_INPUT)
    return Done(element=aimer.control(aim.named) if aim.named else None)


async def require_nothing_secret(visit: GuardedTab, call: Call) -> None:
    """A picture cannot be masked."""
    secrets = call.secrets_on((await visit.place(call)).url or "")
    if not secrets:
        return
    look = await look_at(visit.tab, call.rules)
    if look.is_html or re.search("text/plain|json", look.content_type):
        html = (await capture(visit.tab, look.document, plain=False, first_ref=0)).html or ""
        joined = re.sub(r"<[^<>]*>", "", html)
        spaced = re.sub(r"<[^<>]*>", " ", html)
        drawn = " ".join(_DRAWN_ATTRIBUTES.findall(html))
        _, count = mask(f"{joined} {spaced} {drawn}", secrets)
        if count:
            raise CamoufoxError(
                "unsupported",
                "The page shows a secret, which a picture cannot mask. Use `view` or `read`.",
            )


def _refusal(problem: str) -> CamoufoxError:
    return CamoufoxError("action_failed", f"{problem}. Nothing was typed.")
