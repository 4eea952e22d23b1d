"""Web search: `chain` races the engines, and `engines/` has a parser for each.

All network access goes through `Web`, which tests replace.
"""
