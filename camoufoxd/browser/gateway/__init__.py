"""A camofox-browser gateway, driven over HTTP."""
