"""The column flags of every command that takes data."""

import argparse
import csv

from dsg.data import Columns


def add_column_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that `columns_from` reads."""
    group = parser.add_argument_group(
        "columns of a table, or fields of nested records",
        "What you do not name is inferred, and printed. A field is named by its path, such as hours.Monday. "
        "In a list of names, * stands for any characters.",
    )
    group.add_argument("--text-column", metavar="NAME", help="the column that holds the text")
    group.add_argument("--subject-column", metavar="NAME", help="the column that names what a row is about")
    group.add_argument("--id-column", metavar="NAME", help="the column that identifies a row")
    for flag, meaning in {
        "--columns": "the columns that become triples (default: all the others)",
        "--ignore-columns": "columns that do not become triples",
    }.items():
        group.add_argument(flag, metavar="A,B", type=_names, action="extend", help=meaning)
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook (default: the first with a table)")
    group.add_argument("--encoding", metavar="NAME", help="of the data, such as cp1252 or utf-16 (default: UTF-8)")
    group.add_argument("--language", metavar="CODE", help="of the texts to take, where WebNLG data has several: ru")


def columns_from(args: argparse.Namespace) -> Columns:
    """The roles that the flags give."""
    return Columns(
        text=args.text_column,
        subject=args.subject_column,
        id=args.id_column,
        facts=None if args.columns is None else tuple(args.columns),
        ignore=tuple(args.ignore_columns or ()),
        sheet=args.sheet,
        encoding=args.encoding,
        language=args.language,
    )


def _names(text: str) -> list[str]:
    """A name that holds a comma goes in double quotes, as in CSV."""
    return [
        name.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row if name.strip()
    ]
