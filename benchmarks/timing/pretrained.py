"""Flan-T5-base against transformers and CTranslate2, on WebNLG's development set.

    python -m benchmarks.timing.pretrained [DATA] [--json] [--model FOLDER] [--inputs N] [--threads N] [--ctranslate2]

Decoding takes inputs of the mean length, so that no side pads, with a beam of 4. Every side must end each text at the
length of its reference. In the `even` figures all texts have the mean length instead, which spares transformers the
finished inputs that it keeps in a batch. CTranslate2 can be held only to that, and both it and DSG then run in int8.
Without --model, the backbone is untuned, which changes no timing and makes its BLEU meaningless.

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
from dsg.features.backbone import DEFAULT_BACKBONE, Backbone
from dsg.features.batches import Batch, collate
from dsg.generating import model_folder
from dsg.generating.assets import Assets
from dsg.generating.model import Model
from dsg.models.pretrained import load_backbone_weights
from dsg.search.seams import Decoder, Selection
from dsg.training.presets import PRESETS

BEAM, INPUTS, GENERATE_BATCHES = 4, 32, (16, 32, 64)

Timer = Callable[[Callable[[], Any]], float]


def measure_decoding(args: argparse.Namespace) -> dict[str, float]:
    """`args` has `data`, `threads`, `device` and `model`, and may have `inputs`."""
    corpus, seconds = webnlg(args.data), _timer(args)
    with tempfile.TemporaryDirectory() as work:
        model = dsg.load(args.model or untuned(corpus["train"], Path(work, "model")), args.device)
        examples = typical(model, corpus["dev"], getattr(args, "inputs", INPUTS))
        return decoding_quality(model, examples, "pretrained") | decoding(model, examples, seconds)


def against_ctranslate2(args: argparse.Namespace) -> dict[str, float]:
    """`args` is as for `measure_decoding`, and may have `rounds`."""
    need_packages("ctranslate2")
    corpus, seconds = webnlg(args.data), _timer(args)
    with tempfile.TemporaryDirectory() as work:
        model = dsg.load(args.model or untuned(corpus["train"], Path(work, "model")), "cpu", int8=True)
        examples = typical(model, corpus["dev"], getattr(args, "inputs", INPUTS))
        peer, length = _CTranslate2(model, examples, Path(work)), round(statistics.mean(_lengths(model, examples)))
        quality, ours, theirs = decoding_quality(model, examples, "pretrained_int8"), [], []
        for _ in range(getattr(args, "rounds", 1)):
            ours.append(
                len(examples) / seconds(partial(generate_to_lengths, model, examples, [length] * len(examples)))
            )
            theirs.append(peer.rate(length, args.threads))
    return quality | {
        "pretrained_over_ctranslate2_ratio": statistics.median(a / b for a, b in zip(ours, theirs, strict=True)),
        "pretrained_int8_per_second": statistics.median(ours),
        "pretrained_ctranslate2_per_second": statistics.median(theirs),
    }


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


def _lengths(model: Model, examples: Sequence[Example]) -> list[int]:
    return [len(model.featuriser.target(example, example.texts[0]).ids) for example in examples]


def decoding_quality(model: Model, examples: Sequence[Example], name: str) -> dict[str, float]:
    """A loaded model's own texts against those of the same weights in plain float32."""
    plain = Model(model.settings, model.search_settings, model.assets, model.estimator)
    plain.network.load_state_dict(model.network.state_dict())
    texts = [each.generate(examples, beam=BEAM, verify=False, max_length=64) for each in (model, plain)]
    most = max(len(example.texts) for example in examples)
    references = [[example.texts[at % len(example.texts)] for example in examples] for at in range(most)]
    ours, exact = (corpus_bleu(each, references).score for each in texts)
    verdicts = ([row.verdict for row in dsg.audit(examples, each, verify=False)] for each in texts)
    return {
        f"{name}_bleu_change": ours - exact,
        f"{name}_same_next_subword": _same(*(_likeliest(each, examples) for each in (model, plain))),
        f"{name}_same_text": _same(*texts),
        f"{name}_same_verdict": _same(*verdicts),
    }


@torch.inference_mode()
def _likeliest(model: Model, examples: Sequence[Example]) -> list[int]:
    """The model's choice at each place of the references, which says something even of an untuned backbone."""
    tokenizer, decoder, device = model.assets.tokenizer, model._decoder, model._device
    targets = [torch.tensor([tokenizer.start, *model.featuriser.target(e, e.texts[0]).ids]) for e in examples]
    batch = collate([model.featuriser(example) for example in examples], tokenizer.pad)
    state = decoder.start({name: values.to(device) for name, values in batch.items()})
    steps = torch.nn.utils.rnn.pad_sequence(targets).to(device)  # [steps, inputs]
    chosen = torch.cat([decoder.step(state, tokens[:, None]).argmax(2) for tokens in steps], dim=1).tolist()
    return [token for row, target in zip(chosen, targets, strict=True) for token in row[: len(target)]]


