"""What an action's handler is given."""

from msgspec import Struct, field

from camoufoxd.browser.interface import Tab
from camoufoxd.browser.page.aiming import Aimer
from camoufoxd.browser.page.clipboard import Clipboard
from camoufoxd.browser.page.script import Aim
from camoufoxd.browser.page.steps import Step
from camoufoxd.call import SettleLimits


class StepContext(Struct):
    step: Step
    tab: Tab
    aimer: Aimer
    clipboard: Clipboard
    limits: SettleLimits
    # How many seconds the step may wait for what it is looking for.
    wait: float
    # Where its target was found. Empty if it has none.
    aim: Aim = field(default_factory=Aim)
