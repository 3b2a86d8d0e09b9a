"""Trains the verifier's adapter on the aligned records and on Rel2Text. Run it again, and it goes on where it stopped.

python verifier/train.py --rel2text DATA/rel2text/train.jsonl.xz -o dsg/auditing/verifier/shipped
"""

import argparse
import logging
import random
from dataclasses import dataclass
from pathlib import Path

import torch
from reading import HERE, aligned, records_in

from dsg.auditing.facts import facts_of
from dsg.auditing.verifier.adapter import Adapter, Encoder
from dsg.data import Example, read_examples
from dsg.devices import choose_device, use_threads
from dsg.learning.aligned import Aligned, Link
from dsg.learning.network import Network
from dsg.learning.spoiling import Labelled, Spoiler
from dsg.learning.tuning import Rounds, tune

ROUND = 200
REL2TEXT_SHARE = 0.08
FAVOUR = 3


def linked_whole(example: Example) -> Aligned:
    """Rel2Text has one triple to a sentence, so all that is not the subject's name states it."""
    text, facts = example.texts[0], facts_of(example)
    before, name, _ = text.partition(facts[0].subject) if facts[0].subject else (text, "", "")
    spans = [(0, len(before)), (len(before) + len(name), len(text))]
    return Aligned(facts, text, [Link(start, end, (0,)) for start, end in spans if end - start > 2])


@dataclass
class Draw:
    """The examples of one round."""

    spoiler: Spoiler
    own: list[Aligned]
    rel2text: list[Aligned]
    seed: int
    thrift: float

    def __call__(self, number: int) -> list[Labelled]:
        chance = random.Random(f"{self.seed} {number}")
        # A long record costs more to learn from, so it is drawn less often.
        weights = [min(1.5, (12 / (1 + len(text.facts))) ** self.thrift) for text in self.own]
        others = round(ROUND * REL2TEXT_SHARE) if self.rel2text else 0
        texts = chance.choices(self.own, weights, k=ROUND - others) + chance.choices(
            self.rel2text or self.own, k=others
        )
        return [self.spoiler.spoiled(text, chance) for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder for the adapter and its graph")
    parser.add_argument("--rel2text", help="Rel2Text's training file, as records of `triples` and `text`")
    parser.add_argument("--examples", type=int, default=120_000, help="how many spoiled texts to learn from")
    parser.add_argument("--records", type=int, help="learn from only so many of the records, drawn by chance")
    parser.add_argument("--layers", type=int, help="keep only so many of the encoder's layers")
    parser.add_argument("--start", help="go on from the adapter in this folder, as a further round does")
    parser.add_argument(
        "--favour", nargs="+", default=[], metavar="NAME", help=f"draw these files' records {FAVOUR} times as often"
    )
    parser.add_argument("--dropout", type=float, default=0.0)
    parser.add_argument("--rank", type=int, default=32)
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--batch-tokens", type=int, default=12_000)
    parser.add_argument("--thrift", type=float, default=0.0, help="from 0 to 1: how far to spare long records")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--workers", type=int, default=0, help="processes that spoil texts, which a GPU needs")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    logging.getLogger("dsg.data").setLevel(logging.ERROR)  # It would say of each record how it was read.
    use_threads(args.threads)
    torch.manual_seed(args.seed)

    records = list(records_in(HERE.glob("records/*.jsonl")))
    own = list(map(aligned, random.Random(args.seed).sample(records, args.records or len(records))))
    favoured = list(map(aligned, records_in(HERE / f"records/{name}.jsonl" for name in args.favour)))
    rel2text = list(map(linked_whole, read_examples(args.rel2text))) if args.rel2text else []
    encoder = Encoder()
    draw = Draw(Spoiler(own + rel2text), own + favoured * (FAVOUR - 1), rel2text, args.seed, args.thrift)
    rounds = Rounds(draw, -(-args.examples // ROUND), str(encoder.folder() / "tokenizer.json"), args.batch_tokens)
    network = Network(encoder, args.layers, args.dropout)
    graph, checkpoint = network.graph(), args.output / "checkpoint.safetensors"
    network.adapted(args.rank)
    if args.start:
        network.load_weights(Adapter.load(args.start).weights)
    tune(network.to(choose_device(args.device)), rounds, args.rate, checkpoint, args.workers)
    args.output.mkdir(parents=True, exist_ok=True)
    Adapter(encoder, network.weights(), graph).save(args.output)
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
