"""The wording of the notes on pages, files and searches.

A note holds counts, limits and names that we chose, never what a page says.
"""
