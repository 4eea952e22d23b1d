"""Recognises files that are not HTML, and converts each type to a draft."""
