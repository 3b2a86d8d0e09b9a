"""Tunes the verifier on a user's own texts, and keeps the result only if it is better on some that were held out."""

import logging
import random
import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from dsg.auditing.evidence import Evidence
from dsg.auditing.verified import DOUBT, Verified
from dsg.auditing.verifier.adapter import Adapter
from dsg.auditing.verifier.trained import TrainedVerifier
from dsg.devices import choose_device, using_threads
from dsg.files.progress import Progress
from dsg.learning.aligned import Aligned, Link
from dsg.learning.network import Network
from dsg.learning.sources import UserText
from dsg.learning.spoiling import SUPPORTED, UNLABELLED, Labelled, Spoiler
from dsg.learning.tuning import Rounds, tune
from dsg.text.words import overlap, runs

logger = logging.getLogger(__name__)

# One record in five is held out. The upper half of the layers is tuned, which saves a third of the time.
_FOLDS, _TUNED_SHARE, _RATE = 5, 0.5, 3e-4
# Each text is seen up to so many times, as long as the records and texts then come to no more characters than this.
_MOST_PASSES, _CHARACTERS = 3, 1_500_000
_ROUND, _TOGETHER, _LINKED_ONE_IN = 40, 16, 8


class Quality(NamedTuple):
    """In percent: F1 over the characters that are wrong, and the faulty and the clean texts that an error stops."""

    f1: float
    faulty: float
    clean: float


class Trial(NamedTuple):
    """`adapter` is None if it was no better than the one that it started from."""

    adapter: Adapter | None
    held_out: int
    before: Quality
    after: Quality


def adapted(verifier: TrainedVerifier, texts: Sequence[UserText], device: Any, threads: int | None) -> Trial:
    """Texts about one record are held out together."""
    records = {facts: number for number, facts in enumerate(dict.fromkeys(tuple(each.facts) for each in texts))}
    # A marked text teaches without links. A few get them all the same, so that the verifier goes on finding said facts.
    aligned = [Aligned(each.facts, each.text, (), each.wrong) for each in texts]
    unlinked = [at for at, each in enumerate(texts) if not each.is_marked or at % _LINKED_ONE_IN == 0]
    with Progress("Reading", len(unlinked)) as bar:
        for first in range(0, len(unlinked), _TOGETHER):
            batch = unlinked[first : first + _TOGETHER]
            for at, each in zip(batch, _aligned(verifier, [texts[at] for at in batch]), strict=True):
                aligned[at] = each
            bar.update(len(batch))
    spoiler, chance = Spoiler(aligned), random.Random(0)
    has_labels = sum(each.is_labelled for each in texts) >= 2 * _FOLDS
    size = sum(len(each.text) + sum(len(fact.relation) + len(fact.value) for fact in each.facts) for each in texts)
    passes = max(1, min(_MOST_PASSES, _CHARACTERS // size))
    examples, held_out = list[Labelled](), list[Labelled]()
    for text, each in zip(texts, aligned, strict=True):
        if records[tuple(text.facts)] % _FOLDS != _FOLDS - 1:
            examples += [spoiler.unspoiled(each)] * passes * text.is_labelled
            examples += [spoiler.spoiled(each, chance) for _ in range(passes * (not text.is_marked))]
        elif not has_labels:  # People's labels are the better test. Without them, it is that of finding planted faults.
            held_out.append(spoiler.spoiled(each, chance))
        elif text.is_labelled:
            held_out.append(spoiler.unspoiled(each))
    chance.shuffle(examples)
    adapter = _tuned(verifier.adapter, examples, device, threads)
    before, after = (_quality(each, held_out) for each in (verifier, TrainedVerifier(adapter, "", threads)))
    return Trial(adapter if after.f1 > before.f1 else None, len(held_out), before, after)


def _aligned(verifier: TrainedVerifier, texts: Sequence[UserText]) -> list[Aligned]:
    """The verifier's own reading gives the links. What it doubts is left out, unless a person has labelled it."""
    evidence, found = [Evidence(each.facts, each.text) for each in texts], []
    for text, own, opinion in zip(texts, evidence, verifier(evidence), strict=True):
        doubtful = [one + other >= DOUBT for one, other in zip(opinion.contradicted, opinion.absent, strict=True)]
        unsure = [] if text.is_marked else [own.words.span(*run) for run in runs(doubtful)]
        unsure = [span for span in unsure if not any(overlap(span, each) for each in text.accepted)]
        links = []
        for fact, group in groupby(range(len(own.words)), opinion.meant.__getitem__):
            words = list(group)
            span = own.words.span(words[0], words[-1] + 1)
            if fact is not None and not any(overlap(span, each) for each in (*unsure, *text.wrong)):
                links.append(Link(*span, (fact,)))
        found.append(Aligned(text.facts, text.text, links, text.wrong, unsure))
    return found


def _tuned(start: Adapter, examples: Sequence[Labelled], device: Any, threads: int | None) -> Adapter:
    with using_threads(threads), tempfile.TemporaryDirectory() as folder:
        network = Network.of(start).to(place := choose_device(device))
        layers = network.deberta.encoder.layer
        torch.nn.ModuleList([network.tags, *layers[: int(len(layers) * (1 - _TUNED_SHARE))]]).requires_grad_(False)
        tokenizer, batch_tokens = str(start.encoder.folder() / "tokenizer.json"), 1000 if place.type == "cpu" else 3000
        rounds = Rounds(
            lambda at: examples[at * _ROUND : (at + 1) * _ROUND], -(-len(examples) // _ROUND), tokenizer, batch_tokens
        )
        tune(network, rounds, _RATE, Path(folder, "checkpoint.safetensors"))
    return Adapter(start.encoder, network.weights(), start.graph)


def _quality(verifier: TrainedVerifier, texts: Sequence[Labelled]) -> Quality:
    evidence, both, total = [Evidence(each.facts, each.text) for each in texts], 0, 0
    stopped: dict[bool, list[bool]] = {True: [], False: []}
    for text, own, opinion in zip(texts, evidence, verifier(evidence), strict=True):
        verified, flagged = Verified(own, opinion), np.zeros(len(text.text), bool)
        for run in runs(verified.flags):
            flagged[slice(*own.words.span(*run))] = True
        flagged, wrong = flagged & (text.labels != UNLABELLED), text.labels > SUPPORTED
        both, total = both + int((flagged & wrong).sum()), total + int(flagged.sum() + wrong.sum())
        stopped[bool(wrong.any())].append(any(each.severity == "error" for each in verified.findings))
    faulty, clean = (100 * sum(stopped[key]) / max(1, len(stopped[key])) for key in (True, False))
    return Quality(200 * both / total if total else 100.0, faulty, clean)
