"""The check that every plan passes: protection, schemas and gates."""
