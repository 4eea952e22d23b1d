"""`camoufoxctl watch`: a local web page on which a person sees open pages, and steps in."""
