"""jinja2's immutable sandbox, with bounds that turn a runaway template into an error."""

import re
from collections.abc import Iterable, Iterator, Sized
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, nodes, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, SecurityError

MAX_SIZE = 1_000_000  # characters in a text, and in any string or list on the way to it
MAX_STEPS = 200_000  # turns of loops and calls, for one text
_MAX_BITS = 10_000
# No template can spell these names.
_STEPS, _COUNTED, _BOUNDED = "#steps", "#counted", "#bounded"
_PADDING = ("center", "ljust", "rjust", "zfill", "expandtabs")


class Sandbox(ImmutableSandboxedEnvironment):
    """Reads no files, changes no data, and fails on an undefined name."""

    intercepted_binops = frozenset(["*", "**", "+", "%"])

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined)
        self.filters |= {_COUNTED: _counted, _BOUNDED: pass_context(lambda _, value: _bounded(value))}
        # These only pad, which one line has no use for, and to any size.
        del self.globals["lipsum"], self.filters["center"], self.filters["indent"]

    def build(self, tree: nodes.Template, filename: str) -> Template:
        """Compile a parsed template, with its loops counted and its variables bounded."""
        for node in tree.find_all((nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport)):
            raise TemplateSyntaxError("a template cannot read other files", node.lineno)
        for loop in list(tree.find_all(nodes.For)):
            loop.iter = _filtered(loop.iter, _COUNTED)
        for assignment in list(tree.find_all(nodes.Assign)):
            assignment.node = _filtered(assignment.node, _BOUNDED)
        tree.set_environment(self)
        return Template.from_code(self, self.compile(tree, filename=filename), self.make_globals(None))

    def run(self, template: Template, variables: dict[str, Any]) -> str:
        """A built template's output."""
        parts, size = [], 0
        for part in template.generate(variables | {_STEPS: iter(range(MAX_STEPS))}):
            parts.append(part)
            _check_size(size := size + len(part))
        return "".join(parts)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        _step(context)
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


def _step(context: Context) -> None:
    if next(context[_STEPS], None) is None:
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
