"""Web search: `chain` asks the engines in turn, and `engines/` has a parser for each.

All network access goes through the `Web` interface, which tests replace.
"""
