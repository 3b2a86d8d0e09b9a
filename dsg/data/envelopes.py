"""Tells a JSON object that only wraps a list of rows from a record that has a list among its fields."""

from collections.abc import Mapping, Sequence
from typing import Any

from dsg.data.columns import fold

#: Keys under which a list is the rows, whatever stands beside it.
_ROWS = frozenset({"data", "rows", "records", "examples", "pairs", "samples", "instances"})
#: Keys under which it is the rows if only a title stands beside it: a catalogue's `products`, but not an order's.
_COLLECTIONS = frozenset({"results", "entries", "items", "products", "documents", "hits", "value", "values", "list"})
_TITLES = frozenset({"name", "title", "description", "id"})
#: A key with one of these words is about the file or the response, as `total_count` and `nextPageToken` are.
_ABOUT_THE_FILE = frozenset(
    {
        *("count", "total", "page", "pages", "paging", "pagination", "limit", "offset", "skip", "cursor", "more"),
        *("next", "previous", "prev", "links", "status", "success", "ok", "error", "errors", "message", "code"),
        *("meta", "metadata", "info", "version", "schema", "$schema", "@context", "source", "license", "licence"),
        *("dataset", "split", "language", "generated", "exported", "created", "updated", "timestamp", "took"),
        *("kind", "object", "etag", "query", "request", "comment", "note"),
    }
)


def keys_of_rows(whole: Mapping[str, Any], lists: Sequence[str]) -> list[str]:
    """Which of an object's `lists` of objects hold rows. None does if the object has content of its own."""
    if rows := [key for key in lists if fold(str(key)) in _ROWS or _is_example(whole[key][0])]:
        return rows
    beside = {fold(str(key)) for key, value in whole.items() if key not in lists and not isinstance(value, list)}
    own = {name for name in beside if _ABOUT_THE_FILE.isdisjoint(name.split())}
    is_titled = own <= _TITLES and all(fold(str(key)) in _COLLECTIONS for key in lists)
    return list(lists) if not own or is_titled else []


def _is_example(member: Mapping[str, Any]) -> bool:
    return "triples" in member or (isinstance(member.get("data"), Mapping) and "text" in member)
