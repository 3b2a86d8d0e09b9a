"""An update on two CPU threads, as two half batches side by side.

That is about a quarter faster than sharing each small operation between them. The gradients of two halves add up
alike in either order, and each half has random numbers of its own, so a run can still be repeated exactly.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import torch

from dsg.devices import side_by_side
from dsg.models.layers import dropout_seed
from dsg.settings import LossSettings, ModelSettings
from fairseq_plugins.criteria import Result

Sample = dict[str, Any]


def can_halve(sample: Sample, model: ModelSettings, loss: LossSettings) -> bool:
    """Whether the threads divide, and nothing in the update draws from torch's one global generator."""
    ours = model.encoder in ("hvmha", "transformer") and model.decoder == "transformer"
    draws = model.attention_dropout or loss.adaptor == "hard"
    return (
        ours and not draws and sample["target"].is_cpu and sample["nsentences"] > 1 and torch.get_num_threads() % 2 == 0
    )


def in_halves(step: Callable[[Sample], Result], sample: Sample) -> Result:
    """What `step` gives for the whole sample, whose gradient it accumulates."""
    seeds = torch.randint(2**62, (2,)).tolist()

    def half(first: int) -> Result:
        batch = {key: value[first::2].contiguous() for key, value in sample["batch"].items()}
        with dropout_seed(seeds[first]):
            return step(sample | {"batch": batch})

    (loss, size, log), (other_loss, other_size, other_log) = side_by_side(half, (0, 1), sample["target"].device)
    sums = Counter(log)
    sums.update(other_log)
    return loss + other_loss, size + other_size, dict(sums) | {key: sample[key] for key in ("ntokens", "nsentences")}
