"""The public data that the benchmarks read, and where each set comes from."""

import argparse
import json
import os
import re
import shlex
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from dsg.data import Example, Triple, read_examples
from dsg.errors import DSGError

_SEEN = 971

#: What to do when a file is missing, by the start of its path. The first match counts.
_REMEDIES = {
    "wita": "Run: dsg download wita -o {data}/wita",
    "webnlg/outputs": "Save generated_outputs/webnlg-NAME.txt of https://github.com/UKPLab/plms-graph2text as "
    "{data}/webnlg/outputs/NAME.txt, for seen-t5-small, seen-bart-base, unseen-t5-small and unseen-bart-base. "
    "Save outputs/output_webnlg.txt of https://github.com/UKPLab/kg2text there as seen-cge-lw.txt.",
    "webnlg": "Run: dsg download webnlg -o {data}/webnlg",
    "e2e/e2e-dataset": "Run: git clone https://github.com/tuetschek/e2e-dataset {data}/e2e/e2e-dataset",
    "e2e": "Save cleaned-data/devel-fixed.no-ol.csv of https://github.com/tuetschek/e2e-cleaning in {data}/e2e.",
    "rel2text": "Save data/full/rel2text/train.json and dev.json of https://github.com/kasnerz/rel2text in "
    "{data}/rel2text.",
    "gem24": "Write it from https://github.com/DCU-NLG/GEM24-DCU-NLG-Small, as "
    "`python -m benchmarks.writing.gem24 --help` says.",
    "amr": "Save amr-bank-struct-v1.6-training.txt, -dev.txt and -test.txt, from data/reference_amrs of "
    "https://github.com/flipz357/AMR-World, in {data}/amr.",
    "numeric/dataset": "Copy the folder `dataset` of https://github.com/JasonObeid/Chart2Text into {data}/numeric.",
    "ratings": "From https://github.com/WebNLG/challenge-2020, write {data}/ratings/webnlg2020.jsonl as "
    "benchmarks/README.md says.",
    **dict.fromkeys(
        ("spans/businesses", "spans/phones", "spans/weather"),
        "Write it from the published marks, as benchmarks/README.md says.",
    ),
    "spans": "Run: git clone https://github.com/kasnerz/quintd {data}/spans/quintd && "
    "git -C {data}/spans/quintd checkout fcf62248e5eb6d4b29065520db33cdc069cdb7c3",
    "wiki/enwiki-xml": "Save enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2, from "
    "gensim/test/test_data of https://github.com/piskvorky/gensim, as "
    "{data}/wiki/enwiki-xml/enwiki-2016-first206.xml.bz2.",
    "wiki": "Ours is not published. Put a piece of the dumps at https://dumps.wikimedia.org there: "
    "benchmarks/README.md says which.",
}


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    """The folder of public data, found as the tests find it if it is not given."""
    default = os.environ.get("DSG_DATA") or Path(__file__).resolve().parents[1] / "data"
    parser.add_argument(
        "data", metavar="DATA", nargs="?", type=Path, default=default, help="default: $DSG_DATA, or data/ in the clone"
    )


def find(data: Path, name: str, *other_forms: str) -> Path:
    """The first of these paths that exists under `data`. Without one, the error says how to get `name`."""
    for form in (name, *other_forms):
        if (data / form).exists():
            return data / form
    remedy = next(remedy for start, remedy in _REMEDIES.items() if name.startswith(start))
    raise DSGError(
        f"{data / name} is missing. {remedy.format(data=shlex.quote(str(data)))}\n"
        "If the public data is in another folder, set DSG_DATA to it."
    )


@contextmanager
def unpacked(data: Path, name: str, archive: str, inside: str | None = None) -> Iterator[Path]:
    """The folder `name`, or else its copy in an archive, where it has the same last name unless `inside` differs."""
    if (path := find(data, name, archive)).is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as packed:
                packed.extractall(folder)
        else:
            with tarfile.open(path) as packed:
                packed.extractall(folder, filter="data")
        yield Path(folder, inside or Path(name).name)


def wita_noisy(data: Path) -> Path:
    """The 5,000 automatically aligned pairs of WITA's development split, which our models train on."""
    return find(data, "wita/dev.src", "wita/noisy.src")


def wita_revised(data: Path) -> list[Example]:
    """Every second one of WITA's 400 revised test pairs. An id is the pair's line in test.src."""
    path = find(data, "wita/test.src", "wita/revised.src")
    examples = read_examples(path)[:: 2 if path.stem == "test" else 1]
    return [replace(example, id=str(2 * row + 1)) for row, example in enumerate(examples)]


def for_revised(outputs: list[str], revised: list[Example]) -> list[str]:
    """The outputs for `wita_revised`, even if they were written for the whole of test.src."""
    return outputs[::2] if len(outputs) == 2 * len(revised) else outputs


def webnlg(data: Path) -> dict[str, list[Example]]:
    """The 2017 challenge's `train` and `dev` sets, and the `seen` and `unseen` parts of its test set."""
    with unpacked(data, "webnlg/test", "webnlg/webnlg_challenge_2017.tar.xz", "webnlg_challenge_2017/test") as folder:
        test = read_examples(folder / "testdata_with_lex.xml")
        splits = {name: read_examples(folder.with_name(name)) for name in ("train", "dev")}
    return splits | {"seen": test[:_SEEN], "unseen": test[_SEEN:]}


def rel2text(data: Path, split: str) -> list[Example]:
    """The `train` or `valid` set: one triple and its sentence."""
    path = find(data, f"rel2text/{'dev' if split == 'valid' else split}.json", f"rel2text/{split}.jsonl.xz")
    if path.suffix != ".json":
        return read_examples(path)
    return [
        Example(str(row), (Triple(*re.split(" ?<(?:head|rel|tail)> ?", pair["in"])[1:]),), (pair["out"],))
        for row, pair in enumerate(json.loads(path.read_bytes())["data"])
    ]


def e2e_development(data: Path) -> list[Example]:
    """The cleaned development set."""
    return read_examples(find(data, "e2e/devel-fixed.no-ol.csv", "e2e/devel-fixed.no-ol.csv.xz"))


def e2e_training(data: Path) -> list[Example]:
    with unpacked(data, "e2e/e2e-dataset", "e2e/e2e-dataset.zip") as folder:
        return read_examples(folder / "trainset.csv")


def e2e_test(data: Path) -> list[Example]:
    with unpacked(data, "e2e/e2e-dataset", "e2e/e2e-dataset.zip") as folder:
        return read_examples(folder / "testset_w_refs.csv")
