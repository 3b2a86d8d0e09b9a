"""The column flags of every command that takes data."""

import argparse

from dsg.data import Columns


def add_column_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that `columns_from` reads."""
    group = parser.add_argument_group("columns of a table")
    group.add_argument("--text-column", metavar="NAME", help="the column that holds the text")
    group.add_argument("--subject-column", metavar="NAME", help="the column that names what a row is about")
    group.add_argument("--id-column", metavar="NAME", help="the column that identifies a row")
    group.add_argument("--columns", metavar="A,B", help="the columns that become triples (default: all the others)")
    group.add_argument("--ignore-columns", metavar="A,B", help="columns that do not become triples")


def columns_from(args: argparse.Namespace) -> Columns:
    """The roles that the flags give."""
    facts = tuple(args.columns.split(",")) if args.columns else None
    ignore = tuple(args.ignore_columns.split(",")) if args.ignore_columns else ()
    return Columns(args.text_column, args.subject_column, args.id_column, facts, ignore)
