"""Our own verifier: an encoder that reads the facts and the text together, and rates each word and each fact."""

import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
from cachetools import LRUCache

from dsg.auditing.evidence import Evidence
from dsg.auditing.verifier.adapter import Adapter
from dsg.auditing.verifier.runtime import Runtime
from dsg.auditing.verifier.seam import Opinion
from dsg.auditing.verifier.windows import Window, Windows

logger = logging.getLogger(__name__)

# A token's outputs: the logits of supported, contradicted and absent; the logit that its fact is said; and two
# vectors, whose product for a word and a fact is the logit that the word speaks of that fact.
POINTER = 32
CLASSES, SAID, QUERY, KEY = slice(0, 3), 3, slice(4, 4 + POINTER), slice(4 + POINTER, 4 + 2 * POINTER)
OUTPUTS = KEY.stop
_REMEMBERED_BYTES = 1 << 26


class TrainedVerifier:
    """`network` gives the outputs of a window. Unless it is given, the adapter is run in ONNX Runtime."""

    def __init__(
        self,
        adapter: Adapter,
        name: str,
        threads: int | None = None,
        network: Callable[[Window], np.ndarray] | None = None,
    ) -> None:
        folder = adapter.encoder.folder()
        self.name, self.adapter, self._threads = name, adapter, threads or _cores()
        self._windows, self._network = Windows(str(folder / "tokenizer.json")), network or Runtime(adapter, folder)
        self._outputs: LRUCache[bytes, np.ndarray] = LRUCache(_REMEMBERED_BYTES, lambda outputs: outputs.nbytes)
        self._lock, self._warned = Lock(), False

    def reads(self, evidence: Evidence) -> bool:
        foreign = evidence.is_foreign
        if foreign and not self._warned:
            self._warned = True
            logger.warning(
                "warning: the verifier reads only English, so only the values are checked in texts such as %r. "
                "--verifier takes a multilingual model.",
                evidence.text[:60],
            )
        return not foreign

    def __call__(self, texts: Sequence[Evidence]) -> list[Opinion]:
        """Each window is run alone, so that no other text can change its outputs by a rounding."""
        with ThreadPoolExecutor(self._threads) as pool:
            try:
                runs = [[(each, pool.submit(self._run, each)) for each in self._windows(text)] for text in texts]
                outputs = [[(window, run.result()) for window, run in own] for own in runs]
            finally:
                pool.shutdown(cancel_futures=True)  # Ctrl-C need not wait for the rest.
        return list(map(_opinion, texts, outputs))

    def _run(self, window: Window) -> np.ndarray:
        key = window.ids.tobytes() + window.tags.tobytes()
        with self._lock:
            outputs = self._outputs.get(key)
        if outputs is None:
            outputs = self._network(window)
            with self._lock:
                self._outputs[key] = outputs
        return outputs


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fact_pooling(window: Window) -> tuple[np.ndarray, np.ndarray]:
    """The facts that a window shows, and a matrix that averages the tokens of each. The first is -1, for no fact."""
    shown = np.unique(window.facts)
    pooling = (window.facts[None] == shown[:, None]).astype(np.float32)  # [facts, tokens]
    pooling[0, 1:] = 0  # The first token stands for no fact.
    return shown, pooling / pooling.sum(1, keepdims=True)


def _opinion(evidence: Evidence, runs: Sequence[tuple[Window, np.ndarray]]) -> Opinion:
    """A word is as unsupported as its worst token, and a fact is said if any stretch says it."""
    size = len(evidence.words)
    opinion = Opinion([0.0] * size, [0.0] * size, [None] * size, [0.0] * len(evidence.facts))
    for window, outputs in runs:
        shown, pooling = fact_pooling(window)
        of_facts, tokens = pooling @ outputs, np.flatnonzero(window.words >= 0)
        for fact, logit in zip(shown[1:].tolist(), of_facts[1:, SAID].tolist(), strict=True):
            opinion.said[fact] = max(opinion.said[fact], round((1 + float(np.tanh(logit / 2))) / 2, 4))
        logits = outputs[tokens, CLASSES]
        chances = np.exp(logits - logits.max(1, keepdims=True))
        chances = (chances / chances.sum(1, keepdims=True)).tolist()
        pointed = shown[(outputs[tokens, QUERY] @ of_facts[:, KEY].T).argmax(1)].tolist()
        for word, (_, contradicted, absent), fact in zip(window.words[tokens].tolist(), chances, pointed, strict=True):
            if contradicted + absent >= opinion.contradicted[word] + opinion.absent[word]:
                opinion.contradicted[word], opinion.absent[word] = round(contradicted, 4), round(absent, 4)
                opinion.meant[word] = fact if fact >= 0 else None
    return opinion
