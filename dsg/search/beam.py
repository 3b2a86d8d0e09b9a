"""Beam search and sampling. Without scorers, the beam finds what fairseq's `SequenceGenerator` finds."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from dsg.features.batches import Batch
from dsg.features.tokenizer import Tokenizer
from dsg.search import host
from dsg.search.fluency import Fluency, FluencyTracker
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
    fluency: Fluency = Fluency()
    """Measured only in a search whose texts will be verified."""

    def respelled(self, tokens: list[int]) -> "Hypothesis":
        """The same output in other tokens. The first of a new stretch takes the score of what it replaces."""
        if tokens == self.tokens:
            return self
        before, totals = [0.0, *self.totals], []
        for kind, start, end, first, last in SequenceMatcher(None, self.tokens, tokens, autojunk=False).get_opcodes():
            totals += self.totals[start:end] if kind == "equal" else [before[end]] * (last - first)
        return self._replace(tokens=tokens, totals=totals)


class _Candidates(NamedTuple):
    """What a step leads to. The first three are [inputs, beam], for the hypotheses that may go on."""

    totals: np.ndarray
    rows: np.ndarray
    """The parent of each, among the flattened hypotheses."""
    tokens: np.ndarray
    ended: list[tuple[int, int, float]]
    """For each that ends here, in its input's order of merit: the place of that input, its parent and its total."""


@torch.no_grad()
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
    banned = np.array([tokenizer.pad, tokenizer.unk, tokenizer.entity, tokenizer.relation, eos])
    finished: list[list[Hypothesis]] = [[] for _ in limits]
    alive = list(range(len(limits)))
    state = decoder.start(batch)
    tracker = FluencyTracker(len(alive)) if settings.verify else None
    followers = [(scorer, getattr(scorer, "on_host", False)) for scorer in scorers]
    tokens, totals = np.full((len(alive), 1), tokenizer.start, np.int64), np.zeros((len(alive), 1), np.float32)
    pasts: list[Any] = [None] * len(alive)  # For each hypothesis: its parent's past, its token and its total.

    for step in range(max(limits) + 1):
        last = host.send(tokens, device)
        scores = decoder.step(state, last).float().contiguous()
        if tracker:
            tracker.step(scores)
        for scorer, on_host in followers:
            scorer.step(torch.from_numpy(tokens) if on_host else last, scores)
        host.ban(scores, banned if step < settings.min_length else banned[:-1])
        if full := [place for place, index in enumerate(alive) if step == limits[index]]:
            only_eos = np.zeros((len(alive), 1, scores.shape[2]), np.float32)
            only_eos[full, :, :eos] = only_eos[full, :, eos + 1 :] = -math.inf
            host.add(scores, only_eos)

        found = _drawn(sampler, scores, totals, alive, beam, eos) if sampler else _best(scores, totals, beam, eos)
        for place, row, total in found.ended:
            if len(finished[alive[place]]) < beam:
                score = total / _length_penalty(step + 1, settings)
                fluency = tracker.ended(row, eos) if tracker else Fluency()
                finished[alive[place]].append(_finished((pasts[row], eos, total), score, place in full, fluency))

        (totals, rows, tokens), inputs = found[:3], None
        if found.ended or full:
            places = _places([len(finished[index]) < beam and step < limits[index] for index in alive])
            if not places:
                break
            if len(places) < len(alive):
                inputs, alive = np.array(places, np.int64), [alive[place] for place in places]
                totals, rows, tokens = totals[inputs], rows[inputs], tokens[inputs]
        parents = map(pasts.__getitem__, rows.ravel().tolist())
        pasts = list(zip(parents, tokens.ravel().tolist(), totals.ravel().tolist(), strict=True))
        here = _selection(rows, inputs, host.CPU)
        there = here if device == host.CPU else _selection(rows, inputs, device)
        state.select(there)
        if tracker:
            tracker.select(rows, tokens)
        for scorer, on_host in followers:
            scorer.select(here if on_host else there)

    return [sorted(hypotheses, key=lambda hypothesis: -hypothesis.score) for hypotheses in finished]


def _best(scores: Tensor, totals: np.ndarray, beam: int, eos: int) -> _Candidates:
    """A full beam goes on. A hypothesis ends if that is among its input's `beam` best continuations."""
    host.add(scores, totals[..., None])
    best, places, endings = host.best_but(scores, eos, beam)
    ended = []
    for place in dict.fromkeys((endings > best[:, -1:]).nonzero()[0].tolist()):
        ranked = sorted(enumerate([*best[place].tolist(), *endings[place].tolist()]), key=lambda each: -each[1])
        first = place * endings.shape[1] - beam
        ended += [(place, first + at, total) for at, total in ranked[:beam] if at >= beam and math.isfinite(total)]
    rows, tokens = np.divmod(places, scores.shape[2])
    return _Candidates(best, rows, tokens, ended)


def _drawn(sampler: Sampler, scores: Tensor, totals: np.ndarray, alive: list[int], beam: int, eos: int) -> _Candidates:
    """A sample that has ended stays in the beam, behind the others, and can never end again."""
    drawn = sampler.candidates(scores, host.send(totals[..., None], scores.device), alive, beam)
    best, rows, tokens = torch.stack([values.double() for values in drawn]).cpu().numpy()
    ends = tokens == eos
    places = np.argwhere(ends & np.isfinite(best)).tolist()
    ended = [(place, int(rows[place, rank]), float(best[place, rank])) for place, rank in places]
    best[ends], order = -math.inf, ends.argsort(axis=1, kind="stable")
    best, rows, tokens = (np.take_along_axis(values, order, 1) for values in (best, rows, tokens))
    return _Candidates(best.astype(np.float32), rows.astype(np.int64), tokens.astype(np.int64), ended)


def _selection(rows: np.ndarray, inputs: np.ndarray | None, device: torch.device) -> Selection:
    return Selection(host.send(rows, device), None if inputs is None else host.send(inputs, device))


def _finished(past: Any, score: float, cut: bool, fluency: Fluency) -> Hypothesis:
    tokens, totals = [], []
    while past:
        past, token, total = past
        tokens.append(token)
        totals.append(total)
    return Hypothesis(tokens[::-1], score, totals[::-1], cut, fluency)


def _length_penalty(length: int, settings: SearchSettings) -> float:
    return ((length + settings.length_offset) / (1 + settings.length_offset)) ** settings.lenpen


def _places(goes_on: Sequence[bool]) -> list[int]:
    """The inputs that go on. The last ones fill the gaps, so that few caches have to move."""
    count = sum(goes_on)
    late = (place for place in range(count, len(goes_on)) if goes_on[place])
    return [place if goes_on[place] else next(late) for place in range(count)]
