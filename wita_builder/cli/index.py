import argparse

from wita_builder.cli.flags import KB_HELP, add_run_flags, execution_from
from wita_builder.index import index_wikidata


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dumps", nargs="+", metavar="WIKIDATA", help="JSON dumps, compressed or not; files or folders")
    parser.add_argument("--kb", required=True, help=KB_HELP)
    parser.add_argument("--language", default="en", metavar="CODE", help="the language of labels (default: en)")
    parser.add_argument("--wiki", metavar="NAME", help="the wiki to build from, if not CODEwiki: simplewiki, say")
    parser.add_argument(
        "--for",
        dest="for_wikipedia",
        nargs="+",
        action="extend",
        default=[],
        metavar="WIKIPEDIA",
        help="keep only what the first sentences of these dumps can use: a small store, with the same pairs",
    )
    add = parser.add_argument_group("each index on a server").add_argument
    add("--shards", type=int, metavar="N", help="primary shards (default: by the size of the dump)")
    add("--replicas", type=int, metavar="N", help="copies of each shard (default: the server's, 1 as a rule)")
    add_run_flags(parser, "entities")


def run(args: argparse.Namespace) -> None:
    index_wikidata(
        args.dumps,
        args.kb,
        language=args.language,
        wiki=args.wiki,
        limit=args.limit,
        for_wikipedia=args.for_wikipedia,
        shards=args.shards,
        replicas=args.replicas,
        execution=execution_from(args),
    )
