"""The `secret.*` methods. None gives a value back."""

from contextlib import suppress

from camoufox_client import control
from camoufox_client.declaring import Params
from camoufox_client.wire import CamoufoxError, Result
from camoufoxd.methods.services import Services
from camoufoxd.notes import sessions as notes
from camoufoxd.notes.store import purge_failed, purged
from camoufoxd.state.secrets import Secret, Secrets
from camoufoxd.web.addresses import bracketed
from camoufoxd.web.credentials import scope_of
from camoufoxd.web.totp import parse_seed


class SecretName(Params):
    name: str


class NewSecret(SecretName):
    site: str
    value: str
    totp: bool = False


async def store(params: NewSecret, *, services: Services) -> Result:
    site = ""
    if scope := scope_of(params.site):
        scheme = "https://" if scope.needs_tls else ""
        port = f":{scope.port}" if scope.port else ""
        site = f"{scheme}{bracketed(scope.host)}{port}"
    if not params.totp and params.value.strip().lower().startswith("otpauth:"):
        raise CamoufoxError("unsupported", "That is a seed: add --totp. Nothing was stored.")
    try:
        value, totp = parse_seed(params.value) if params.totp else (params.value, None)
        secret = Secret(params.name, site, value, totp)
    except ValueError as error:
        raise CamoufoxError("unsupported", f"{error}. Nothing was stored.") from None
    await services.secrets.put(secret)
    result = Result()
    result.notes.append(notes.secret_stored(secret.name, secret.site, params.totp))
    # What is kept was converted without masking this value.
    services.caches.clear()
    await _apply_config(services)
    count = await services.repository.purge_showing(lambda url: tuple(secret.masked_at(url)))
    if count is None:
        result.notes.append(purge_failed())
    elif count:
        result.notes.append(purged(count))
    return result


async def forget(params: SecretName, *, services: Services) -> Result:
    await services.secrets.remove(params.name)
    services.caches.clear()
    await _apply_config(services)
    await services.repository.purge_masked()
    return Result(notes=[str(notes.secret_forgotten(params.name))])


async def _apply_config(services: Services) -> None:
    """The store is off until a config has been applied. Secrets work without a valid one."""
    with suppress(CamoufoxError):
        await services.configure()


async def list_all(_: Params, *, secrets: Secrets) -> control.Secrets:
    stored = sorted(secrets.by_name.items())
    result = control.Secrets(
        secrets=[control.Secret(name, each.site, bool(each.totp)) for name, each in stored]
    )
    result.notes += secrets.problems()
    return result