def decoding(model: Model, examples: Sequence[Example], seconds: Timer) -> dict[str, float]:
    """Inputs a second, and their ratios to transformers'."""
    peer = Generate(model)
    sources, lengths = _sources(model, examples, peer.tokenizer), _lengths(model, examples)
    even = [round(statistics.mean(lengths))] * len(examples)
    peer(sources[:1], [1], 1)

    def rate(decode: Callable[..., Any], *arguments: Any) -> float:
        return len(examples) / seconds(partial(decode, *arguments))

    sizes = [size for size in GENERATE_BATCHES if size <= len(examples)] or [len(examples)]
    theirs = {size: rate(peer, sources, lengths, size) for size in sizes}
    ours = rate(generate_to_lengths, model, examples, lengths)
    theirs_even, ours_even = rate(peer, sources, even, sizes[-1]), rate(generate_to_lengths, model, examples, even)
    print("transformers' inputs a second, by batch size:", theirs, file=sys.stderr)
    return {
        "pretrained_ratio": ours / max(theirs.values()),
        "pretrained_per_second": ours,
        "transformers_per_second": max(theirs.values()),
        "pretrained_even_ratio": ours_even / theirs_even,
        "pretrained_even_per_second": ours_even,
        "transformers_even_per_second": theirs_even,
    }


def _backbone(model: Model) -> Backbone:
    if not model.assets.backbone:
        raise dsg.DSGError("--model must be a folder of the pretrained preset.")
    return model.assets.backbone


def _sources(model: Model, examples: Sequence[Example], tokenizer: Any) -> list[list[int]]:
    """Our subwords, with the backbone's unknown one for those that we add."""
    known, rows = min(_backbone(model).size, len(tokenizer)), [model.featuriser(each)["tokens"] for each in examples]
    return [[int(index) if index < known else tokenizer.unk_token_id for index in row] for row in rows]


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
    decoder: Decoder
    lengths: list[int]
    eos: int

    def start(self, batch: Batch) -> _Ending:
        return _Ending(self.decoder.start(batch), torch.tensor(self.lengths, device=batch["tokens"].device))

    def step(self, ending: _Ending, tokens: Tensor) -> Tensor:
        return _end_where(self.decoder.step(ending.state, tokens), ending.left == 0, self.eos)


def generate_to_lengths(model: Model, examples: Sequence[Example], lengths: Sequence[int]) -> list[int]:
    """`generate` with its usual batches and scorers, but for where each text ends. Returns their lengths."""
    numbered, search = [replace(example, id=str(at)) for at, example in enumerate(examples)], model.search
    written = [0] * len(examples)

    def held(group: Sequence[Example], *arguments: Any) -> Any:
        own = [lengths[int(example.id)] for example in group]
        found = search(group, *arguments, decoder=_ToLengths(model._decoder, own, model.assets.tokenizer.eos))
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

        name, self.eos = _backbone(model).name, _backbone(model).eos
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, dtype="float32")
        self.model.to(model.network.source_embedding.weight.device)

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


# In a process of its own, since CTranslate2 brings its own OpenMP. Each thread gets a batch, or all share one.
_CTRANSLATE2 = """
import json, sys, time
sys.modules["torch"] = sys.modules["transformers"] = None
import ctranslate2

folder, (threads, workers, beam, length) = sys.argv[1], map(int, sys.argv[2:])
with open(folder + ".json") as file:
    sources = json.load(file)
split = {"inter_threads": workers, "intra_threads": threads // workers}
translator = ctranslate2.Translator(folder, compute_type="int8", **split)
translator.translate_batch(sources[:1], max_decoding_length=1)
clock = time.process_time if threads == 1 else time.perf_counter
started, size = clock(), min(64, -(-len(sources) // workers))
lengths = {"min_decoding_length": length, "max_decoding_length": length + 1}
translator.translate_batch(sources, beam_size=beam, max_batch_size=size, **lengths)
print(len(sources) / (clock() - started))
"""


class _CTranslate2:
    """A model's backbone in int8, with the same inputs."""

    def __init__(self, model: Model, examples: Sequence[Example], work: Path) -> None:
        import transformers

        name, self._folder = _backbone(model).name, work / "ctranslate2"
        flags = f"--model={name}", f"--output_dir={self._folder}", "--quantization=int8"
        peers.run([sys.executable, "-m", "ctranslate2.converters.transformers", *flags])
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        pieces = list(map(tokenizer.convert_ids_to_tokens, _sources(model, examples, tokenizer)))
        self._folder.with_suffix(".json").write_text(json.dumps(pieces))

    def rate(self, length: int, threads: int) -> float:
        """Inputs a second, with the better way to divide the threads."""
        command = [sys.executable, "-c", _CTRANSLATE2, str(self._folder), str(threads)]
        runs = (peers.run([*command, str(workers), str(BEAM), str(length)]) for workers in {1, threads})
        return max(float(output.split()[0]) for output in runs)


def _same(one: Sequence[object], other: Sequence[object]) -> float:
    return statistics.fmean(a == b for a, b in zip(one, other, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--model", type=Path, help="a trained folder of the pretrained preset")
    parser.add_argument("--ctranslate2", action="store_true", help="compare with that, and not with transformers")
    parser.add_argument("--inputs", type=int, default=INPUTS, help="how many to decode")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    args = parser.parse_args()
    logging.getLogger("dsg").setLevel(logging.ERROR)  # An untuned model's texts may reach the length limit.
    measure = against_ctranslate2 if args.ctranslate2 else measure_decoding
    results = {name: round(value, 4) for name, value in measure(args).items()}
    print(json.dumps(results) if args.json else "\n".join(f"{name:48}{value}" for name, value in results.items()))


if __name__ == "__main__":
    run(main)
