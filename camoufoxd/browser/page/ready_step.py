"""What an action's handler is given."""

from msgspec import Struct

from camoufoxd.browser.interface import Tab
from camoufoxd.browser.page.aiming import Aimer
from camoufoxd.browser.page.clipboard import Clipboard
from camoufoxd.browser.page.script import Aim
from camoufoxd.browser.page.steps import Step, Target
from camoufoxd.call import SettleLimits


class ReadyStep(Struct, kw_only=True):
    """A step whose elements have been found. Nothing has been sent to the page yet."""

    step: Step
    tab: Tab
    aimer: Aimer
    clipboard: Clipboard
    rules: SettleLimits
    # How many seconds the step may wait for what it is looking for.
    wait: float
    # Empty if the step has no target.
    aim: Aim
    # The element that a drag's `to` names.
    destination: Target
