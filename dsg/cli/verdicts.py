"""The flags that say how texts are judged. Every command that gives verdicts takes them."""

import argparse


def add_judging_flags(parser: argparse.ArgumentParser, verify: str | None) -> argparse._ActionsContainer:
    """`verify` is the help of `--verify`. `dsg generate` gives None, since it declares that and `--device` itself."""
    group = parser.add_argument_group("judging")
    if verify:
        group.add_argument("--verify", action=argparse.BooleanOptionalAction, help=verify)
    group.add_argument(
        "--verifier",
        metavar="MODEL",
        help="another verifier: a folder from dsg learn, a chat or entailment model, or a server's URL",
    )
    group.add_argument(
        "--model-name", metavar="NAME", help="the model to ask for at a server's URL; its key is in DSG_API_KEY"
    )
    group.add_argument("--glossary", metavar="FILE", help="TOML: aliases, allowed and banned phrases, required fields")
    group.add_argument("--required", type=_names, metavar="FIELD,...", help="a text that leaves one of these out fails")
    group.add_argument(
        "--optional", type=_names, metavar="FIELD,...", help="a text may leave these out; * is a wildcard"
    )
    group.add_argument("--strict", action="store_true", default=None, help="also doubt every word that the data lacks")
    if verify:
        group.add_argument(
            "--learn",
            action=argparse.BooleanOptionalAction,
            help="excuse wordings that the data's texts share (default: off)",
        )
        group.add_argument("--device", help="for another verifier: auto (a GPU if there is one), cpu or cuda:N")
        group.add_argument("--threads", type=int, metavar="N", help="the verifier's CPU threads (default: one a core)")
    return group


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
