"""The search's flags, and what fairseq's own flags for generation mean to it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from dsg.errors import DSGError
from dsg.settings import SamplingSettings, SearchSettings, flag

_SHARED = ("beam", "lenpen", "no_repeat_ngram_size")
# Stands for "not given", so that the preset or the checkpoint decides. fairseq 0.12 refuses None for these.
_UNSET = -1
# fairseq's other searches, with the value that leaves each off.
_UNSUPPORTED = {
    "score_reference": False,
    "constraints": None,
    "prefix_size": 0,
    "diverse_beam_groups": -1,
    "diversity_rate": -1,
    "match_source_len": False,
    "print_alignment": False,
    "print_step": False,
    "retain_dropout": False,
    "unnormalized": False,
    "lm_path": None,
}
# fairseq's length flags, with our name for each and its default, which stands for the checkpoint's.
_LENGTHS = {"min_len": ("min_length", 1), "max_len_b": ("max_length", 200)}


def add_search_flags(parser: ArgumentParser) -> None:
    """Add those that the parser lacks, and take fairseq's defaults away."""
    SearchSettings.add_flags(parser, without=[name for name in _SHARED if parser.get_default(name) is not None])
    parser.set_defaults(**dict.fromkeys(_SHARED, _UNSET))


def given_flags(args: Namespace | Mapping[str, Any]) -> dict[str, Any]:
    """The flags, with None for each that was not given. fairseq 0.12 may keep them in a mapping."""
    flags = dict(vars(args) if isinstance(args, Namespace) else args)
    return flags | {name: None for name in _SHARED if flags.get(name) == _UNSET}


def search_settings(saved: SearchSettings, flags: Mapping[str, Any]) -> SearchSettings:
    """The checkpoint's settings under the `given_flags`. A beam that is not given has room for `--nbest`."""
    for name, off in _UNSUPPORTED.items():
        if flags.get(name) not in (off, None):
            raise DSGError(f"DSG's search has no {flag(name)}. See `dsg generate --help` for its flags.")
    lengths = {ours: flags[name] for name, (ours, usual) in _LENGTHS.items() if flags.get(name, usual) != usual}
    return saved.updated({"beam": max(saved.beam, flags.get("nbest", 1))}).updated(flags).updated(lengths)


def sampling_settings(flags: Mapping[str, Any]) -> SamplingSettings:
    """fairseq turns a cut-off off with -1."""
    off = {name: None for name in ("sampling_topk", "sampling_topp") if (flags.get(name) or 0) <= 0}
    return SamplingSettings().updated({**flags, **off})
