"""Views of a vault, the plan laid over them, and the one way from a plan to the disk."""
