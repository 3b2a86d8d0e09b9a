"""Generate, verify, choose: the best of a model's candidates, a second try for those that fail, then the realiser."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dsg.auditing.auditor import Auditor
from dsg.auditing.pair import PairAudit
from dsg.data import Example
from dsg.data.amr import is_amr
from dsg.data.parts import by_head, connected_parts, part_of
from dsg.generating.checks import verdict_so_far
from dsg.generating.joining import joined
from dsg.realise.template import render
from dsg.realise.wording import Wording
from dsg.settings import SearchSettings
from dsg.text.language import is_foreign

# Below this chance of being stated a triple still counts as said, but another candidate may say it better.
_SURE = 0.7
_WIDEST_BEAM = 12


class Candidate(NamedTuple):
    text: str
    cut: bool


Search = Callable[[Sequence[Example], SearchSettings], list[list[Candidate]]]
"""The finished texts for each input, best first."""


class Faults(NamedTuple):
    """Tuples of these compare as texts should: by their gravest kind of fault first."""

    errors: int
    doubts: int
    omissions: int
    repeats: int
    blemishes: int
    """No faults to the audit: facts that are only just said, and a bracket without its partner."""

    @classmethod
    def of(cls, audit: PairAudit) -> "Faults":
        broken = audit.cut or not audit.words or audit.says_nothing
        errors, required = len(audit.errors), len(set(audit.omitted) & set(audit.required))
        # A value that is there, while its triple is not, has been put in some other relation.
        misplaced = len(audit.refused)
        blemishes = sum(chance < _SURE for chance in audit.chances.values())
        blemishes += audit.text.count("(") != audit.text.count(")")
        doubts = len(audit.findings) - errors + misplaced
        return cls(errors + required + 2 * broken, doubts, len(audit.missing), len(audit.repeated), blemishes)


@dataclass
class Chosen:
    """A text for some triples. `pieces` are the parts that it was joined from."""

    audit: PairAudit
    fallback: bool = False
    pieces: list[tuple[Example, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.pieces = self.pieces or [(self.audit.example, self.audit.text)]

    @property
    def faults(self) -> Faults:
        return Faults.of(self.audit)

    @property
    def passes(self) -> bool:
        return verdict_so_far(self.audit) == "pass"


@dataclass(frozen=True)
class Chooser:
    search: Search
    settings: SearchSettings
    auditor: Auditor
    wording: Wording
    falls_back: Callable[[PairAudit], bool]
    familiar: Collection[str]

    def __call__(self, examples: Sequence[Example]) -> list[Chosen]:
        """A text for each example. Triples with no link to its subject are written apart, so none is hung on it."""
        groups = [self._split(spoken, connected_parts(spoken)) for spoken in map(self.auditor.demands.spoken, examples)]
        return self._join(examples, self._written(groups))

    def best_whole(self, parts: Sequence[Example]) -> list[Chosen]:
        """The model's best text for each part, which is not split."""
        best = self._best(parts, self.settings)
        self._widen(best)
        return best

    def _written(self, groups: list[list[Example]]) -> list[list[Chosen]]:
        """The best text for each part."""
        parts = [part for group in groups for part in group]
        best = self._best(parts, self.settings)
        self._improve(best, self._in_smaller_parts)
        self._widen(best)
        self._improve(best, self._realised)
        chosen = iter(best)
        return [[next(chosen) for _ in group] for group in groups]

    def _widen(self, best: list[Chosen]) -> None:
        wider = replace(self.settings, beam=min(2 * self.settings.beam, _WIDEST_BEAM))
        if wider.beam > self.settings.beam:
            self._improve(best, lambda failed: self._best([each.audit.example for each in failed], wider))

    def _improve(self, best: list[Chosen], attempt: Callable[[list[Chosen]], Sequence[Chosen]]) -> None:
        """Give each text that does not pass another try, and keep the better of the two."""
        failed = [at for at, each in enumerate(best) if not each.passes]
        for at, new in zip(failed, attempt([best[at] for at in failed]), strict=True):
            best[at] = min(best[at], new, key=lambda each: each.faults[:-1])

    def _best(self, parts: Sequence[Example], settings: SearchSettings) -> list[Chosen]:
        """The verifier reads a candidate only if the values give it a chance of beating the best so far."""
        quick, queues = self.auditor.unverified(), []
        for part, candidates in zip(parts, self.search(parts, settings), strict=True):
            texts = [(part, each) for each in dict.fromkeys(_with_full_stops(candidates))]
            faults = map(Faults.of, _audited(quick, texts))
            queues.append(sorted(zip(faults, texts, strict=True), key=lambda each: each[0].errors))
        best: dict[int, Chosen] = {}
        while turn := [(at, *queue.pop(0)) for at, queue in enumerate(queues) if queue]:
            hopeful = {at: text for at, own, text in turn if at not in best or own._replace(doubts=0) < best[at].faults}
            for at, audit in zip(hopeful, _audited(self.auditor, list(hopeful.values())), strict=True):
                best[at] = min(best.get(at) or Chosen(audit), Chosen(audit), key=lambda each: each.faults)
        return [best[at] for at in range(len(parts))]

    def _in_smaller_parts(self, failed: list[Chosen]) -> list[Chosen]:
        """A text that only omits its subject's triples gets a sentence for them. Others are written anew, in parts."""
        retries: list[tuple[list[Chosen], list[Example]]] = []
        kept: list[Chosen]
        parts: list[Example]
        for each in failed:
            audit, example = each.audit, each.audit.example
            only_omits = not (audit.findings or audit.cut or audit.refused or audit.repeated)
            subject = Counter(triple.head for triple in example.triples).most_common(1)
            if is_amr(example):
                kept, parts = [], []
            elif only_omits and len(audit.missing) < len(example.triples):
                own = all(example.triples[index].head == subject[0][0] for index in audit.missing)
                kept, parts = [each], [part_of(example, audit.missing)] * own
            elif example.triples[1:] and (len(by_head(example)) == 1 or audit.verdict == "fail"):
                kept, parts = [], self._split(example, _halves(example))
            else:
                kept, parts = [], []
            # A model words a relation that it hardly knows even worse alone than among others.
            known = all(any(t.relation in self.familiar for t in part.triples) for part in parts)
            retries.append((kept, parts) if parts and known else ([each], []))
        written = iter(self._best([part for _, parts in retries for part in parts], self.settings))
        groups = [kept + [next(written) for _ in parts] for kept, parts in retries]
        return self._join([each.audit.example for each in failed], groups)

    def _realised(self, failed: list[Chosen]) -> list[Chosen]:
        """The realiser's texts. It writes English from facts, so it replaces none in another language, or of AMR."""
        wanted = [
            at
            for at, each in enumerate(failed)
            if self.falls_back(each.audit)
            and not is_amr(each.audit.example)
            and not is_foreign(each.audit.text, _labels(each.audit.example))
        ]
        examples = [failed[at].audit.example for at in wanted]
        audits = self.auditor.audit((example, render(example, self.wording)) for example in examples)
        realised = {at: Chosen(audit, fallback=True) for at, audit in zip(wanted, audits, strict=True)}
        return [realised.get(at, each) for at, each in enumerate(failed)]

    def _join(self, examples: Sequence[Example], groups: Sequence[list[Chosen]]) -> list[Chosen]:
        """Each group's texts as one, audited as a whole."""
        results = [group[0] if len(group) == 1 else None for group in groups]
        places = [at for at, each in enumerate(results) if not (each and each.audit.example is examples[at])]
        pieces = [[piece for each in groups[at] for piece in each.pieces] for at in places]
        texts = [
            (
                examples[at],
                Candidate(joined(examples[at], own, self.wording), any(each.audit.cut for each in groups[at])),
            )
            for at, own in zip(places, pieces, strict=True)
        ]
        for at, own, audit in zip(places, pieces, _audited(self.auditor, texts), strict=True):
            results[at] = Chosen(audit, any(each.fallback for each in groups[at]), own)
        return list(filter(None, results))

    @staticmethod
    def _split(example: Example, groups: list[list[int]]) -> list[Example]:
        return [part_of(example, group) for group in groups] if len(groups) > 1 else [example]


def _audited(auditor: Auditor, texts: Sequence[tuple[Example, Candidate]]) -> list[PairAudit]:
    audits = auditor.audit((example, candidate.text) for example, candidate in texts)
    return [replace(audit, cut=candidate.cut) for audit, (_, candidate) in zip(audits, texts, strict=True)]


def _with_full_stops(candidates: list[Candidate]) -> list[Candidate]:
    """Where some texts end in a full stop, one that ends without has only forgotten it."""
    stops = any(each.text.endswith(".") for each in candidates)
    return [Candidate(text + "." * (stops and not cut and text[-1:].isalnum()), cut) for text, cut in candidates]


def _halves(example: Example) -> list[list[int]]:
    """Each head's triples, the largest group first; or the two halves of a lone head's."""
    groups, middle = sorted(by_head(example), key=len, reverse=True), (len(example.triples) + 1) // 2
    return groups if len(groups) > 1 else [groups[0][:middle], groups[0][middle:]]


def _labels(example: Example) -> Iterable[str]:
    return map(example.label, example.nodes())
