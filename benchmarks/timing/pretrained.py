"""Flan-T5-base against transformers and CTranslate2, on WebNLG's development set.

    python -m benchmarks.timing.pretrained [DATA] [--json] [--model FOLDER] [--inputs N] [--threads N]

Decoding takes inputs of the mean length, so that no side pads, with a beam of 4. Every side must end each text at the
length of its reference. In the `even` figures all texts have the mean length instead, which spares transformers the
finished inputs that it keeps in a batch; CTranslate2 can be held only to that. Without --model, the backbone is
untuned, which changes no timing and makes its BLEU meaningless.

Loading and a first call are not timed. With one thread on a CPU, times are CPU times. Otherwise use a quiet machine.
"""

import argparse
import json
import logging
import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from sacrebleu import corpus_bleu
from torch import Tensor

import dsg
from benchmarks.command import need_packages, run
from benchmarks.corpora import add_data_argument, webnlg
from benchmarks.timing import peers
from dsg.data.example import Example, pairs
from dsg.devices import use_threads
from dsg.features.backbone import DEFAULT_BACKBONE
from dsg.features.batches import Batch
from dsg.generating import model_folder
from dsg.generating.assets import Assets
from dsg.generating.model import Model
from dsg.models.network import Network
from dsg.models.pretrained import load_backbone_weights
from dsg.search.seams import Selection
from dsg.training.presets import PRESETS

BEAM, INPUTS, GENERATE_BATCHES = 4, 32, (16, 32, 64)

Timer = Callable[[Callable[[], Any]], float]


def measure_decoding(args: argparse.Namespace) -> dict[str, float]:
    """`args` has `data`, `threads`, `device` and `model`, and may have `inputs`."""
    corpus, seconds = webnlg(args.data), _timer(args)
    with tempfile.TemporaryDirectory() as work:
        model = dsg.load(args.model or untuned(corpus["train"], Path(work, "model")), args.device)
        examples = typical(model, corpus["dev"], getattr(args, "inputs", INPUTS))
        return decoding_quality(model, examples) | decoding(model, examples, seconds, args.threads, Path(work))


def _timer(args: argparse.Namespace) -> Timer:
    need_packages("transformers")
    use_threads(args.threads)
    clock = time.process_time if args.threads == 1 and args.device == "cpu" else time.perf_counter

    def seconds(work: Callable[[], Any]) -> float:
        started = clock()
        work()
        return clock() - started

    return seconds


