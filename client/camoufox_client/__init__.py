"""The client of camoufoxd. The names here and in `camoufox_client.aio` are all that is public."""

from camoufox_client.client import Client, OpenPage
from camoufox_client.wire import CamoufoxError, Page, Screenshot, Search, Status

__all__ = ["CamoufoxError", "Client", "OpenPage", "Page", "Screenshot", "Search", "Status"]
