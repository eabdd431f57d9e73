"""What the runtime asks of the operating system: a lock, syncs, private files and real names."""