def untuned(train: Sequence[Example], folder: Path, backbone: str = DEFAULT_BACKBONE) -> Path:
    """A folder of the pretrained preset, as it is before the first update."""
    settings = PRESETS["pretrained"].updated({"backbone": backbone})
    assets = Assets.learn(pairs(train[:: 1 + len(train) // 100]), settings.data)
    assert assets.backbone
    torch.manual_seed(0)
    model = Model(settings.model, settings.search, assets, None)
    load_backbone_weights(model.network, assets.tokenizer, assets.backbone)
    model_folder.save(model, folder, {})
    return folder


def typical(model: Model, examples: Sequence[Example], count: int) -> list[Example]:
    """The `count` examples whose data is nearest to the mean length."""
    lengths = [len(model.featuriser(example)["tokens"]) for example in examples]
    mean = statistics.mean(lengths)
    return [examples[at] for at in sorted(range(len(examples)), key=lambda at: abs(lengths[at] - mean))[:count]]


def decoding_quality(model: Model, examples: Sequence[Example]) -> dict[str, float]:
    """The default path's own texts against those of the same weights in plain float32."""
    plain = Model(model.settings, model.search_settings, model.assets, model.estimator)
    plain.network.load_state_dict(model.network.state_dict())
    texts = [each.generate(examples, beam=BEAM, verify=False, max_length=64) for each in (model, plain)]
    most = max(len(example.texts) for example in examples)
    references = [[example.texts[at % len(example.texts)] for example in examples] for at in range(most)]
    ours, exact = (corpus_bleu(each, references).score for each in texts)
    verdicts = ([row.verdict for row in dsg.audit(examples, each, verify=False)] for each in texts)
    return {
        "pretrained_bleu_change": ours - exact,
        "pretrained_same_text": _same(*texts),
        "pretrained_same_verdict": _same(*verdicts),
    }


def decoding(model: Model, examples: Sequence[Example], seconds: Timer, threads: int, work: Path) -> dict[str, float]:
    """Inputs a second, and their ratios to transformers'."""
    peer = Generate(model)
    sources = [peer.source(model.featuriser(example)["tokens"]) for example in examples]
    lengths = [len(model.featuriser.target(example, example.texts[0]).ids) for example in examples]
    even = [round(statistics.mean(lengths))] * len(examples)
    peer(sources[:1], [1], 1)

    def rate(decode: Callable[..., Any], *arguments: Any) -> float:
        return len(examples) / seconds(partial(decode, *arguments))

    sizes = [size for size in GENERATE_BATCHES if size <= len(examples)] or [len(examples)]
    theirs = {size: rate(peer, sources, lengths, size) for size in sizes}
    ours = rate(generate_to_lengths, model, examples, lengths)
    theirs_even, ours_even = rate(peer, sources, even, sizes[-1]), rate(generate_to_lengths, model, examples, even)
    print("transformers' inputs a second, by batch size:", theirs, file=sys.stderr)
    results = {
        "pretrained_ratio": ours / max(theirs.values()),
        "pretrained_per_second": ours,
        "transformers_per_second": max(theirs.values()),
        "pretrained_even_ratio": ours_even / theirs_even,
        "pretrained_even_per_second": ours_even,
        "transformers_even_per_second": theirs_even,
    }
    if peer.model.device.type == "cpu" and find_spec("ctranslate2"):
        pieces = [peer.tokenizer.convert_ids_to_tokens(source) for source in sources]
        for kind, found in ctranslate2_rates(peer.name, pieces, even[0], threads, work).items():
            results[f"pretrained_ctranslate2_{kind}_even_ratio"] = found / theirs_even
            results[f"pretrained_ctranslate2_{kind}_even_per_second"] = found
    return results


def _end_where(scores: Tensor, due: Tensor, eos: int) -> Tensor:
    """Leave the rows that are `due` only the end, and the others anything but that."""
    scores[..., eos] = -math.inf
    if due.any():
        scores[due] = -1e4
        scores[due, ..., eos] = 0
    return scores


@dataclass
class _Ending:
    """A network's state, and the subwords that each input has yet to write."""

    state: Any
    left: Tensor

    def select(self, selection: Selection) -> None:
        self.state.select(selection)
        self.left = selection.kept(self.left) - 1


@dataclass
class _ToLengths:
    network: Network
    lengths: list[int]
    eos: int

    def start(self, batch: Batch) -> _Ending:
        return _Ending(self.network.start(batch), torch.tensor(self.lengths, device=batch["tokens"].device))

    def step(self, ending: _Ending, tokens: Tensor) -> Tensor:
        return _end_where(self.network.step(ending.state, tokens), ending.left == 0, self.eos)


def generate_to_lengths(model: Model, examples: Sequence[Example], lengths: Sequence[int]) -> list[int]:
    """`generate` with its usual batches and scorers, but for where each text ends. Returns their lengths."""
    numbered, search = [replace(example, id=str(at)) for at, example in enumerate(examples)], model.search
    written = [0] * len(examples)

    def held(group: Sequence[Example], *arguments: Any) -> Any:
        own = [lengths[int(example.id)] for example in group]
        found = search(group, *arguments, decoder=_ToLengths(model.network, own, model.assets.tokenizer.eos))
        for example, (best, *_) in zip(group, found, strict=True):
            written[int(example.id)] = len(best.tokens) - 1
        return found

    with patch.object(model, "search", held):
        model.generate(numbered, beam=BEAM, verify=False, max_length=max(lengths) + 1)
    return written


class Generate:
    """transformers' `generate` in float32, on a model's backbone."""

    def __init__(self, model: Model) -> None:
        import transformers

        if not (backbone := model.assets.backbone):
            raise dsg.DSGError("--model must be a folder of the pretrained preset.")
        self.name, self.eos, self.size = backbone.name, backbone.eos, backbone.size
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(self.name)
        self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(self.name, dtype="float32")
        self.model.to(model.network.source_embedding.weight.device)

    def source(self, ids: Sequence[int]) -> list[int]:
        """Our subwords, with the unknown one for those that we add."""
        return [
            int(index) if index < min(self.size, len(self.tokenizer)) else self.tokenizer.unk_token_id for index in ids
        ]

    @torch.inference_mode()
    def __call__(self, sources: Sequence[list[int]], lengths: Sequence[int], size: int) -> list[list[int]]:
        """The outputs, in the order of their inputs' lengths."""
        order, outputs = sorted(range(len(sources)), key=lambda at: len(sources[at])), []
        for first in range(0, len(order), size):
            group = order[first : first + size]
            batch = self.tokenizer.pad({"input_ids": [sources[at] for at in group]}, return_tensors="pt")
            ends = torch.tensor([lengths[at] + 1 for at in group], device=self.model.device).repeat_interleave(BEAM)
            outputs += self.model.generate(
                **batch.to(self.model.device),
                num_beams=BEAM,
                early_stopping=True,
                max_new_tokens=int(ends.max()),
                logits_processor=[lambda ids, scores, ends=ends: _end_where(scores, ends == ids.shape[1], self.eos)],
            ).tolist()
        return outputs


# In a process of its own, since CTranslate2 brings its own OpenMP. Each thread gets a batch, as in DSG.
_CTRANSLATE2 = """
import json, sys, time
sys.modules["torch"] = sys.modules["transformers"] = None
import ctranslate2

folder, kind, (threads, beam, length) = sys.argv[1], sys.argv[2], map(int, sys.argv[3:])
with open(folder + ".json") as file:
    sources = json.load(file)
translator = ctranslate2.Translator(folder, compute_type=kind, inter_threads=threads, intra_threads=1)
translator.translate_batch(sources[:1], max_decoding_length=1)
clock = time.process_time if threads == 1 else time.perf_counter
started, size = clock(), min(64, -(-len(sources) // threads))
lengths = {"min_decoding_length": length, "max_decoding_length": length + 1}
translator.translate_batch(sources, beam_size=beam, max_batch_size=size, **lengths)
print(len(sources) / (clock() - started))
"""


def ctranslate2_rates(name: str, sources: list[list[str]], length: int, threads: int, work: Path) -> dict[str, float]:
    """Inputs a second in float32 and in int8."""
    folder = work / "ctranslate2"
    peers.run(peers.program("ct2-transformers-converter", f"--model={name}", f"--output_dir={folder}"))
    folder.with_suffix(".json").write_text(json.dumps(sources))
    command, numbers = [sys.executable, "-c", _CTRANSLATE2, str(folder)], list(map(str, (threads, BEAM, length)))
    return {kind: float(peers.run([*command, kind, *numbers]).split()[0]) for kind in ("float32", "int8")}


def _same(one: Sequence[str], other: Sequence[str]) -> float:
    return statistics.fmean(a == b for a, b in zip(one, other, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--model", type=Path, help="a trained folder of the pretrained preset")
    parser.add_argument("--inputs", type=int, default=INPUTS, help="how many to decode")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    args = parser.parse_args()
    logging.getLogger("dsg").setLevel(logging.ERROR)  # An untuned model's texts may reach the length limit.
    results = {name: round(value, 4) for name, value in measure_decoding(args).items()}
    print(json.dumps(results) if args.json else "\n".join(f"{name:48}{value}" for name, value in results.items()))


if __name__ == "__main__":
    run(main)
