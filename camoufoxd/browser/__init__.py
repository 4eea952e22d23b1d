"""One small interface to a browser, and its two implementations."""
