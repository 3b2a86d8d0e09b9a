"""Finds the triples that a sentence states."""
