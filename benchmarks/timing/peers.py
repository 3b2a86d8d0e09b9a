"""Stock fairseq and CTranslate2 on the same subwords and at the same size as DSG, for speed.py."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from dsg.data import read_examples
from dsg.data.example import pairs
from dsg.features.featuriser import Featuriser
from dsg.generating.assets import Assets

BEAM, LENGTH, BATCH, DROPOUT = 3, 30, 128, 0.1

# CTranslate2 needs as many heads in the encoder as in the decoder. That makes the peers no slower.
ARCHITECTURE = [
    *["--arch=transformer", "--share-all-embeddings", "--encoder-normalize-before", "--decoder-normalize-before"],
    *["--encoder-embed-dim=256", "--encoder-ffn-embed-dim=512", "--encoder-layers=2", "--encoder-attention-heads=4"],
    *["--decoder-embed-dim=256", "--decoder-ffn-embed-dim=512", "--decoder-layers=4", "--decoder-attention-heads=4"],
    *["--criterion=label_smoothed_cross_entropy", "--label-smoothing=0.1", f"--dropout={DROPOUT}"],
    *["--optimizer=adam", "--adam-betas=(0.9,0.98)", "--lr-scheduler=inverse_sqrt", "--warmup-updates=20"],
]


def program(name: str, *arguments: object) -> list[str]:
    return [str(Path(sys.executable).with_name(name)), *map(str, arguments)]


def run(command: Sequence[str]) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout + done.stderr


def binarise(prepared: Path, folder: Path) -> None:
    """Write a prepared folder's linearised triples and texts as a stock data set, with subword ids as the words."""
    assets = Assets.load(prepared)
    featuriser = Featuriser(assets.tokenizer, assets.wording)
    folder.mkdir()
    (folder / "words").write_text("".join(f"{index} 1\n" for index in range(4, len(assets.tokenizer.pieces))))
    for split in ("train", "valid", "test"):
        examples = read_examples(prepared / f"{split}.jsonl")
        examples = examples if split == "test" else pairs(examples)
        sources = [featuriser(example)["tokens"][:-1] for example in examples]
        targets = [assets.tokenizer.encode(assets.wording.text(example.texts[0])).ids for example in examples]
        for side, rows in (("src", sources), ("tgt", targets)):
            (folder / f"{split}.{side}").write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
    splits = [f"--{split}pref={folder / split}" for split in ("train", "valid", "test")]
    options = ["-s", "src", "-t", "tgt", "--joined-dictionary", f"--srcdict={folder}/words", f"--destdir={folder}"]
    run(program("fairseq-preprocess", *splits, *options))


def fairseq_rate(folder: Path, checkpoint: Path, device: str) -> float:
    """Sentences a second as fairseq reports them, which counts its search alone."""
    flags = [f"--beam={BEAM}", f"--batch-size={BATCH}", f"--min-len={LENGTH}", f"--max-len-b={LENGTH}", "--quiet"]
    flags += ["--cpu"] if device == "cpu" else ["--fp16"]
    log = run(program("fairseq-generate", folder, f"--path={checkpoint}", "--num-workers=0", *flags))
    return float(re.findall(r"([\d.]+) sentences/s", log)[0])


def ctranslate2_rates(folder: Path, checkpoint: Path, threads: int) -> dict[str, float]:
    """Sentences a second for each type of number, in a process of its own, since it brings its own OpenMP."""
    if not (folder / "ctranslate2").exists():
        flags = [f"--model_path={checkpoint}", f"--data_dir={folder}", f"--output_dir={folder}/ctranslate2"]
        run([sys.executable, "-m", "ctranslate2.converters.fairseq", *flags])
    return json.loads(run([sys.executable, __file__, str(folder), str(threads)]).splitlines()[0])


def _time_ctranslate2(folder: Path, threads: int) -> dict[str, float]:
    """A trial on a part of the inputs chooses how it divides its threads, and its batch size."""
    sys.modules["torch"] = sys.modules["transformers"] = None  # type: ignore[assignment]
    import ctranslate2

    def rate(sources: list[list[str]], kind: str, setting: tuple[int, int]) -> float:
        workers, batch = setting
        split = {"inter_threads": workers, "intra_threads": threads // workers}
        translator = ctranslate2.Translator(str(folder / "ctranslate2"), compute_type=kind, **split)
        lengths = {"min_decoding_length": LENGTH, "max_decoding_length": LENGTH + 1}
        started = time.perf_counter()
        translator.translate_batch(sources, beam_size=BEAM, max_batch_size=batch, **lengths)
        return len(sources) / (time.perf_counter() - started)

    sources = [line.split() for line in (folder / "test.src").read_text().splitlines()]
    alike = sorted(sources, key=len)[len(sources) // 3 :][: 64 * threads]
    best = max({(threads, 16), (threads, 32), (threads, 64), (1, BATCH)}, key=partial(rate, alike, "int8"))
    return {kind: rate(sources, kind, best) for kind in ("float32", "int8")}


if __name__ == "__main__":
    print(json.dumps(_time_ctranslate2(Path(sys.argv[1]), int(sys.argv[2]))))
