"""Web search: `chain` races the engines, and `engines/` has a parser for each.

All network access goes through the `Web` interface, which tests replace.
"""
