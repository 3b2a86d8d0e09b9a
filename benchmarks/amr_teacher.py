"""Whether the pretrained model's texts for further AMR graphs lift LDGCN.

    python benchmarks/amr_teacher.py [DATA] [--dev] [--graphs N]

The further graphs are clauses of The Little Prince's training graphs. The teacher and the untaught LDGCN are those of
`generators.py amr`, and are trained only if they are not in --work.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace

from command import run
from corpora import add_data_argument
from generators import table
from suites_amr import LDGCN, PRETRAINED, SUITES
from systems import Runner, System

from dsg.data import Example
from dsg.data.parts import part_of

_EDGES = range(2, 9)


def clauses(graph: Example) -> Iterator[Example]:
    """A graph without a text for each predicate below the top, with all that can be reached from it."""
    for top in dict.fromkeys(head for head, role, _ in graph.triples if role in ("ARG0", "ARG1")):
        reached = [top]
        for node in reached:
            reached += [tail for head, _, tail in graph.triples if head == node and tail not in reached]
        edges = [index for index, triple in enumerate(graph.triples) if triple.head in reached]
        if graph.root not in reached and len(edges) in _EDGES:
            yield replace(part_of(graph, edges), id=f"{graph.id}/{top}", root=top, texts=())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--graphs", type=int, default=300, metavar="N", help="default: %(default)s")
    Runner.add_arguments(parser, "generators")
    parser.set_defaults(corpus=None)
    args = parser.parse_args()
    args.work /= "amr"
    train, valid, test = SUITES["amr"].splits(args)
    further = [clause for graph in train for clause in clauses(graph)]
    random.Random(0).shuffle(further)

    alone, test = Runner(args, train, valid), valid if args.dev else test
    taught = System(f"{LDGCN.name}-taught-{args.graphs}", {**LDGCN.training, "teacher": alone.model(PRETRAINED)})
    runners = [(taught, Runner(args, train + further[: args.graphs], valid)), (LDGCN, alone)]
    runs = {system.name: runner.outputs(system, test)[0] for system, runner in runners}
    print(table(runs, {system.name: runner.cost(system) for system, runner in runners}, test, "amr"))


if __name__ == "__main__":
    run(main)
