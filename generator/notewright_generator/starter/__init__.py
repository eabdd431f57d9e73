"""Starting a project: its first files, and the notewright that it depends on."""
