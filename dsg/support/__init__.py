"""How far the data backs each word of a text."""
