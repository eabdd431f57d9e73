"""The `research` pack's handlers."""
