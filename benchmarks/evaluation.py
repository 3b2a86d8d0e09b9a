"""`dsg evaluate` beside published figures and other implementations.

    python -m benchmarks.evaluation [DATA]

Needs the meteor extra, Java and nltk.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sacrebleu
from tabulate import tabulate

from benchmarks.command import need_packages, run
from benchmarks.corpora import add_data_argument, e2e_development, find, webnlg, wita_noisy
from dsg.data import Example, read_examples, read_outputs
from dsg.metrics import evaluate
from dsg.metrics.protocols import PROTOCOLS
from dsg.metrics.ptb import ptb_words

PUBLISHED_BLEU = {
    "seen-cge-lw": 63.70,
    "seen-t5-small": 65.05,
    "seen-bart-base": 62.74,
    "unseen-t5-small": 45.37,
    "unseen-bart-base": 41.53,
}
# sacrebleu's TER takes minutes on the whole set.
PEER_STEP = 5


def published(data: Path, splits: dict[str, list[Example]]) -> None:
    rows = []
    for name, bleu in PUBLISHED_BLEU.items():
        outputs = find(data, f"webnlg/outputs/{name}.txt")
        scores = evaluate(outputs, splits[name.partition("-")[0]], "webnlg", metrics=["bleu", "chrf++"], resamples=0)
        rows.append([name, bleu, scores["bleu"], scores["chrf++"]])
    print(tabulate(rows, ["Outputs", "Published BLEU", "BLEU", "chrF++"], "github", ".2f"), end="\n\n")


def stanford(groups: list[list[str]]) -> dict[int, list[str]]:
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    captions = {row: [{"caption": " ".join(text.split())} for text in texts] for row, texts in enumerate(groups)}
    return PTBTokenizer().tokenize(captions)


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def peers(outputs: list[str], examples: list[Example]) -> None:
    """The e2e protocol on raw references."""
    from nltk.translate.nist_score import corpus_nist
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.meteor.meteor import Meteor
    from pycocoevalcap.rouge.rouge import Rouge

    tokens, tokenised = PROTOCOLS["e2e"].tokens, PROTOCOLS["e2e"].tokenised
    references = [list(example.texts) for example in examples]
    slots = range(max(map(len, references)))
    streams = [[tokenised(texts[slot]) if slot < len(texts) else None for texts in references] for slot in slots]
    coco = stanford(references), stanford([[text] for text in outputs])
    ours = evaluate(outputs, examples, resamples=0)
    _, our_ter_seconds = timed(evaluate, outputs, examples, metrics=["ter"], resamples=0)
    ter, ter_seconds = timed(sacrebleu.corpus_ter, [*map(tokenised, outputs)], streams)
    firsts = [Example(example.id, example.triples, example.texts[:1]) for example in examples]
    nist = corpus_nist([[tokens(texts[0])] for texts in references], [*map(tokens, outputs)])
    meteor = evaluate(outputs, examples, metrics=["meteor"], resamples=0)["meteor"]
    rows = [
        ["TER", "sacrebleu", ours["ter"], ter.score],
        ["NIST, first reference", "nltk", evaluate(outputs, firsts, metrics=["nist"])["nist"], nist],
        ["ROUGE-L", "pycocoevalcap", ours["rouge_l"], Rouge().compute_score(*coco)[0]],
        ["CIDEr", "pycocoevalcap", ours["cider"], Cider().compute_score(*coco)[0]],
        ["METEOR", "pycocoevalcap", meteor, Meteor().compute_score(*coco)[0]],
    ]
    print(tabulate(rows, ["Score", "Peer", "DSG", "The peer"], "github", ".4f"), end="\n\n")
    print(f"TER for {len(outputs)} outputs: {our_ter_seconds:.1f} s of CPU, and {ter_seconds:.1f} s in sacrebleu")


def tokeniser(name: str, examples: list[Example]) -> None:
    texts = [text for example in examples for text in example.texts]
    theirs = stanford([[text] for text in texts])
    equal = sum(ptb_words(text) == theirs[row][0].split() for row, text in enumerate(texts))
    print(f"{name}: {equal / len(texts):.1%} of {len(texts):,} texts get exactly Stanford's tokens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    data = parser.parse_args().data
    splits = webnlg(data)
    published(data, splits)
    need_packages("nltk", "pycocoevalcap")
    outputs = read_outputs(find(data, "webnlg/outputs/seen-t5-small.txt"))
    _, seconds = timed(evaluate, outputs, splits["seen"])
    print(f"All default scores with intervals, for {len(outputs)} outputs: {seconds:.1f} s of CPU", end="\n\n")
    peers(outputs[::PEER_STEP], splits["seen"][::PEER_STEP])
    tokeniser("WebNLG test", splits["seen"] + splits["unseen"])
    tokeniser("WITA", read_examples(wita_noisy(data)))
    tokeniser("E2E development", e2e_development(data))


if __name__ == "__main__":
    run(main)
