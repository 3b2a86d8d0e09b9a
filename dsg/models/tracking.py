"""Follows which source pieces a text is copying and which it has said, by comparing ids alone."""

import torch
from torch import Tensor
from torch.nn import functional

from dsg.features.batches import Batch
from dsg.features.featuriser import RELATION, ROLE, UNIT_AFTER, UNIT_BEFORE, WORD_AFTER, WORD_BEFORE
from dsg.models.selection import Selection

CUES, READS = 5, 2


def shift_right(run: Tensor) -> Tensor:
    """Each source position gets the value of the one before it."""
    return functional.pad(run, (1, -1))


class Tracker:
    """The state of each hypothesis [inputs, beam, n] against its source."""

    def __init__(self, batch: Batch) -> None:
        layout = batch["layout"][:, :, None]  # [inputs, 6, 1, n]
        self.source = batch["tokens"][:, None]
        # For words and then for units: the last position and the number of pieces.
        after, before = layout[:, [WORD_AFTER, UNIT_AFTER]], layout[:, [WORD_BEFORE, UNIT_BEFORE]]
        self.ends = after + torch.arange(self.source.shape[2], device=layout.device)
        self.lengths = (before + 1 + after).float()
        self.unit_before = layout[:, UNIT_BEFORE].float()
        is_entity = (
            batch["mask"][:, None] & (layout[:, ROLE] != RELATION) & (layout[:, UNIT_AFTER] < self.lengths[:, 1])
        )
        self.share = is_entity / self.lengths[:, 1]  # Each entity's pieces add up to 1.
        self.run = torch.zeros_like(self.share)
        self.word_said = torch.zeros_like(self.share)
        self.unit_said = torch.zeros_like(self.share)

    def step(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Take one token [inputs, beam] for each hypothesis. Returns what `_describe` does."""
        self.run = (shift_right(self.run) + 1) * (self.source == tokens[..., None])
        word, unit = self._completed(self.run)
        self.word_said, self.unit_said = self.word_said.maximum(word), self.unit_said.maximum(unit)
        return self._describe(self.run, self.word_said, self.unit_said)

    def whole(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The results of `step` for every prefix of `tokens` [inputs, m], with m in place of the beam."""
        run = functional.pad((self.source == tokens[..., None]).float(), (1, 0))
        rows = run.unbind(1)
        for before, row in zip(rows, rows[1:], strict=False):  # noqa: RUF007
            row[:, 1:].addcmul_(row[:, 1:], before[:, :-1])
        run = run[..., 1:]
        word, unit = (done.cumsum(1).clamp_(max=1) for done in self._completed(run))
        return self._describe(run, word, unit)

    def select(self, selection: Selection) -> None:
        for name in ("source", "ends", "lengths", "unit_before", "share"):
            setattr(self, name, selection.kept(getattr(self, name)))
        self.run, self.word_said, self.unit_said = map(selection.hypotheses, (self.run, self.word_said, self.unit_said))

    def _completed(self, run: Tensor) -> list[Tensor]:
        """1 on the words, and on the units, that the last token completed."""
        return [run.gather(2, self.ends[:, kind].expand_as(run)).ge_(self.lengths[:, kind]) for kind in range(2)]

    def _describe(self, run: Tensor, word_said: Tensor, unit_said: Tensor) -> tuple[Tensor, Tensor]:
        """`run` counts the last tokens that equal the source pieces up to each position.

        Returns `CUES` flags for copying each position next [inputs, beam, CUES, n], and `READS` weightings of the
        source [inputs, beam, READS, n]: where the text stands in it, and the entities that are yet to be said.
        """
        from_start = (run > self.unit_before).float()
        follows = shift_right(run)
        cues = [follows.clamp(max=1), (follows - 1).clamp_(0, 2), shift_right(from_start), word_said, unit_said]
        here = (run + from_start).square_()
        here /= here.sum(2, keepdim=True).clamp_(min=1)
        left = (1 - word_said) * self.share
        left /= left.sum(2, keepdim=True).clamp_(min=1).sqrt_()
        return torch.stack(cues, dim=2), torch.stack([here, left], dim=2)
