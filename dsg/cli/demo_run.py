"""`dsg demo`: the real pipeline, from dumps to a report, on an invented wiki. Each step is a command that it prints."""

import argparse
import logging
import shlex
import subprocess
import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import zip_longest
from pathlib import Path
from typing import Any

from dsg.analysis.report.lead import lead
from dsg.auditing.opening import open_verifier
from dsg.data import Example, read_outputs
from dsg.errors import DSGError
from dsg.files import StrPath, check_output_folder
from dsg.metrics import Comparison, markdown_table
from dsg.metrics.faithfulness import Faithfulness
from dsg.metrics.surface import Length

logger = logging.getLogger(__name__)

_PRESETS = {"plain": "s2st", "DSG": "hvmha"}
_SHOWN, _COLUMN = 5, 56


def demo(output: StrPath, updates: int = 400) -> Path:
    """Harvest pairs, train a plain model and DSG, print their texts side by side, and return the report's path."""
    folder = Path(output).resolve() if str(output).startswith("-") else Path(output)
    own = ["wiki", "kb", "corpus", "report.html"]
    own += [name.lower() + suffix for name in _PRESETS for suffix in ("", ".txt", ".training")]
    check_output_folder(folder, own, overwrite=True)
    corpus = _harvest(folder)
    pairs, valid, test = (corpus / f"{split}.jsonl" for split in ("train", "valid", "test"))
    judging = _judging()

    outputs = {name: folder / f"{name.lower()}.txt" for name in _PRESETS}
    for name, preset in _PRESETS.items():
        model = folder / name.lower()
        # Unverified, so that no text is replaced: the report is there to show what each model invents.
        flags = ["--preset", preset, "--updates", updates, "--no-verify", "--overwrite"]
        _dsg("train", pairs, "--valid", valid, *flags, "-o", model)
        _dsg("generate", model, test, "-o", outputs[name])

    page = folder / "report.html"
    systems = [f"{name}={path}" for name, path in outputs.items()]
    flags = ["--model", model, "--train", pairs, "--title", "DSG on an invented wiki", *judging]
    scores = _dsg("report", test, *systems, *flags, "-o", page, call="write").comparison
    _print_side_by_side(scores.examples, {name: read_outputs(path) for name, path in outputs.items()})
    _print_figures(scores)
    print(f"Report: {page.resolve()}")
    return page


def _dsg(command: str, *arguments: object, call: str = "run") -> Any:
    """Print a command and run it. It runs in this process, which has loaded torch and the verifier already."""
    module, parser = import_module(f"dsg.cli.{command}"), argparse.ArgumentParser()
    module.configure(parser)
    return getattr(module, call)(parser.parse_args(_announce(f"dsg {command}", arguments)))


def _announce(program: str, arguments: Sequence[object]) -> list[str]:
    words = list(map(str, arguments))
    print(f"\n$ {program} {shlex.join(words)}".rstrip(), flush=True)
    return words


def _judging() -> list[str]:
    """No flags, or without the verifier those that suit this wiki: it never paraphrases."""
    try:
        open_verifier()
    except DSGError as error:
        logger.warning("warning: the demo judges word by word. %s", error)
        return ["--no-verify", "--strict", "--learn"]
    return []


def _harvest(folder: Path) -> Path:
    """Write the dumps and build the corpus. The builder depends on `dsg`, so it is reached as a program."""
    wiki, kb, corpus = (folder / name for name in ("wiki", "kb", "corpus"))
    logger.info("Writing an invented wiki in the real dump formats, and harvesting pairs from it.")
    steps: list[tuple[str, list[StrPath]]] = [
        ("wita_builder.spacy_model", []),
        ("wita_builder.invented", [wiki]),
        ("wita_builder.cli", ["index", wiki / "wikidata.json.gz", "--kb", kb]),
        ("wita_builder.cli", ["build", wiki / "wikipedia.xml.bz2", "--kb", kb, "-o", corpus, "--min-recall", "0"]),
    ]
    for module, arguments in steps:
        words = _announce("wita" if module == "wita_builder.cli" else f"python -m {module}", arguments)
        if subprocess.run([sys.executable, "-m", module, *words], stdout=2, check=False).returncode:
            raise DSGError(f"The demo stopped at {module}, for the reason above.")
    return corpus


def _print_figures(scores: Comparison) -> None:
    shown = [column for column in scores.columns if column.key == "bleu"] + [*Faithfulness.columns, *Length.columns]
    print(markdown_table(replace(scores, columns=shown)), end="\n\n")
    for point in lead(scores):
        print(textwrap.fill(" ".join(point), 2 * _COLUMN))
    print("\nAll of this data is invented.")
    print("Its references, like Wikipedia's, say more than the triples, and BLEU rewards that.")


def _print_side_by_side(examples: Sequence[Example], outputs: Mapping[str, Sequence[str]]) -> None:
    def print_row(*cells: str) -> None:
        for parts in zip_longest(*(textwrap.wrap(cell, _COLUMN) for cell in cells), fillvalue=""):
            print("  " + " | ".join(part.ljust(_COLUMN) for part in parts).rstrip())

    print(f"\nThe first {_SHOWN} test inputs:")
    for index, example in enumerate(examples[:_SHOWN]):
        print("\n" + "\n".join(" / ".join(triple) for triple in example.labelled_triples()))
        print_row(*(f"{name}: {texts[index]}" for name, texts in outputs.items()))
    print()
