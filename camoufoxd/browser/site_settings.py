"""Refuses an address whose settings in the config's `sites` a gateway could not honour."""

from camoufox_client.wire import CamoufoxError
from camoufoxd.config.schema import Config
from camoufoxd.web.credentials import settings_for


def require_sendable(config: Config, url: str) -> None:
    site = settings_for(config.sites, url)
    if config.gateway_url and site and (site.headers or site.insecure_tls):
        raise CamoufoxError(
            "unsupported",
            "The config's `sites` gives this host headers or insecureTls, and a gateway can "
            "neither send headers nor accept a certificate. Nothing was loaded. The user can "
            "remove that entry, or gatewayUrl.",
        )
