"""Trains the verifier: on aligned records, and on a user's own pairs, marks and decisions."""
