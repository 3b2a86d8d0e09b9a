"""The `wita` command."""

from collections.abc import Sequence

from dsg.cli.shell import run_program

COMMANDS = {
    "sentences": "Write the first sentence of each Wikipedia article.",
    "index": "Make a knowledge base from Wikidata dumps.",
    "build": "Align Wikipedia with a knowledge base to make a corpus.",
    "stats": "Print the statistics of corpora side by side.",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code."""
    return run_program("wita", "Harvest (triples, text) pairs from Wikipedia and Wikidata.", __name__, COMMANDS, argv)
