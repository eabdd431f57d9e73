"""Editing a note's body by its sections, changing nothing but a section's own text."""
