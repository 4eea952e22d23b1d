"""Keeps what sites store in the browser in step with their session."""
