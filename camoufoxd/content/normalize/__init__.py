"""Rewrites ARIA grids, tabs, icons and editors as plain HTML, so that rendering stays simple."""
