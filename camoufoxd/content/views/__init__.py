"""Slices, outlines and changes of a finished text. The daemon imports these, so no lxml."""
