"""Chromium on this machine, driven over its DevTools pipe."""
