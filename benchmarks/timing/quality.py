"""Whether the fast paths write as well as the plain one, which is torch in float32, for speed.py."""

import statistics
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import sacrebleu

import dsg
from dsg.auditing.concluding import audit_pair
from dsg.data import Example
from dsg.generating.model import Model


class Quality:
    """Texts of their natural length, from a trained model. A verdict is that of the audit without the verifier."""

    def __init__(self, folder: Path, examples: Sequence[Example], device: str) -> None:
        self.folder, self.examples, self.device = folder, examples, device
        loaded = dsg.load(folder, device)
        plain = Model(loaded.settings, loaded.search_settings, loaded.assets, loaded.estimator)
        plain.network = loaded.network
        self.plain = plain.generate(examples, verify=False)

    def of_batches(self, name: str, int8: bool = False) -> dict[str, float]:
        return self._compared(name, dsg.load(self.folder, self.device, int8).generate(self.examples, verify=False))

    def of_requests(self, name: str) -> dict[str, float]:
        model = dsg.load(self.folder, self.device)
        return self._compared(name, [model.describe(example, verify=False) for example in self.examples])

    def _compared(self, name: str, texts: list[str]) -> dict[str, float]:
        rows = list(zip(self.examples, self.plain, texts, strict=True))
        agree = [a == b or audit_pair(example, a).verdict == audit_pair(example, b).verdict for example, a, b in rows]
        return {
            "plain_bleu": self._bleu(self.plain),
            f"{name}_bleu_change": self._bleu(texts) - self._bleu(self.plain),
            f"{name}_same_verdict": statistics.fmean(agree),
            f"{name}_same_text": statistics.fmean(a == b for _, a, b in rows),
        }

    def _bleu(self, texts: list[str]) -> float:
        references = list(zip_longest(*(example.texts for example in self.examples)))
        return sacrebleu.corpus_bleu(texts, references, lowercase=True).score
