"""`dsg generate --nbest`: further texts for each row, worded otherwise and no less faithful."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, tee, zip_longest
from typing import Any

from dsg.data import Example
from dsg.errors import DSGError
from dsg.inference.model import Model, Output
from dsg.settings import GenerationSettings
from dsg.support.pair import audit_pair
from dsg.text.words import Words

logger = logging.getLogger(__name__)

Row = tuple[Example, dict[str, Any]]

# Candidates for each text that is wanted, since many are alike or faulty.
_SPARE = 4
_MOST = 25


class Alternatives:
    """Finds up to `nbest - 1` further texts for each row, in a wider search than that for its first."""

    def __init__(self, model: Model, nbest: int, options: Mapping[str, Any]) -> None:
        if not 1 <= nbest <= _MOST:
            raise DSGError(f"--nbest cannot be {nbest}. It must be from 1 to {_MOST}.")
        settings = GenerationSettings.of(model.search_settings, options)
        self.model, self.nbest, self.settings = model, nbest, replace(settings, beam=max(settings.beam, _SPARE * nbest))

    def added_to(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows, with `alternatives` to their `text` if any are wanted."""
        if self.nbest == 1:
            yield from rows
            return
        rows, ahead = tee(rows)
        found, short = self.model.candidates((example for example, _ in ahead), self.settings), 0
        for (example, row), candidates in zip(rows, found, strict=True):
            others = list(islice(_as_good(example, row["text"], candidates), self.nbest - 1))
            short += len(others) < self.nbest - 1
            yield example, row | {"alternatives": others}
        if short:
            logger.warning("Rows with fewer than %d different texts as faithful as the first: %d.", self.nbest, short)

    def as_line(self, row: dict[str, Any]) -> str:
        """A row's texts, with tabs between them."""
        return "\t".join(self._texts(row))

    def as_columns(self, row: dict[str, Any]) -> dict[str, Any]:
        """A row for a table, with its texts as `generated`, `generated_2` and so on."""
        names = ["generated", *(f"generated_{number}" for number in range(2, self.nbest + 1))]
        rest = {key: value for key, value in row.items() if key not in ("text", "alternatives")}
        return dict(zip_longest(names, self._texts(row), fillvalue="")) | rest

    @staticmethod
    def _texts(row: dict[str, Any]) -> list[str]:
        return [row["text"], *row.get("alternatives", ())]


def _as_good(example: Example, first: str, candidates: Iterable[Output]) -> Iterator[str]:
    """The whole texts with other words than `first` and each other, and with no fault that `first` lacks."""
    seen, allowed = {_wording(first), ()}, _faults(example, first)
    for _, text, cut in candidates:
        if not cut and _wording(text) not in seen and _faults(example, text) <= allowed:
            seen.add(_wording(text))
            yield text


def _wording(text: str) -> tuple[str, ...]:
    return tuple(item.folded for item in Words(text).items)


def _faults(example: Example, text: str) -> set[tuple[str, object]]:
    audit = audit_pair(example, text)
    spans = {"unsupported": audit.unsupported, "repeated": audit.repeated}
    return {(kind, text[start:end]) for kind in spans for start, end in spans[kind]} | {
        ("omitted", each) for each in audit.omitted
    }
