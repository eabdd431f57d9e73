"""A pack's conformance tests: the cases that its rules imply, and its examples."""
