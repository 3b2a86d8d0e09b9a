import argparse
import json
from dataclasses import asdict

from dsg.cli.columns import add_column_flags, columns_from
from wita_builder.stats import corpus_stats, format_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help="a folder from `wita build`, or any DSG data")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    add_column_flags(parser)


def run(args: argparse.Namespace) -> None:
    corpora = {path: corpus_stats(path, columns_from(args)) for path in args.corpora}
    as_json = {path: asdict(stats) for path, stats in corpora.items()}
    print(json.dumps(as_json, indent=2) if args.json else format_table(corpora))
