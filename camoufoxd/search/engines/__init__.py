"""One module an engine, each defining `ENGINE`. The registry finds them by their names.

No live engine has been tested: the parameters follow SearXNG's engines, ddgs and saved pages.
"""
