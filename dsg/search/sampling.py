"""Draws each hypothesis's next subword by chance, in place of keeping the best."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dsg.data import Example
from dsg.search import host
from dsg.settings import GenerationSettings, SamplingSettings, SearchSettings


class Sampler:
    """Each input has a seed of its own, so its texts depend neither on its batch nor on the threads."""

    def __init__(self, settings: SamplingSettings, seeds: Sequence[int | Sequence[int]]) -> None:
        self.settings, self.chances = settings, [np.random.default_rng(seed) for seed in seeds]

    def candidates(self, scores: Tensor, totals: Tensor, alive: Sequence[int], beam: int) -> tuple[Tensor, ...]:
        """One continuation for each hypothesis of the inputs that are `alive`: its total, parent and token.

        Each is [inputs, beam]. The totals are those of the search, whatever the temperature and the cut-offs.
        """
        inputs, parents, _ = scores.shape
        chances, tokens = self._chances(scores)
        bounds = chances.cumsum(2)
        # Above 0 and at most 1, so that a subword with no chance is never met.
        draws = 1 - np.stack([self.chances[index].random(beam, np.float32) for index in alive])
        chosen = torch.searchsorted(
            bounds, host.send(draws, scores.device).view(inputs, parents, -1) * bounds[..., -1:]
        )
        chosen = chosen if tokens is None else tokens.gather(2, chosen)
        rows = torch.arange(inputs * parents, device=scores.device).view(inputs, parents).expand(-1, beam)
        return (scores.gather(2, chosen) + totals).view(inputs, beam), rows, chosen.view(inputs, beam)

    def _chances(self, scores: Tensor) -> tuple[Tensor, Tensor | None]:
        """The chances of the subwords that may be drawn and, unless that is all of them in order, their ids."""
        settings, size = self.settings, scores.shape[2]
        chances = (scores / settings.temperature).softmax(2)
        if not settings.sampling_topk and settings.sampling_topp == 1:
            return chances, None
        chances, tokens = chances.topk(min(settings.sampling_topk or size, size))
        return chances.masked_fill_(chances.cumsum(2) - chances > settings.sampling_topp, 0), tokens


def sampler_for(settings: SearchSettings, examples: Sequence[Example]) -> Sampler | None:
    """The sampler that `settings` ask for. A row's id and data are part of its seed."""
    if not (isinstance(settings, GenerationSettings) and settings.sampling):
        return None
    rows = (ascii((example.id, example.labelled_triples())).encode() for example in examples)
    return Sampler(settings, [(settings.seed, zlib.crc32(row)) for row in rows])
