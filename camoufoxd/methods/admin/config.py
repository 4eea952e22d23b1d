"""The `config.*` methods."""

from typing import Any

from camoufox_client import control
from camoufox_client.declaring import Params
from camoufoxd.config.settings import Configure, Settings


class Changes(Params):
    changes: dict[str, Any]


async def show(_: Params, *, settings: Settings) -> control.Settings:
    return control.Settings(path=str(settings.path), settings=settings.describe())


async def change(params: Changes, *, settings: Settings, configure: Configure) -> control.Settings:
    settings.change(params.changes)
    await configure()
    changed = [each for each in settings.describe() if each.key in params.changes]
    note = "Changed until the daemon stops; `camoufoxctl config save` keeps it."
    return control.Settings(path=str(settings.path), settings=changed, notes=[note])


async def save(_: Params, *, settings: Settings) -> control.Settings:
    count = settings.save()
    note = f"Keys saved: {count}." if count else "`config set` has changed nothing to save."
    return control.Settings(path=str(settings.path), notes=[note])
