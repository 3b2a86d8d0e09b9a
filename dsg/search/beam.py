"""Beam search and sampling. Without scorers, the beam finds what fairseq's `SequenceGenerator` finds."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import torch
from torch import Tensor

from dsg.features.batches import Batch
from dsg.features.tokenizer import Tokenizer
from dsg.search.sampling import Sampler
from dsg.search.seams import Decoder, Scorer, Selection
from dsg.settings import SearchSettings


class Hypothesis(NamedTuple):
    """A finished output."""

    tokens: list[int]
    """Ends in EOS."""
    score: float
    """The total score after the length penalty."""
    totals: list[float]
    """The total score after each token."""
    cut: bool
    """Whether it ended only because it reached the length limit."""

    def respelled(self, tokens: list[int]) -> "Hypothesis":
        """The same output in other tokens. The first of a new stretch takes the score of what it replaces."""
        if tokens == self.tokens:
            return self
        before, totals = [0.0, *self.totals], []
        for kind, start, end, first, last in SequenceMatcher(None, self.tokens, tokens, autojunk=False).get_opcodes():
            totals += self.totals[start:end] if kind == "equal" else [before[end]] * (last - first)
        return self._replace(tokens=tokens, totals=totals)


def beam_search(
    decoder: Decoder,
    batch: Batch,
    tokenizer: Tokenizer,
    settings: SearchSettings,
    limits: Sequence[int],
    scorers: Sequence[Scorer] = (),
    sampler: Sampler | None = None,
) -> list[list[Hypothesis]]:
    """The finished hypotheses of each input, best first. `limits` caps each input's tokens before EOS.

    With a `sampler`, the beam holds independent samples.
    """
    limits = [max(limit, settings.min_length) for limit in limits]
    device, beam, eos = batch["tokens"].device, settings.beam, tokenizer.eos
    banned = torch.tensor([tokenizer.pad, tokenizer.unk, tokenizer.entity, tokenizer.relation], device=device)
    finished: list[list[Hypothesis]] = [[] for _ in limits]
    alive = list(range(len(limits)))
    state = decoder.start(batch)
    tokens = torch.full((len(alive), 1, 1), tokenizer.start, device=device)  # [inputs, beam, step + 1]
    totals = torch.zeros(tokens.shape, device=device)

    for step in range(max(limits) + 1):
        scores = decoder.step(state, tokens[..., -1])
        for scorer in scorers:
            scorer.step(tokens[..., -1], scores)
        scores.index_fill_(2, banned, -math.inf)
        if step < settings.min_length:
            scores[..., eos] = -math.inf
        if full := [place for place, index in enumerate(alive) if step == limits[index]]:
            scores[full, :, :eos] = scores[full, :, eos + 1 :] = -math.inf

        if sampler:
            best, rows, chosen = sampler.candidates(scores, totals[..., -1:], alive, beam)
        else:  # Twice the beam, so that a full beam goes on even if every hypothesis also ends here.
            best, rows, chosen = _best_candidates(scores, totals[..., -1:], 2 * beam)
        ends = chosen == eos
        for place, rank in (ends & best.isfinite())[:, :beam].nonzero().tolist():
            if len(finished[alive[place]]) < beam:
                row, total = divmod(int(rows[place, rank]), tokens.shape[1]), float(best[place, rank])
                score = total / _length_penalty(step + 1, settings)
                history = [*tokens[row][1:].tolist(), eos], score, [*totals[row][1:].tolist(), total]
                finished[alive[place]].append(Hypothesis(*history, cut=place in full))

        places = _places([len(finished[index]) < beam and step < limits[index] for index in alive])
        if not places:
            break
        if sampler:  # One that has ended keeps its place, and can never end again.
            best = best.masked_fill(ends, -math.inf)
        going_on = ends.byte().argsort(dim=1, stable=True)[:, :beam]
        inputs = None if len(places) == len(alive) else torch.tensor(places, device=device)
        best, rows, chosen = (values.gather(1, going_on) for values in (best, rows, chosen))
        selection = Selection(rows if inputs is None else rows[inputs], inputs)
        alive = [alive[place] for place in places]
        tokens = torch.cat([selection.hypotheses(tokens), selection.kept(chosen)[..., None]], dim=2)
        totals = torch.cat([selection.hypotheses(totals), selection.kept(best)[..., None]], dim=2)
        for follower in (state, *scorers):
            follower.select(selection)

    return [sorted(hypotheses, key=lambda hypothesis: -hypothesis.score) for hypotheses in finished]


def _best_candidates(scores: Tensor, totals: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Each input's best continuations: their totals, parents (as flat rows) and tokens, each [inputs, count]."""
    inputs, beam, size = scores.shape
    best, places = scores.add_(totals).view(inputs, -1).topk(count)
    return best, places // size + beam * torch.arange(inputs, device=scores.device)[:, None], places % size


def _length_penalty(length: int, settings: SearchSettings) -> float:
    return ((length + settings.length_offset) / (1 + settings.length_offset)) ** settings.lenpen


def _places(goes_on: Sequence[bool]) -> list[int]:
    """The inputs that go on. The last ones fill the gaps, so that few caches have to move."""
    count = sum(goes_on)
    late = (place for place in range(count, len(goes_on)) if goes_on[place])
    return [place if goes_on[place] else next(late) for place in range(count)]
