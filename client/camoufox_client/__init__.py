"""The client of camoufoxd."""

from camoufox_client.wire import CamoufoxError

__all__ = ["CamoufoxError"]
