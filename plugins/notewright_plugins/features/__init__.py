"""The built-in features: keys of a surface's spec that tie its notes to others."""
