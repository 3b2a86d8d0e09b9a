"""The column flags as keywords of a function."""

from collections.abc import Iterable, Mapping
from typing import Any, get_type_hints

from dsg.data.columns import Columns
from dsg.errors import check_keywords, conform

#: What `columns=` takes: all the roles, or, as `--columns` does, the names of the columns that become triples.
ColumnChoice = Columns | Mapping[str, Any] | Iterable[str] | None

COLUMN_KEYWORDS = {
    "text_column": "text",
    "subject_column": "subject",
    "id_column": "id",
    "ignore_columns": "ignore",
    "sheet": "sheet",
    "encoding": "encoding",
    "language": "language",
}
_KINDS = get_type_hints(Columns)


def take_columns(columns: ColumnChoice, keywords: dict[str, Any]) -> Columns:
    """The roles that `columns` and the column keywords give. Those keywords are taken out of `keywords`."""
    if isinstance(columns, Columns):
        roles = vars(columns)
    else:
        roles = dict(columns) if isinstance(columns, Mapping) else {"facts": columns}
    check_keywords(roles, _KINDS, "column role")
    given = {role: keywords.pop(keyword, None) for keyword, role in COLUMN_KEYWORDS.items()}
    chosen = {role: value for each in (roles, given) for role, value in each.items() if value is not None}
    return Columns(
        **{role: conform(value, _KINDS[role], f"The column role `{role}`") for role, value in chosen.items()}
    )
