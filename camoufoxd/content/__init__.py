"""Converts pages and files to text, and gives views of that text. It does no I/O.

`jobs.produce` is the entry point. A converter writes a `Draft`, and `sanitize` is the only way from
a draft to a `Document`.
"""
