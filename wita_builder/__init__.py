"""Harvests (triples, sentence) pairs from Wikipedia and Wikidata dumps."""
