"""The person's side: watching open pages, taking one over, and being asked for help."""
