"""BLEU on the validation split, since fairseq's `--eval-bleu` fails with sacrebleu 2."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from fairseq import metrics
from sacrebleu import BLEU

from dsg.data import Example
from dsg.features.batches import collate
from dsg.inference.model import Model

_STATISTICS = [f"_bleu_{index}" for index in range(10)]  # Four match counts, four totals and two lengths.


class ValidationBleu:
    """Decodes each distinct input once, against the texts of all the pairs that share it."""

    def __init__(self, pairs: Sequence[Example]) -> None:
        self.pairs, self.bleu = pairs, BLEU(lowercase=True, effective_order=True)
        groups = defaultdict(list)
        for index, pair in enumerate(pairs):
            groups[pair.data_key()].append(index)
        self.references = {group[0]: [pairs[index].texts[0] for index in group] for group in groups.values()}

    def statistics(self, model: Model, indices: list[int]) -> dict[str, int]:
        """Counts for one batch, which add up over batches and workers."""
        indices = [index for index in indices if index in self.references]
        rows = [[0] * len(_STATISTICS)]
        if examples := [self.pairs[index] for index in indices]:
            batch = collate([model.featuriser(example) for example in examples], model.assets.tokenizer.pad)
            for index, found in zip(indices, model.search(examples, batch, model.search_settings), strict=True):
                score = self.bleu.sentence_score(model.assets.tokenizer.decode(found[0].tokens), self.references[index])
                rows.append([*score.counts, *score.totals, score.sys_len, score.ref_len])
        return dict(zip(_STATISTICS, map(sum, zip(*rows, strict=True)), strict=True))


def log_bleu(logging_outputs: list[dict[str, Any]]) -> None:
    """Add the counts of some batches to fairseq's meters, if they have any."""
    if any(_STATISTICS[0] in log for log in logging_outputs):
        for name in _STATISTICS:
            metrics.log_scalar(name, float(sum(log.get(name, 0) for log in logging_outputs)))
        metrics.log_derived("bleu", _bleu)


def _bleu(meters: Any) -> float:
    counts = [round(meters[name].sum) for name in _STATISTICS]
    return round(BLEU.compute_bleu(counts[:4], counts[4:8], counts[8], counts[9], smooth_method="exp").score, 2)
