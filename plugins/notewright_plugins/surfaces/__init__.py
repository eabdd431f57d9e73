"""The write, read and list operations of every surface."""
