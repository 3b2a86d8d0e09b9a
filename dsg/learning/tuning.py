"""The verifier's training loop."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from dsg.auditing.evidence import Evidence
from dsg.auditing.verifier.trained import CLASSES, KEY, POINTER, QUERY, SAID, fact_pooling
from dsg.auditing.verifier.windows import Windows
from dsg.devices import has_bfloat16
from dsg.files import atomic_path
from dsg.files.progress import Progress
from dsg.learning.network import Network
from dsg.learning.spoiling import ABSENT, SUPPORTED, UNLABELLED, UNSUPPORTED, Labelled

Batch = dict[str, Tensor]

_SAID_WEIGHT, _POINTER_WEIGHT = 0.3, 0.1
_WARM_UP, _SECONDS_BETWEEN_SAVES = 0.05, 120


@dataclass
class Rounds(Dataset[list[Batch]]):
    """Training in `count` rounds. `draw` gives a round's examples from its number alone, so a run can be resumed."""

    draw: Callable[[int], Sequence[Labelled]]
    count: int
    tokenizer_file: str
    batch_tokens: int

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, number: int) -> list[Batch]:
        """A round's windows, in batches of like length."""
        windows = sorted((w for each in self.draw(number) for w in self._targets(each)), key=lambda w: len(w["ids"]))
        groups: list[list[dict[str, np.ndarray]]] = [[]]
        for window in windows:
            if groups[-1] and (len(groups[-1]) + 1) * len(window["ids"]) > self.batch_tokens:
                groups.append([])
            groups[-1].append(window)
        random.Random(number).shuffle(groups)
        return [_padded(group) for group in groups if group]

    @cached_property
    def _windows(self) -> Windows:
        return Windows(self.tokenizer_file)

    def _targets(self, example: Labelled) -> Iterator[dict[str, np.ndarray]]:
        evidence = Evidence(example.facts, example.text)
        spans = list(zip(evidence.words.starts, evidence.words.ends, strict=True))
        # One more entry, for the tokens that are of no word.
        labels = np.array([*(example.labels[start:end].max() for start, end in spans), UNLABELLED])
        links = np.array([*(example.links[start:end].max() for start, end in spans), -1])
        for window in self._windows(evidence):
            shown, pooling = fact_pooling(window)
            own_labels, own_links = labels[window.words], links[window.words]
            meant = np.zeros((len(window.ids), len(shown)), bool)
            here = set[int]()
            for link in np.unique(own_links[own_links >= 0]):
                meant[own_links == link] = np.isin(shown, example.meant[link])
                here.update(example.meant[link])
            # Words that state nothing point at no fact. Those of a fault may speak of a fact that no link names.
            meant[:, 0] = ~meant.any(1) & ((own_labels == SUPPORTED) | ((own_labels == ABSENT) & (own_links >= 0)))
            meant &= bool(example.meant)  # A text without links says nothing of this.
            said = [UNLABELLED, *(example.said[at] if at in here or example.said[at] != 1 else 0 for at in shown[1:])]
            targets = {"labels": own_labels, "meant": meant, "said": np.array(said), "pooling": pooling}
            yield {"ids": window.ids, "tags": window.tags, "mask": np.ones(len(window.ids), bool), **targets}


