"""Gives each name and figure of a text to the facts that back it, or records that none does."""
