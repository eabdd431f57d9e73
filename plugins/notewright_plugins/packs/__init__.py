"""The built-in packs' handlers: what their specs cannot declare."""