def _padded(windows: Sequence[dict[str, np.ndarray]]) -> Batch:
    batch = {}
    for key, first in windows[0].items():
        shape = np.max([window[key].shape for window in windows], 0)
        padded = np.full(
            (len(windows), *(-(-shape // 8) * 8)), UNLABELLED if key in ("labels", "said") else 0, first.dtype
        )
        for row, window in zip(padded, windows, strict=True):
            row[tuple(map(slice, window[key].shape))] = window[key]
        batch[key] = torch.from_numpy(padded)
    return batch


def loss_of(outputs: Tensor, batch: Batch) -> Tensor:
    """Of the words' classes, of the facts that are said, and of the fact that each word speaks of."""
    labels, said, meant = batch["labels"].long(), batch["said"], batch["meant"]
    chances = outputs[..., CLASSES].log_softmax(-1)  # [batch, tokens, 3]
    chances = torch.cat([chances, chances[..., 1:].logsumexp(-1, keepdim=True)], -1)
    words = -chances.gather(-1, labels.clamp(0, UNSUPPORTED)[..., None])[..., 0]
    of_facts = batch["pooling"] @ outputs  # [batch, facts, outputs]
    facts = functional.binary_cross_entropy_with_logits(of_facts[..., SAID], said.clamp(0).float(), reduction="none")
    scores = outputs[..., QUERY] @ of_facts[..., KEY].mT / POINTER**0.5  # [batch, tokens, facts]
    scores = scores.masked_fill(batch["pooling"].sum(-1)[:, None] == 0, -1e4).log_softmax(-1)
    pointers = -scores.masked_fill(~meant, -1e4).logsumexp(-1)

    def mean(losses: Tensor, known: Tensor) -> Tensor:
        return (losses * known).sum() / known.sum().clamp(1)

    return (
        mean(words, labels >= 0)
        + _SAID_WEIGHT * mean(facts, said >= 0)
        + _POINTER_WEIGHT * mean(pointers, meant.any(-1))
    )


def tune(network: Network, rounds: Rounds, rate: float, checkpoint: Path, workers: int = 0) -> None:
    """Train the parameters that need gradients. A run that finds its `checkpoint` goes on from there."""
    device = next(network.parameters()).device
    trained = {name: each for name, each in network.own_parameters().items() if each.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), rate, (0.9, 0.98), weight_decay=0.05, fused=True)
    done = _resume(checkpoint, trained, optimizer) if checkpoint.exists() else 0
    loader = DataLoader(rounds, None, sampler=range(done, len(rounds)), num_workers=workers, collate_fn=list)
    own = set(network.own_parameters().values())
    for layer in network.train().modules() if has_bfloat16(device) else ():
        if isinstance(layer, torch.nn.Linear) and layer.weight not in own:
            layer.bfloat16()  # Or it would be rounded anew at each step.
    saved = time.monotonic()
    with Progress("Tuning the verifier", len(rounds), "rounds", done) as bar:
        for number, batches in enumerate(loader, done):
            torch.manual_seed(number)
            for step, batch in enumerate(batches):
                share = (number + (step + 0.5) / len(batches)) / len(rounds)
                optimizer.param_groups[0]["lr"] = rate * min(share / _WARM_UP, 1 - share)
                batch = {key: value.to(device, non_blocking=True) for key, value in batch.items()}
                with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
                    outputs = network(network.vectors(batch["ids"]), batch["tags"], batch["mask"].long())
                loss_of(outputs.float(), batch).backward()
                torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
                optimizer.step()
                optimizer.zero_grad()
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                _save(checkpoint, trained, optimizer, number + 1)
                saved = time.monotonic()
            bar.update()
    network.eval()


def _save(path: Path, trained: dict[str, torch.nn.Parameter], optimizer: torch.optim.Optimizer, done: int) -> None:
    tensors = {"done": torch.tensor(done), **{name: each.detach() for name, each in trained.items()}}
    tensors |= {
        f"{name}/{key}": value for name, each in trained.items() for key, value in optimizer.state[each].items()
    }
    with atomic_path(path) as temporary:
        save_file(tensors, temporary)


def _resume(path: Path, trained: dict[str, torch.nn.Parameter], optimizer: torch.optim.Optimizer) -> int:
    tensors = load_file(path)
    for name, tensor in tensors.items():
        name, _, key = name.partition("/")
        if key:
            optimizer.state[trained[name]][key] = tensor.to(trained[name].device)
        elif name in trained:
            trained[name].data.copy_(tensor)
    return int(tensors["done"])
