"""Tells a page's main content from its boilerplate. It works on blocks, not on the DOM."""
