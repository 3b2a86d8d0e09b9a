"""The search's flags, three of which fairseq has already."""

from argparse import ArgumentParser, Namespace
from typing import Any

from dsg.settings import SearchSettings

_SHARED = ("beam", "lenpen", "no_repeat_ngram_size")
# Stands for "not given", so that the preset or the checkpoint decides. fairseq 0.12 refuses None for these.
_UNSET = -1


def add_search_flags(parser: ArgumentParser) -> None:
    """Add those that the parser lacks, and take fairseq's defaults away."""
    SearchSettings.add_flags(parser, without=[name for name in _SHARED if parser.get_default(name) is not None])
    parser.set_defaults(**dict.fromkeys(_SHARED, _UNSET))


def given_flags(args: Namespace) -> dict[str, Any]:
    """The flags, with None for each that was not given."""
    return vars(args) | {name: None for name in _SHARED if vars(args).get(name) == _UNSET}
