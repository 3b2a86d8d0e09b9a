"""The folder that `dsg learn` writes."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dsg.auditing.lessons.decisions import Decision, Decisions
from dsg.auditing.lessons.limits import apply_limits
from dsg.auditing.lessons.tagger import Tagger
from dsg.auditing.pair import PairAudit
from dsg.files import StrPath, atomic_folder
from dsg.files.stored import read_stored, write_stored
from dsg.support.matching.cooccurrence import Wordings

FILE, FORMAT_VERSION = "verifier.json", 1


@dataclass
class Lessons:
    """`model` is the entailment model that they were learned with: a hub name, or a folder's whole path."""

    model: str
    wordings: Wordings = field(default_factory=Wordings)
    limits: dict[str, float] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    tagger: Tagger | None = None

    @staticmethod
    def are_in(folder: StrPath) -> bool:
        return Path(folder, FILE).is_file()

    @classmethod
    def load(cls, folder: StrPath) -> "Lessons":
        return read_stored(Path(folder, FILE), cls, FORMAT_VERSION)

    def save(self, folder: StrPath) -> None:
        with atomic_folder(folder) as temporary:
            write_stored(temporary / FILE, self, FORMAT_VERSION)

    def revise(self, pair: PairAudit) -> PairAudit:
        """A person's decisions come last, so that they hold."""
        pair = apply_limits(pair, self.limits)
        return self.decide(self.tagger.revise(pair) if self.tagger else pair)

    def decide(self, pair: PairAudit) -> PairAudit:
        """Apply only the decisions. Doing so again changes nothing."""
        return self._decisions.apply(pair)

    @cached_property
    def _decisions(self) -> Decisions:
        return Decisions(self.decisions)
