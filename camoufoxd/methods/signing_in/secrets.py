"""The `secret.*` methods. None gives a value back."""

from contextlib import suppress

from camoufox_client import control
from camoufox_client.declaring import Params
from camoufox_client.prose import counted
from camoufox_client.wire import CamoufoxError, Result
from camoufoxd.config.settings import Configure
from camoufoxd.methods.caches import Caches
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


async def store(
    params: NewSecret, *, secrets: Secrets, caches: Caches, configure: Configure
) -> Result:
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
    await secrets.put(secret)
    what = "its current code" if params.totp else "it"
    where = f"on {site} and its subdomains"
    notes = [f"Stored {secret.name}. Agents can type {what} {where}, by that name."]
    await _drop_converted(caches, configure)
    count = await caches.repository.purge_showing(lambda url: tuple(secret.masked_at(url)))
    if count is None:
        notes.append(
            "Stored pages that show the value could not be removed from the disk. Answers still "
            "mask it, and `camoufoxctl cache clear` deletes them."
        )
    elif count:
        notes.append(f"Removed {counted(count, 'stored page')} that showed the value.")
    return Result(notes=notes)


async def forget(
    params: SecretName, *, secrets: Secrets, caches: Caches, configure: Configure
) -> Result:
    await secrets.remove(params.name)
    await _drop_converted(caches, configure)
    await caches.repository.purge_masked()
    return Result(notes=[f"Forgot {params.name}."])


async def _drop_converted(caches: Caches, configure: Configure) -> None:
    """Drops the pages in memory, which were masked for the old secrets, and opens the store."""
    caches.clear()
    # The store is off until a config has been applied. Secrets work without a valid one.
    with suppress(CamoufoxError):
        await configure()


async def list_all(_: Params, *, secrets: Secrets) -> control.Secrets:
    stored = sorted(secrets.by_name.items())
    listed = [control.Secret(name, each.site, bool(each.totp)) for name, each in stored]
    return control.Secrets(secrets=listed, notes=secrets.problems())
