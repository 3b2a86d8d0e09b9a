import argparse

from wita_builder.cli.flags import WIKIPEDIA_HELP, add_run_flags, execution_from
from wita_builder.sentences import extract_sentences


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dumps", nargs="+", metavar="WIKIPEDIA", help=WIKIPEDIA_HELP)
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="JSON lines (default: standard output)")
    parser.add_argument("--language", metavar="CODE", help="the wiki's language (default: as the dump says)")
    add_run_flags(parser, "articles")


def run(args: argparse.Namespace) -> None:
    extract_sentences(args.dumps, args.output, language=args.language, limit=args.limit, execution=execution_from(args))
