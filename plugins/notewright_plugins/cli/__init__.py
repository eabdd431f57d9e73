"""The command line. Its commands, flags and help come from the catalogs."""
