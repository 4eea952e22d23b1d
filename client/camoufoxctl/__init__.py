"""The command line. Its commands are public; its modules are not."""
