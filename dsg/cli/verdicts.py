"""The flags that `dsg audit` and `dsg generate` share for their verdicts."""

import argparse


def add_verdict_flags(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--verifier",
        metavar="MODEL",
        help="verify with this entailment model: a hub name, or a folder such as dsg learn writes",
    )
    group.add_argument("--required", type=_names, metavar="FIELD,...", help="a text that leaves one of these out fails")
    group.add_argument(
        "--optional", type=_names, metavar="FIELD,...", help="a text may leave these out; * is a wildcard"
    )


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
