"""The folder that `dsg learn` writes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dsg.auditing.decisions import Decision
from dsg.auditing.evidence import Evidence
from dsg.auditing.verifier.adapter import GRAPH, WEIGHTS, Adapter
from dsg.auditing.verifier.seam import Opinion, Verifier
from dsg.files import StrPath, atomic_folder
from dsg.files.stored import read_stored, write_stored
from dsg.support.matching.cooccurrence import Wordings

FILE, FORMAT_VERSION = "verifier.json", 2
FILES = (FILE, WEIGHTS, GRAPH)
# In version 1 this stood for the default verifier. Its `limits` and `tagger` were fitted to that model's answers.
_DEFAULT_IN_VERSION_1 = "cross-encoder/nli-deberta-v3-xsmall"


@dataclass
class LearnedFolder:
    """`model` is a hub name or a folder's whole path, or empty for ours. The folder may hold its own adapter."""

    model: str = ""
    wordings: Wordings = field(default_factory=Wordings)
    decisions: list[Decision] = field(default_factory=list)
    format_version: int = FORMAT_VERSION

    @staticmethod
    def is_at(folder: StrPath) -> bool:
        return Path(folder, FILE).is_file()

    @classmethod
    def load(cls, folder: StrPath) -> "LearnedFolder":
        stored = read_stored(Path(folder, FILE), cls, FORMAT_VERSION)
        is_default = stored.format_version == 1 and stored.model == _DEFAULT_IN_VERSION_1
        return cls("" if is_default else stored.model, stored.wordings, stored.decisions)

    def save(self, folder: StrPath, adapter: Adapter | None) -> None:
        with atomic_folder(folder) as temporary:
            write_stored(temporary / FILE, self, FORMAT_VERSION)
            if adapter:
                adapter.save(temporary)


@dataclass
class LearnedVerifier:
    """A verifier, with the wordings and decisions that go with it."""

    verifier: Verifier
    folder: LearnedFolder
    name: str

    def reads(self, evidence: Evidence) -> bool:
        return self.verifier.reads(evidence)

    def __call__(self, texts: Sequence[Evidence]) -> list[Opinion]:
        return self.verifier(texts)
