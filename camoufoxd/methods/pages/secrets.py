"""Typing a secret, and keeping it from scripts and pictures."""

import re
from collections.abc import AsyncIterator, Set
from contextlib import asynccontextmanager, suppress

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.guarded_tab import GuardedTab
from camoufoxd.browser.interface import NavigatedAway
from camoufoxd.browser.page import script
from camoufoxd.browser.page.acting import ACTIONS
from camoufoxd.browser.page.capturing import capture
from camoufoxd.browser.page.settling import read_state
from camoufoxd.browser.page.step_context import StepContext
from camoufoxd.browser.page.steps import Step, StepResult, action_failed
from camoufoxd.browser.page.text_entry import Typist
from camoufoxd.call import Call
from camoufoxd.notes.watching import typing_blanked
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.state.secrets import Secret
from camoufoxd.web.masking import mask, rejoin_split

_RESTORE_SECONDS = 2
# A browser draws these as text, and style sheets often draw the last kind.
_DRAWN_ATTRIBUTES = re.compile(r' (value|placeholder|alt|label|title|data-[\w-]+)="([^"]*)"')


def keep_secrets_from_scripts(page: OpenPage, step: Step, document: float) -> None:
    """A script could read a secret that was typed before it, or wait for one that comes later."""
    # A popup and its opener can reach into each other, so no navigation separates them.
    if not page.has_popups:
        page.documents_with_secret &= {document}
        page.documents_with_script &= {document}
    remedy = "Open the page anew" if page.has_popups else "`reload` it or go elsewhere"
    if step.secret and page.documents_with_script:
        raise _refusal(f"`evaluate` has run on this page, so it gets no secret. {remedy} first")
    if ACTIONS[step.action].runs_script:
        if page.documents_with_secret:
            raise action_failed(
                f"This page holds a typed secret, so `evaluate` is refused. {remedy} first."
            )
        page.documents_with_script.add(document)


async def require_fit_for_secret(context: StepContext, secret: Secret) -> str:
    """Returns the origin of the field's frame."""
    if context.aim.kind != "input":
        raise _refusal("A secret goes only into a one-line text or password field")
    origin = await script.run(context.aimer.frame, "secret.fieldOrigin", str)
    if not secret.is_for(origin):
        raise _refusal(
            f"The secret is only for {secret.site}, and the field is in a page or frame of "
            "another site"
        )
    return origin


async def type_secret(
    page: OpenPage, call: Call, context: StepContext, secret: Secret, origin: str
) -> StepResult:
    # Looked up again, since the page may have navigated while the field was awaited.
    page.documents_with_secret.add((await read_state(context.tab, call.settle_limits)).document)
    text = secret.text_to_type()
    page.hidden.add(text)
    page.typed_words.add(text.casefold())
    return await Typist(context).replace_with_secret(text, origin)


@asynccontextmanager
async def blanking_typed_text(page: OpenPage) -> AsyncIterator[list[str]]:
    """For a picture of a site that repeats what a person typed, as most do a user name.

    What this misses, `require_nothing_secret` still finds.
    """
    tab, typed = page.guarded_tab.tab, tuple(sorted(page.typed_by_person))
    indexes = []
    try:
        with suppress(NavigatedAway):
            texts = await script.run(tab, "blanking.list", list[str]) if typed else []
            indexes = [index for index, text in enumerate(texts) if mask(text, typed)[1]]
            if indexes:
                await script.run(tab, "blanking.blank", object, indexes=indexes)
        yield [typing_blanked()] if indexes else []
    finally:
        if indexes:
            with (
                trio.move_on_after(_RESTORE_SECONDS, shield=True),
                suppress(NavigatedAway, CamoufoxError),
            ):
                await script.run(tab, "blanking.restore", object)


async def require_nothing_secret(guarded_tab: GuardedTab, call: Call, typed: Set[str]) -> None:
    """A picture cannot be masked. `typed` are the values that a person typed."""
    secrets = call.masks.on((await guarded_tab.location(call)).url or "")
    if not secrets:
        return
    state = await read_state(guarded_tab.tab, call.settle_limits)
    if state.is_html or re.search("text/plain|json", state.content_type):
        html = (await capture(guarded_tab.tab, state.document, plain=False, first_ref=0)).html or ""
        # The title is in no picture.
        html = html[max(html.find("<body"), 0) :]
        joined = re.sub(r"<[^<>]*>", "", html)
        spaced = re.sub(r"<[^<>]*>", " ", rejoin_split(html, secrets))
        attributes = _DRAWN_ATTRIBUTES.findall(html)
        drawn = " ".join(value for _, value in attributes)
        fields = " ".join(value for name, value in attributes if name == "value")
        # A person's user name is no stored secret, and sites put it into unseen attributes.
        stored = tuple(each for each in secrets if each not in typed)
        if mask(f"{joined} {spaced} {fields}", secrets)[1] or mask(drawn, stored)[1]:
            raise CamoufoxError(
                "unsupported",
                "The page shows a secret, which a picture cannot mask. Use `view` or `read`.",
            )


def _refusal(problem: str) -> CamoufoxError:
    return action_failed(f"{problem}. Nothing was typed.")
