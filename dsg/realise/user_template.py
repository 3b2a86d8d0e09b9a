"""Texts from a user's own Jinja template."""

import os
import re
import traceback
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, Undefined, nodes

from dsg.data import Example
from dsg.data.cells import cell_text
from dsg.data.columns import fold
from dsg.data.streams import open_stream
from dsg.data.tables.facts import Row
from dsg.errors import DSGError
from dsg.files import StrPath
from dsg.realise import english
from dsg.realise.sandbox import MAX_SIZE, Sandbox
from dsg.realise.values import answer_of, name_of
from dsg.realise.wording import DateStyle, spell_date

_OWN_NAMES = ("subject", "id", "triples", "row")
_AMOUNT = re.compile(r"([-+−]?)[$€£¥₹₩₽]? ?((?:\d{1,3}(?:,\d{3})+|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?)[^\d,.]*")
_JINJA_NAMES = ("loop", "caller", "varargs", "kwargs", "self")


class UserTemplate:
    """A Jinja template that gives one line for each example. `docs/writing.md` lists what it can use."""

    def __init__(self, path: StrPath) -> None:
        self._path = os.fspath(path)
        with open_stream(path) as stream:
            source = stream.read(MAX_SIZE + 1)
        if not source.strip() or len(source) > MAX_SIZE:
            raise DSGError(
                f"{path} is empty or over {MAX_SIZE:,} characters. Write a template such as {{{{ subject }}}}."
            )
        self.source, self._sandbox = source, Sandbox()
        self._sandbox.filters |= {"article": _article, "list": _list, "date": _date}
        self._sandbox.filters |= {"float": _float, "int": _int}
        self._sandbox.tests |= {
            "true": lambda value: _answer(value) is True,
            "false": lambda value: _answer(value) is False,
        }
        try:
            tree = self._sandbox.parse(source)
            names = list(tree.find_all(nodes.Name))
            self._template = self._sandbox.build(tree, self._path)
        except TemplateSyntaxError as error:
            raise DSGError(
                f"{path}, line {error.lineno}: {str(error.message).rstrip('.')}. Correct the template."
            ) from error
        except (RecursionError, SyntaxError) as error:
            raise DSGError(f"{path} is nested too deeply. Simplify the template.") from error
        self._names = {name.name for name in names}.difference(_OWN_NAMES, _JINJA_NAMES)
        own = {name.name for name in names if name.ctx != "load"} | {macro.name for macro in tree.find_all(nodes.Macro)}
        wanted = self._names.difference(own, self._sandbox.globals)
        # The first line of each name that the data must have, and that no row has had yet.
        self._unseen = {name.name: name.lineno for name in reversed(names) if name.name in wanted}
        for item in tree.find_all((nodes.Getitem, nodes.Getattr)):
            if (name := _column_asked(item)) and "row" not in own:
                self._unseen.setdefault(name, item.lineno)
        self._offered: dict[str, None] = {}

    def render(self, example: Example) -> str:
        """An example's text."""
        row = _Fields(example)
        variables = {name: row[name] for name in self._names if row.has(name) or name not in self._sandbox.globals}
        variables |= {"subject": row.subject, "id": example.id, "triples": example.labelled_triples(), "row": row}
        try:
            return " ".join(self._sandbox.run(self._template, variables).split())
        except Exception as error:  # A template is a program, and can fail in any way.
            lines = [
                line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == self._path
            ]
            place = f"{self._path}, line {lines[-1]}" if lines else self._path
            raise DSGError(f"{place}, for row {example.id!r}: {_explained(error)}") from error

    def checking_names(self, examples: Iterable[Example]) -> Iterator[Example]:
        """Pass the rows on, and refuse a name that none has: at a table's first row, and otherwise after the last."""
        for example in examples:
            if self._unseen:
                row = _Fields(example)
                self._offered |= dict.fromkeys(row)
                self._unseen = {name: line for name, line in self._unseen.items() if not row.has(name)}
                if row.complete:
                    self._refuse_unseen()
            yield example
        self._refuse_unseen()

    def _refuse_unseen(self) -> None:
        if self._unseen and self._offered:
            name, line = min(self._unseen.items(), key=lambda item: item[1])
            offered = list(map(_key, self._offered))
            close = get_close_matches(name.lower(), offered, 1)
            remedy = f"Did you mean {close[0]}?" if close else f"It has {', '.join(offered[:20])}."
            raise DSGError(f"{self._path}, line {line}: the data has no column or relation {name!r}. {remedy}")


@lru_cache(maxsize=1 << 15)
def _key(name: str) -> str:
    """`Screen Size (in)` as `screen_size_in`."""
    return "_".join(re.findall(r"\w+", fold(name))) or name


def _column_asked(node: nodes.Node) -> str | None:
    """The name in `row["Screen size"]` or `row.size`."""
    if (
        isinstance(node, nodes.Getitem | nodes.Getattr)
        and isinstance(node.node, nodes.Name)
        and node.node.name == "row"
    ):
        if isinstance(node, nodes.Getattr):
            return None if hasattr(dict, node.attr) else node.attr
        return str(node.arg.value) if isinstance(node.arg, nodes.Const) else None
    return None


