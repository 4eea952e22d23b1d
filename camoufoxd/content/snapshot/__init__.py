"""Builds a page's accessibility tree, with refs, and extracts fields from it by ref."""
