"""One module an engine, each defining `ENGINE`. The registry finds them by their names."""
