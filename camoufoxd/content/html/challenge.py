"""Tells a bot check or waiting room from a page that only mentions or embeds one."""

import re

from lxml import etree

from camoufoxd.content.html.dom import Element

MAX_CHALLENGE_CHARS = 1500
# Without a typical title, a captcha widget counts only on a page with little other text.
_MAX_TEXT_BESIDE_WIDGET = 600

# A whole title, or a whole part of one: "Just a moment: my year off" is an article.
_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|attention required|checking your browser.{0,60}"
    r"|(?:please )?verify(?:ing)? (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|are you (?:a )?(?:human|robot)|(?:human|bot|browser) verification|(?:ro)?bot check"
    r"|pardon our interruption|ddos-guard|making sure you're not a bot|(?:\w+ )?security checkpoint"
    r"|access to this page has been denied|you are now in line|un instant|einen moment bitte"
    r"|un momento|um momento|один момент|请稍候|しばらくお待ちください)[\s.…!?]*",
    re.IGNORECASE,
)
_TITLE_PARTS = re.compile(r" [|–—·-] ")
_PROMPT = re.compile(
    r"verif(?:y|ying) (?:that )?you(?: are|'re) (?:a )?(?:human|not a)|checking your browser"
    r"|(?:confirm|prove|sure) (?:that )?you(?: are|'re) (?:a )?(?:human|not a)|unusual traffic"
    r"|complete the (?:security check|captcha|challenge)|press (?:&|and) hold"
    r"|enable javascript and cookies|enable js and disable|security of your connection",
    re.IGNORECASE,
)
# Ids, classes and URLs that only challenge pages have.
_CHALLENGE_MARKUP = re.compile(
    r"^(?:cf-)?challenge-(?:form|running|stage|error-text)$|cf-browser-verification|^px-captcha$"
    r"|captcha-delivery\.com|/orchestrate/chl_page|^anubis_challenge$|^sec-if-cpt-container$"
    r"|_Incapsula_Resource\?(?:SWUDNSAI|CWUDNSAI)"
)
# Login and comment forms have these too.
_WIDGET = re.compile(r"captcha|turnstile|challenge", re.IGNORECASE)

_names = etree.XPath("//@id | //@class | //@src | //@action", smart_strings=False)
_has_login_fields = etree.XPath("boolean(//input[@type='password' or @type='email'])")


def is_challenge(root: Element, title: str, text: str) -> bool:
    """`text` is all the words that the page shows."""
    if len(text) > MAX_CHALLENGE_CHARS:
        return False
    title = title.replace("’", "'")
    text = text.replace("’", "'")
    names: list[str] = _names(root)
    has_widget = any(map(_WIDGET.search, names))
    has_prompt = bool(_PROMPT.search(text))
    is_nearly_empty = len(text) <= _MAX_TEXT_BESIDE_WIDGET and root.find(".//article") is None
    has_markup = any(map(_CHALLENGE_MARKUP.search, names))
    if any(map(_TITLE.fullmatch, _TITLE_PARTS.split(title))):
        return is_nearly_empty or has_markup or (has_widget and has_prompt)
    if has_markup and has_prompt:
        return True
    return (
        is_nearly_empty
        and (has_markup or (has_widget and has_prompt))
        and not _has_login_fields(root)
    )
