"""The `config.*` methods."""

from typing import Any

from camoufox_client import control
from camoufox_client.declaring import Params
from camoufoxd.methods.services import Services
from camoufoxd.notes import daemon as notes


class Changes(Params):
    changes: dict[str, Any]


async def show(_: Params, *, services: Services) -> control.Settings:
    return control.Settings(path=str(services.settings.path), settings=services.settings.describe())


async def change(params: Changes, *, services: Services) -> control.Settings:
    services.settings.change(params.changes)
    await services.configure()
    shown = await show(params, services=services)
    shown.settings = [each for each in shown.settings if each.key in params.changes]
    shown.notes.append(notes.config_changed())
    return shown


async def save(_: Params, *, services: Services) -> control.Settings:
    note = notes.config_saved(services.settings.save())
    return control.Settings(path=str(services.settings.path), notes=[str(note)])
