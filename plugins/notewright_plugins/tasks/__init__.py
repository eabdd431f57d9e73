"""Task lines, read and written as Obsidian's Tasks plugin does."""
