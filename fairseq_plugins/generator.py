"""DSG's search behind the interface that `fairseq-generate` calls."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from dsg.data import Example
from dsg.errors import DSGError
from dsg.search.beam import Hypothesis
from fairseq_plugins.flags import given_flags

# fairseq's other searches, with the value that leaves each off.
_UNSUPPORTED = {
    "sampling": False,
    "score_reference": False,
    "constraints": None,
    "prefix_size": 0,
    "diverse_beam_groups": -1,
    "diversity_rate": -1,
    "match_source_len": False,
    "print_alignment": False,
    "unnormalized": False,
    "temperature": 1,
    "max_len_a": 0,
    "lm_path": None,
}
# fairseq's length flags, with our name for each and its default, which stands for the checkpoint's.
_LENGTHS = {"min_len": ("min_length", 1), "max_len_b": ("max_length", 200)}


class Generator:
    """Search settings that the command line leaves out come from the checkpoint."""

    def __init__(self, models: Sequence[Any], args: Namespace, examples: Mapping[str, Sequence[Example]]) -> None:
        if len(models) != 1 or not hasattr(models[0], "dsg"):
            raise DSGError("--path must be one generator checkpoint: no ensemble, and no estimator.")
        for name, off in _UNSUPPORTED.items():
            if getattr(args, name, None) not in (off, None):
                raise DSGError(
                    f"DSG's search has no --{name.replace('_', '-')}. See `dsg generate --help` for its flags."
                )
        self.model, self.examples = models[0].dsg, examples
        lengths = {ours: int(vars(args)[name]) for name, (ours, usual) in _LENGTHS.items() if vars(args)[name] != usual}
        self.settings = self.model.search_settings.updated(lengths).updated(given_flags(args))
        args.beam = self.settings.beam  # For fairseq's last line.
        self.eos = self.model.assets.tokenizer.eos

    def generate(self, models: Sequence[Any], sample: dict[str, Any], **_: Any) -> list[list[dict[str, Any]]]:
        examples = [self.examples[sample["split"]][index] for index in sample["id"].tolist()]
        return [list(map(_as_fairseq, found)) for found in self.model.search(examples, sample["batch"], self.settings)]


def _as_fairseq(hypothesis: Hypothesis) -> dict[str, Any]:
    return {
        "tokens": torch.tensor(hypothesis.tokens),
        "score": hypothesis.score,
        "positional_scores": torch.tensor([0.0, *hypothesis.totals]).diff(),
        "alignment": None,
    }
