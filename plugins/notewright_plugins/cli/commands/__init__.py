"""The commands that are no pack's operations."""
