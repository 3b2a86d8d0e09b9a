"""`dsg demo`: the real pipeline, from dumps to a report, on an invented wiki."""

import logging
import subprocess
import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from dsg.analysis.report import write_report
from dsg.auditing.opening import open_verifier
from dsg.data import Example, read_examples, read_outputs
from dsg.errors import DSGError
from dsg.files import StrPath, check_output_folder
from dsg.generating.generation import generate
from dsg.metrics import markdown_table
from dsg.metrics.faithfulness import Faithfulness
from dsg.metrics.surface import Length
from dsg.training.run import train

logger = logging.getLogger(__name__)

_PRESETS = {"plain": "s2st", "DSG": "hvmha"}
_SHOWN, _COLUMN = 5, 56


def demo(output: StrPath, updates: int = 400) -> Path:
    """Harvest pairs, train a plain model and DSG, print their texts side by side, and return the report's path."""
    folder = Path(output).resolve()
    own = ["wiki", "kb", "corpus", "report.html"]
    own += [name.lower() + suffix for name in _PRESETS for suffix in ("", ".txt", ".training")]
    check_output_folder(folder, own, overwrite=True)
    corpus = _harvest(folder)
    pairs, test = corpus / "train.jsonl", read_examples(corpus / "test.jsonl")

    outputs = {}
    for name, preset in _PRESETS.items():
        logger.info("\nTraining the %s model.", name)
        path = folder / name.lower()
        model = train(pairs, path, valid=corpus / "valid.jsonl", preset=preset, updates=updates, overwrite=True)
        generate(model, test, path.with_suffix(".txt"))
        outputs[name] = read_outputs(path.with_suffix(".txt"))

    report = folder / "report.html"
    scores = write_report(
        report, test, outputs, title="DSG on an invented wiki", model=model, train=pairs, **_judging()
    ).comparison
    _print_side_by_side(test, outputs)
    shown = [column for column in scores.columns if column.key == "bleu"] + [*Faithfulness.columns, *Length.columns]
    print(markdown_table(replace(scores, columns=shown)))
    print("\nAll of this data is invented.")
    print("Its references, like Wikipedia's, say more than the triples, and BLEU rewards that.")
    print(f"Report: {report}")
    return report


def _judging() -> dict[str, Any]:
    """The report's default, or without the verifier the flags that suit this wiki: it never paraphrases."""
    try:
        open_verifier()
    except DSGError as error:
        logger.warning("warning: the demo judges word by word, as --no-verify --strict --learn would. %s", error)
        return {"verify": False, "strict": True, "learn": True}
    return {}


def _harvest(folder: Path) -> Path:
    """Write the dumps and build the corpus. The builder depends on `dsg`, so it is reached as a program."""
    wiki, kb, corpus = (folder / name for name in ("wiki", "kb", "corpus"))
    logger.info("Writing an invented wiki in the real dump formats, and harvesting pairs from it.")
    steps: list[list[StrPath]] = [
        ["wita_builder.spacy_model"],
        ["wita_builder.invented", wiki],
        ["wita_builder.cli", "index", wiki / "wikidata.json.gz", "--kb", kb],
        ["wita_builder.cli", "build", wiki / "wikipedia.xml.bz2", "--kb", kb, "-o", corpus, "--min-recall", "0"],
    ]
    for module, *arguments in steps:
        if subprocess.run([sys.executable, "-m", module, *arguments], stdout=2, check=False).returncode:
            raise DSGError(f"The demo stopped at {module}, for the reason above.")
    return corpus


def _print_side_by_side(examples: Sequence[Example], outputs: Mapping[str, Sequence[str]]) -> None:
    def print_row(*cells: str) -> None:
        for parts in zip_longest(*(textwrap.wrap(cell, _COLUMN) for cell in cells), fillvalue=""):
            print("  " + " | ".join(part.ljust(_COLUMN) for part in parts).rstrip())

    print(f"\nThe first {_SHOWN} test inputs:")
    for index, example in enumerate(examples[:_SHOWN]):
        print("\n" + "\n".join(" / ".join(triple) for triple in example.labelled_triples()))
        print_row(*(f"{name}: {texts[index]}" for name, texts in outputs.items()))
    print()
