"""Which destinations are allowed, and the proxy that enforces it."""
