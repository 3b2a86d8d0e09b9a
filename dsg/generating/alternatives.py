"""`dsg generate --nbest`: further texts for each row, worded otherwise and no less faithful."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice, tee
from typing import Any

from dsg.auditing.concluding import audit_pair
from dsg.data import Example
from dsg.errors import DSGError
from dsg.generating.checks import Checks
from dsg.generating.choosing import Candidate
from dsg.generating.model import Model
from dsg.generating.planning.paragraphs import in_sentences
from dsg.generating.verdicts import Written
from dsg.settings import GenerationSettings
from dsg.text.words import Words

# Candidates for each text that is wanted, since many are alike or faulty.
_SPARE = 4
_MOST = 25


class Alternatives:
    """Finds up to `nbest - 1` further texts for each row, in a wider search than that for its first."""

    def __init__(self, model: Model, nbest: int, checks: Checks, options: Mapping[str, Any]) -> None:
        if not 1 <= nbest <= _MOST:
            raise DSGError(f"--nbest cannot be {nbest}. It must be from 1 to {_MOST}.")
        settings = GenerationSettings.of(model.search_settings, options)
        self.demands = model.assets.demands(checks.required, checks.optional)
        self.model, self.nbest, self.settings = model, nbest, replace(settings, beam=max(settings.beam, _SPARE * nbest))

    def added_to(self, texts: Iterable[Written]) -> Iterator[Written]:
        """The texts, with their `alternatives`."""
        texts, ahead = tee(texts)
        search = partial(self.model.candidates, settings=self.settings)
        found = in_sentences((each.example for each in ahead), self.demands, search, self.model.assets.wording)
        for each, candidates in zip(texts, found, strict=True):
            others = islice(_as_good(each.example, each.text, candidates), self.nbest - 1)
            yield each._replace(alternatives=list(others))


def _as_good(example: Example, first: str, candidates: Iterable[Candidate]) -> Iterator[str]:
    """The whole texts with other words than `first` and each other, and with no fault that `first` lacks."""
    seen, allowed = {_wording(first), ()}, _faults(example, first)
    for text, cut, _ in candidates:
        if not cut and _wording(text) not in seen and _faults(example, text) <= allowed:
            seen.add(_wording(text))
            yield text


def _wording(text: str) -> tuple[str, ...]:
    return tuple(item.folded for item in Words(text).items)


def _faults(example: Example, text: str) -> set[tuple[str, object]]:
    audit = audit_pair(example, text)
    spans = {"unsupported": audit.unsupported, "repeated": audit.repeated}
    faults: set[tuple[str, object]] = {(kind, text[start:end]) for kind in spans for start, end in spans[kind]}
    # No word of a denial is unsupported, and nothing here can check it.
    faults |= {("polarity", each.triple) for each in audit.findings if each.kind == "polarity"}
    return faults | {("omitted", each) for each in audit.omitted}
