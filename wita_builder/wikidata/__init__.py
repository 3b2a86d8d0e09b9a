"""From a Wikidata dump to the rows of a knowledge base."""
