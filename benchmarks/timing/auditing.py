"""The whole default audit against one pass of a ModernBERT-base token classifier, and its verdicts against float32.

The peer is how the best small detectors of hallucination run: transformers, with the record and the text in one input.
Its weights are random, which changes no timing. It gets the record in the few words that our verifier gets, and not as
JSON, and the better of two batch sizes. Only its pass is timed; ours has the evidence, findings and corrections too.
"""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.corpora import find, wita_noisy
from dsg.auditing.auditor import Auditor
from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import facts_of
from dsg.auditing.verifier.adapter import Adapter
from dsg.auditing.verifier.prompts import lines_of
from dsg.auditing.verifier.trained import TrainedVerifier
from dsg.auditing.verifier.windows import Window
from dsg.data import Example, read_examples
from dsg.devices import has_bfloat16
from dsg.files.hub import import_transformers
from dsg.learning.network import Network
from verifier.reading import HERE, records_in, without_links

PEER = "answerdotai/ModernBERT-base"
SHORT, LONG, BATCHES = 32, 4, (1, 8)

Figures = dict[str, float]


def against_classifier(data: Path, threads: int, rounds: int) -> Figures:
    """Texts a second, and the ratios. Each round has other texts, so that no side has seen them."""
    sets = {
        "short": _parts(read_examples(wita_noisy(data)), rounds, SHORT * threads),
        "long": _parts(read_examples(find(data, "spans/businesses.jsonl", "spans/businesses.jsonl.xz")), rounds, LONG),
    }
    auditor, peer, figures = Auditor(verify=True, threads=threads), _Classifier(), {}
    auditor.check({"name": "Orra", "height": "2 m"}, "Orra is 2 m high.")
    kinds = {"float32": torch.float32} | ({"bfloat16": torch.bfloat16} if has_bfloat16(torch.device("cpu")) else {})
    clock = time.process_time if threads == 1 else time.perf_counter
    for name, parts in sets.items():
        ours, theirs = [], {kind: list[float]() for kind in kinds}
        for part in parts:
            ours.append(len(part) / _seconds(partial(auditor.rows, part), clock))
            for kind, rates in theirs.items():
                rates.append(len(part) / peer.seconds(part, kinds[kind], clock))
        figures[f"audit_{name}_per_second"] = statistics.median(ours)
        for kind, rates in theirs.items():
            figures[f"classifier_{kind}_{name}_per_second"] = statistics.median(rates)
            figures[f"audit_{name}_over_{kind}_ratio"] = statistics.median(np.divide(ours, rates).tolist())
    return {"audit_ratio": min(figures[f"audit_{name}_over_float32_ratio"] for name in sets)} | figures


def against_float32(threads: int) -> Figures:
    """On the verifier's development cases: the share with the verdict that the same network gives in torch."""
    records = [
        {key: record[key] for key in ("data", "triples") if key in record} | {"text": without_links(record["text"])[0]}
        for record in records_in(HERE.glob("development/*.jsonl"))
    ]
    examples = [example for record in records for example in read_examples([record])]
    network = Network.of(adapter := Adapter.load()).eval()

    @torch.inference_mode()
    def exactly(window: Window) -> np.ndarray:
        ids, tags = (torch.tensor(each[None]).long() for each in (window.ids, window.tags))
        return network(network.vectors(ids), tags)[0].numpy()

    auditors = Auditor(verify=True, threads=threads), Auditor(verifier=TrainedVerifier(adapter, "", 1, exactly))
    ours, exact = (auditor.audit((each, each.texts[0]) for each in examples) for auditor in auditors)
    return {"audit_same_verdict": statistics.fmean(a.verdict == b.verdict for a, b in zip(ours, exact, strict=True))}


def _parts(examples: Sequence[Example], count: int, size: int) -> list[Sequence[Example]]:
    """Each is spread over the whole file."""
    spread = examples[:: max(1, len(examples) // (count * size))][: count * size]
    return [spread[at::count] for at in range(count)]


def _seconds(work: Callable[[], Any], clock: Callable[[], float]) -> float:
    started = clock()
    work()
    return clock() - started


class _Classifier:
    def __init__(self) -> None:
        transformers = import_transformers()
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(PEER)
        config = transformers.AutoConfig.from_pretrained(PEER)
        self._model = transformers.AutoModelForTokenClassification.from_config(config, dtype="float32").eval()
        self._model(**self._tokenizer("Orra", return_tensors="pt"))

    @torch.inference_mode()
    def seconds(self, examples: Sequence[Example], kind: torch.dtype, clock: Callable[[], float]) -> float:
        model = self._model.to(kind)
        inputs = sorted((self._tokenizer(_record(each), each.texts[0]).input_ids for each in examples), key=len)

        def read(size: int) -> None:
            for at in range(0, len(inputs), size):
                model(**self._tokenizer.pad({"input_ids": inputs[at : at + size]}, return_tensors="pt"))

        return min(_seconds(partial(read, size), clock) for size in BATCHES if size <= len(inputs))


def _record(example: Example) -> str:
    by_heading = groupby(lines_of(Evidence(facts_of(example), "")), lambda line: line.heading)
    return " ".join(f"{heading} — {' '.join(line.text for line in own)}" for heading, own in by_heading)
