"""`dsg doctor`: tries each thing that DSG depends on, in a process of its own, since a broken one may crash."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

from dsg.errors import FULL_INSTALL
from dsg.installs import is_slim

_FAIRSEQ = """
import fairseq, fairseq_plugins
from fairseq.data import data_utils_fast
print("version", fairseq.__version__, "imports, with DSG's plugins")
"""
_SPACY = """
import spacy
print("en_core_web_sm", spacy.load("en_core_web_sm").meta["version"], "loads")
"""
_VERIFIER = """
import os, tokenizers
from dsg.auditing.verifier.adapter import Adapter
from dsg.files.hub import fetched_folder, import_onnxruntime
import_onnxruntime()
encoder = Adapter.load().encoder
folder = encoder.folder() if os.environ.get("DSG_ENCODER") else fetched_folder(encoder.name, encoder.revision)
if not folder:
    raise SystemExit(f"its encoder, {encoder.name} ({encoder.megabytes} MB), has not been downloaded")
print("its encoder is in", folder)
"""
_GPU = """
import torch
if not torch.cuda.is_available():
    raise SystemExit(f"torch {torch.__version__} sees none")
(torch.ones(2, device="cuda") * 2).sum().item()
print(torch.cuda.get_device_name(), "computes")
"""
_STORE = """
import sys
from wita_builder.store import open_store
open_store(sys.argv[1]).info()
print("it holds a finished knowledge base")
"""
_NO_STORE = """
import sqlite3
print("the embedded one has SQLite", sqlite3.sqlite_version, "(give --kb to try one of yours)")
"""


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str
    remedy: str
    needed: bool = True


def examine(kb: str | None = None) -> Iterator[Finding]:
    """Check fairseq, the spaCy model, the verifier, the GPU and a store. Nothing is downloaded."""
    if slim := is_slim():
        for name, job in {"fairseq": "Training", "spaCy": "`wita build`"}.items():
            yield Finding(name, False, "this is the slim install", f"{job} needs it. {FULL_INSTALL}", needed=False)
    else:
        remedy = "Training needs it. With a C++ compiler at hand, run `pip install --force-reinstall --no-deps"
        remedy += " --no-cache-dir fairseq==0.10.0`, then install DSG again."
        yield Finding("fairseq", *_attempt(_FAIRSEQ), remedy)
        remedy = "`wita build` needs it. Run `python -m wita_builder.spacy_model`."
        yield Finding("spaCy model", *_attempt(_SPACY), remedy)
    remedy = "The first audit downloads the encoder. Offline, set DSG_ENCODER to a copy of it, or give --no-verify."
    yield Finding("verifier", *_attempt(_VERIFIER), remedy, needed=False)
    if slim:
        if kb is not None:
            yield Finding("store", False, "this is the slim install", f"A store needs `wita`. {FULL_INSTALL}")
        return
    remedy = "Everything runs without one. To use an NVIDIA card, install its driver and a CUDA build of torch."
    yield Finding("GPU", *_attempt(_GPU), remedy, needed=False)
    if kb is None:
        yield Finding("store", *_attempt(_NO_STORE), "Use a Python that was built with sqlite3.")
    else:
        yield Finding("store", *_attempt(_STORE, kb), "Check the path or the server, or fill it with `wita index`.")


def _attempt(code: str, *arguments: str) -> tuple[bool, str]:
    """Whether the code ran, and the last line that it or its error printed."""
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, errors="replace", check=False)
    lines = (done.stderr if done.returncode else done.stdout).strip().splitlines()
    last = lines[-1] if lines else f"it ended with status {done.returncode}"
    return not done.returncode, last.removeprefix("dsg.errors.DSGError: ")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kb", metavar="KB", help="a knowledge base to try: a path or a server's URL")


def run(args: argparse.Namespace) -> int:
    broken = False
    for finding in examine(args.kb):
        state = "ok" if finding.ok else "FAILED" if finding.needed else "absent"
        print(f"{state:8}{finding.name}: {finding.detail}", flush=True)
        if not finding.ok:
            print(f"{'':8}{finding.remedy}")
        broken |= finding.needed and not finding.ok
    return int(broken)
