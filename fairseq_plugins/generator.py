"""DSG's search behind the interface that `fairseq-generate`, `fairseq-interactive` and `translate` call."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from dsg.data import Example
from dsg.errors import DSGError
from dsg.features.batches import Batch, collate
from dsg.generating.model import Model
from dsg.search.beam import Hypothesis
from dsg.search.ensemble import Ensemble
from dsg.search.sampling import Sampler
from fairseq_plugins.dictionary import TokenizerDictionary
from fairseq_plugins.flags import sampling_settings, search_settings
from fairseq_plugins.lines import read_line


class Generator:
    """The first model's support steers the search, and its settings stand for the flags that are left out."""

    def __init__(
        self, models: Sequence[Any], flags: Mapping[str, Any], examples: Mapping[str, Sequence[Example]]
    ) -> None:
        if not all(hasattr(model, "dsg") for model in models):
            raise DSGError("--path holds an estimator's checkpoint. Give only generators'.")
        self.models: list[Model] = [model.dsg for model in models]
        kinds = [model.settings for model in self.models]
        if len({(kind.delexicalise, kind.encoder == "table", kind.grid) for kind in kinds}) > 1:
            raise DSGError(
                "These checkpoints fill their slots with different things, so they make no ensemble. "
                "Either all or none must have --delexicalise, and likewise --encoder table and --grid."
            )
        self.first, self.examples = self.models[0], examples
        self.settings, self.sampling = search_settings(self.first.search_settings, flags), sampling_settings(flags)
        self.length_rule = flags.get("max_len_a", 0), flags.get("max_len_b", 200)
        self.dictionary = TokenizerDictionary(self.first.assets.tokenizer)
        self.eos = self.dictionary.eos()

    def generate(self, models: Sequence[Any], sample: dict[str, Any], **steering: Any) -> list[list[dict[str, Any]]]:
        if given := [name for name, value in steering.items() if value is not None]:
            raise DSGError(f"DSG's search takes no `{given[0]}`.")
        if sample.get("split"):
            examples = [self.examples[sample["split"]][index] for index in sample["id"].tolist()]
        else:
            examples = [read_line(self.dictionary.string(ids), self.first) for ids in sample["net_input"]["src_tokens"]]
        return [list(map(_as_fairseq, found)) for found in self.search(examples)]

    def search(self, examples: Sequence[Example]) -> list[list[Hypothesis]]:
        """Each input's hypotheses, best first. One without data gets empty texts, as from `dsg generate`."""
        filled = [example for example in examples if example.nodes()]
        found = iter(self._search(filled) if filled else ())
        empty = [Hypothesis([self.eos], 0.0, [0.0], cut=False)] * self.settings.beam
        return [next(found) if example.nodes() else empty for example in examples]

    def _search(self, examples: Sequence[Example]) -> list[list[Hypothesis]]:
        batches, settings = [_batch(model, examples) for model in self.models], self.settings
        if self.length_rule[0]:
            longest = self.length_rule[0] * batches[0]["tokens"].shape[1] + self.length_rule[1]
            settings = settings.updated({"max_length": max(int(longest), 1)})
        ensemble = Ensemble([model.network for model in self.models], batches) if self.models[1:] else None
        # As in fairseq, torch's seed decides the samples, and a second call gives others.
        seeds = torch.randint(2**62, (len(examples),)).tolist() if self.sampling.sampling else None
        sampler = Sampler(self.sampling, seeds) if seeds else None
        return self.first.search(examples, batches[0], settings, sampler, ensemble)


def _batch(model: Model, examples: Sequence[Example]) -> Batch:
    batch = collate([model.featuriser(example) for example in examples], model.assets.tokenizer.pad)
    return {key: value.to(model.network.output.weight.device) for key, value in batch.items()}


def _as_fairseq(hypothesis: Hypothesis) -> dict[str, Any]:
    return {
        "tokens": torch.tensor(hypothesis.tokens),
        "score": torch.tensor(hypothesis.score, dtype=torch.float64),
        "positional_scores": torch.tensor([0.0, *hypothesis.totals]).diff(),
        "attention": None,
        "alignment": None,
    }
