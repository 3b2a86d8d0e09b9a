"""jinja2's immutable sandbox, with bounds that turn a runaway template into an error.

The bounds catch mistakes. They do not limit all that one built-in filter can be made to allocate.
"""

import re
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, nodes, pass_context, pass_eval_context
from jinja2.filters import do_replace, sync_do_join
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment, SecurityError

MAX_SIZE = 1_000_000  # characters in a text, and in any string or list on the way to it
MAX_STEPS = 200_000  # turns of loops and calls, for one text
_MAX_BITS = 10_000
# No template can spell these names.
_BUDGET, _COUNTED, _BOUNDED, _WRITTEN = "#budget", "#counted", "#bounded", "#written"
_PADDING = ("center", "ljust", "rjust", "zfill", "expandtabs")


@dataclass
class _Budget:
    """What one text has used."""

    steps: int = 0
    characters: int = 0


class Sandbox(ImmutableSandboxedEnvironment):
    """Reads no files, changes no data, and fails on an undefined name."""

    intercepted_binops = frozenset(["*", "**", "+", "%"])

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined)
        self.filters |= {_COUNTED: _counted, _BOUNDED: _bounded, _WRITTEN: _written}
        self.filters |= {"join": _join, "replace": _replace}
        # These only pad, which one line has no use for, and to any size.
        del self.globals["lipsum"], self.filters["center"], self.filters["indent"]

    def build(self, tree: nodes.Template, filename: str) -> Template:
        """Compile a parsed template, with its loops and output counted and its variables bounded."""
        for node in tree.find_all((nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport)):
            raise TemplateSyntaxError("a template cannot read other files", node.lineno)
        for loop in list(tree.find_all(nodes.For)):
            loop.iter = _filtered(loop.iter, _COUNTED)
        for assignment in list(tree.find_all(nodes.Assign)):
            assignment.node = _filtered(assignment.node, _BOUNDED)
        for output in list(tree.find_all(nodes.Output)):
            output.nodes = [_filtered(part, _WRITTEN) for part in output.nodes]
        tree.set_environment(self)
        return Template.from_code(self, self.compile(tree, filename=filename), self.make_globals(None))

    def run(self, template: Template, variables: dict[str, Any]) -> str:
        """A built template's output."""
        return template.render(variables | {_BUDGET: _Budget()})

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        _step(context)
        if isinstance(function, LoopContext) and args:
            args = (_counted(context, args[0]),)
        if getattr(function, "__name__", "") in _PADDING and args and isinstance(args[0], int):
            _check_size(args[0])
        return _bounded(super().call(context, function, *map(_bounded, args), **kwargs))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "*":
            for items, times in ((left, right), (right, left)):
                if isinstance(items, Sized) and isinstance(times, int):
                    _check_size(len(items) * times)
        elif operator == "**" and isinstance(left, int) and isinstance(right, int):
            _check_bits((left.bit_length() - 1) * right)
        elif operator == "%" and isinstance(left, str):
            _check_size(max(map(int, re.findall(r"%[-+ #]*\.?(\d{1,20})", left)), default=0))
        return _bounded(super().call_binop(context, operator, left, right))


def _filtered(node: Any, name: str) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


@pass_context
def _counted(context: Context, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        _step(context)
        yield item


@pass_context
def _written(context: Context, value: Any) -> str:
    """Counts what is written anywhere, since macros and `set` blocks gather their output before the text gets it."""
    text, budget = str(value), context[_BUDGET]
    budget.characters += len(text)
    _check_size(budget.characters)
    return text


@pass_eval_context
def _join(context: nodes.EvalContext, value: Iterable[Any], d: str = "", attribute: str | int | None = None) -> str:
    items = list(value)
    _check_size(len(items) * len(str(d)))
    return _bounded(sync_do_join(context, items, d, attribute))


@pass_eval_context
def _replace(context: nodes.EvalContext, s: str, old: str, new: str, count: int | None = None) -> str:
    _check_size(str(s).count(str(old)) * len(str(new)))
    return do_replace(context, s, old, new, count)


def _step(context: Context) -> None:
    budget = context[_BUDGET]
    budget.steps += 1
    if budget.steps > MAX_STEPS:
        raise SecurityError(f"the template takes over {MAX_STEPS:,} steps for one text. Shorten its loops")


def _bounded(value: Any) -> Any:
    if isinstance(value, str | list | tuple):
        _check_size(len(value))
    elif isinstance(value, int):
        _check_bits(value.bit_length())
    return value


def _check_size(size: int) -> None:
    if size > MAX_SIZE:
        raise SecurityError(f"the template makes a text or list of over {MAX_SIZE:,} characters or items. Shorten it")


def _check_bits(bits: int) -> None:
    if bits > _MAX_BITS:
        raise SecurityError("the template makes a number of thousands of digits. Check its powers and products")
