"""Moving files so that every link to them follows."""
