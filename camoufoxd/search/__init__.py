"""The engine chain, and one parser for each engine."""