def _explained(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "a macro calls itself without end. Give it a way to stop."
    message = str(error).rstrip(".").replace(_Text.__name__, "text")
    if isinstance(error, TypeError) and "text" in message:
        return f"{message}. Values are text: write `price | float` to calculate or compare."
    return f"{message}." if isinstance(error, TemplateError | DSGError) else f"{message}. Correct the template."


class _Text(str):
    """A value as typed. It is false if it answers no, and a loop sees it as a list of one."""

    answer: bool | None = None

    def __bool__(self) -> bool:
        return len(self) > 0 if self.answer is None else self.answer

    def __eq__(self, other: object) -> bool:
        if isinstance(other, bool):
            return self.answer is other
        return _number(self) == other if isinstance(other, int | float) else str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __mul__(self, other: object) -> str:
        raise TypeError("a text cannot be multiplied")

    __rmul__ = __mul__
    __hash__ = str.__hash__

    def __iter__(self) -> Iterator[str]:
        return iter([self] if len(self) else [])


class _List(list[Any]):
    """Several values, which print as `a, b and c`."""

    conjunction = "and"

    def __str__(self) -> str:
        return english.listed([text for text in map(str, self) if text], self.conjunction)


class _Absent(StrictUndefined):
    """A value that this row lacks. A template can test it, but not print it."""

    __slots__ = ()
    __bool__, __iter__, __len__ = Undefined.__bool__, Undefined.__iter__, Undefined.__len__  # type: ignore[assignment]
    __eq__, __ne__, __hash__ = Undefined.__eq__, Undefined.__ne__, Undefined.__hash__  # type: ignore[assignment]


class _Fields(dict[str, Any]):
    """A row's columns, and the relations of its subject. A name's case, spaces and punctuation do not matter."""

    def __init__(self, example: Example) -> None:
        heads = [head for head, _, _ in example.triples] or example.nodes() or [""]
        subject = example.root or heads[0]
        self.subject = example.label(subject)
        found: dict[str, list[str]] = {relation: [] for _, relation, _ in example.triples}
        for head, relation, tail in example.triples:
            if head == subject and example.label(tail):
                found[relation].append(example.label(tail))
        #: Whether no other row can have other names.
        self.complete = False
        unused: list[str] = []
        if isinstance(row := example.extra, Row):
            roles = row.layout.roles
            self.complete = not (roles.takes_new_keys or roles.triple_lists or roles.attribute_lists or roles.statement)
            for key in row.layout.header:
                cell = row.cells.get(key)
                typed = [] if key in roles.facts or isinstance(cell, bytes) else [cell_text(cell).strip()]
                found.setdefault(roles.facts.get(key, key), typed)
            unused = [*roles.ignored, *roles.withheld]
        # A template may name a column that is ignored, hidden or private, but a loop over `row` does not meet it.
        self._all = {name: _value(name, values) for name, values in found.items()}
        super().__init__({name: value for name, value in self._all.items() if name not in unused})
        self._keys = {_key(name): name for name in reversed(found)}

    def has(self, name: str) -> bool:
        return name in self or _key(name) in self._keys

    def __missing__(self, name: str) -> Any:
        if self.has(name):
            return self._all[name if name in self._all else self._keys[_key(name)]]
        return _absent(name)


def _absent(name: str) -> _Absent:
    return _Absent(f"this row has no {name!r}. Test for it with {{% if ... %}}, or give it a `| default('...')`")


def _value(name: str, values: list[str]) -> _Text | _List | _Absent:
    if len(values) > 1:
        return _List(values)
    if not any(values):
        return _absent(name)
    text = _Text(values[0])
    text.answer = answer_of(name_of(name).words, text)
    return text


def _answer(value: Any) -> Any:
    return value.answer if isinstance(value, _Text) else value


def _number(value: Any) -> float | None:
    """`$1,299.50` and `12 kg` as numbers. `1,5` is none, since only English commas are sure."""
    if isinstance(value, int | float):
        return value
    match = _AMOUNT.fullmatch(str(value))
    return float(match[1].replace("−", "-") + match[2].replace(",", "")) if match else None


def _float(value: Any, default: float | None = None) -> float:
    """Unlike Jinja's own, it gives no 0 for what it cannot read."""
    number = None if isinstance(value, Undefined) and default is not None else _number(value)
    if number is not None:
        return float(number)
    if default is None:
        raise DSGError(f"{str(value)!r} is no number. Correct the value, or give a default, as in `| float(0)`")
    return default


def _int(value: Any, default: int | None = None) -> int:
    whole = isinstance(value, int) or (isinstance(value, str) and value.isdecimal())
    return int(value if whole else _float(value, default))


def _article(value: Any) -> str:
    return english.with_article(str(value))


def _list(values: Any, conjunction: str = "and") -> _List:
    listed = _List(values)
    listed.conjunction = conjunction
    return listed


def _date(value: Any, style: DateStyle = "day-first") -> str:
    if style not in ("day-first", "month-first"):
        raise DSGError(f"a date's style cannot be {style!r}. Give 'day-first' or 'month-first'")
    return spell_date(str(value), style)
