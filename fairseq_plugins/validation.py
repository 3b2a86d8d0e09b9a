"""BLEU of the plain texts on the validation split, with the flags of fairseq's translation task."""

import json
import logging
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fairseq import metrics
from sacrebleu import BLEU

from dsg.data import Example
from dsg.errors import DSGError
from fairseq_plugins.generator import Generator

logger = logging.getLogger(__name__)

_STATISTICS = [f"_bleu_{index}" for index in range(10)]  # Four match counts, four totals and two lengths.


def add_bleu_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--eval-bleu", action="store_true", help="also validate by BLEU")
    parser.add_argument("--eval-bleu-args", metavar="JSON", help='its search, as {"beam": 4, "rebalance": 0}')
    parser.add_argument("--eval-bleu-print-samples", action="store_true", help="log one text of each batch")
    parser.add_argument("--eval-tokenized-bleu", action="store_true", help="split the texts at spaces only")
    for name in ("detok", "detok-args", "remove-bpe"):
        parser.add_argument(f"--eval-bleu-{name}", nargs="?", help="has no effect, since the texts are plain")


def bleu_search_flags(args: Namespace) -> dict[str, Any]:
    """What `--eval-bleu-args` gives."""
    given = getattr(args, "eval_bleu_args", None) or "{}"
    with suppress(ValueError):
        if isinstance(flags := json.loads(given), dict):
            return flags
    raise DSGError(f'--eval-bleu-args cannot be {given!r}. Give a JSON object, such as {{"beam": 4}}.')


class ValidationBleu:
    """Decodes each distinct input once, against the texts of all the pairs that share it.

    Case counts with `--eval-bleu`, as it does in fairseq, and not with `--best-checkpoint-metric bleu` alone.
    """

    def __init__(self, pairs: Sequence[Example], generator: Generator, args: Namespace) -> None:
        self.pairs, self.generator, flags = pairs, generator, vars(args)
        tokenize = "none" if flags.get("eval_tokenized_bleu") else "13a"
        self.bleu = BLEU(lowercase=not flags.get("eval_bleu"), tokenize=tokenize, effective_order=True)
        self.print_samples = flags.get("eval_bleu_print_samples")
        groups = defaultdict(list)
        for index, pair in enumerate(pairs):
            groups[pair.data_key()].append(index)
        self.references = {group[0]: [pairs[index].texts[0] for index in group] for group in groups.values()}

    def statistics(self, indices: list[int]) -> dict[str, int]:
        """Counts for one batch, which add up over batches and workers."""
        indices = [index for index in indices if index in self.references]
        rows = [[0] * len(_STATISTICS)]
        for index, found in zip(indices, self.generator.search([self.pairs[index] for index in indices]), strict=True):
            text = self.generator.first.assets.tokenizer.decode(found[0].tokens)
            if self.print_samples and index == indices[0]:
                logger.info("example hypothesis: %s", text)
                logger.info("example reference: %s", self.references[index][0])
            score = self.bleu.sentence_score(text, self.references[index])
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
