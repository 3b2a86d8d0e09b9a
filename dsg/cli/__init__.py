"""The `dsg` command."""

from collections.abc import Sequence

from dsg.cli.shell import run_program

COMMANDS = {
    "convert": "Write any data that DSG reads as JSON-lines records.",
    "audit": "Show what texts invent, omit and repeat.",
    "learn": "Tune the verifier on your pairs, marks and reviews.",
    "train": "Train a generator on (data, text) pairs.",
    "generate": "Write one text for each input.",
    "evaluate": "Score outputs against references and data.",
    "report": "Compare systems on one offline HTML page.",
    "serve": "Check and write texts over HTTP.",
    "prepare": "Make the data folder that fairseq-train reads.",
    "user-dir": "Print the folder to give to fairseq's --user-dir.",
    "export": "Turn a fairseq checkpoint into a model folder.",
    "download": "Fetch the public WITA or WebNLG data.",
    "demo": "Run the whole pipeline on a small invented wiki.",
    "doctor": "Check fairseq, the spaCy model, the GPU and a store.",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code."""
    return run_program("dsg", "Data-to-text generation from noisy pairs.", __name__, COMMANDS, argv)
