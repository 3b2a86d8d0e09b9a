"""The flags of every command that reads dumps."""

import argparse

from wita_builder.pipeline.runner import Execution

WIKIPEDIA_HELP = "XML dumps or WikiExtractor's output, compressed or not; files or folders"
KB_HELP = "a file (embedded store), or the URL of an Elasticsearch or OpenSearch server with an optional /NAME"


def add_run_flags(parser: argparse.ArgumentParser, unit: str) -> None:
    """Add `--limit` and the flags that `execution_from` reads."""
    group = parser.add_argument_group("running (an interrupted command resumes when it is given again)")
    group.add_argument("--limit", type=int, metavar="N", help=f"a trial on the first N {unit}")
    group.add_argument("--workers", type=int, default=1, metavar="N", help="local processes (default: 1)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster of this scheduler")
    group.add_argument("--work-dir", metavar="DIR", help="where shards are kept (default: with the output)")
    group.add_argument("--keep-shards", action="store_true", help="keep the shards of a finished run for the next")


def execution_from(args: argparse.Namespace) -> Execution:
    """Where the flags say to run."""
    return Execution(args.workers, args.scheduler, args.work_dir, args.keep_shards)
