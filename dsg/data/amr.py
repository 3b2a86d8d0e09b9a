"""AMR graphs in PENMAN notation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from dsg.data.cells import excerpt
from dsg.data.example import Example, Triple
from dsg.data.limits import MAX_DEPTH, MAX_LINE
from dsg.data.places import at
from dsg.data.records import to_texts
from dsg.data.streams import Stream
from dsg.data.triples import check_count
from dsg.errors import DSGError

_STRING = r'"(?:[^"\\]|\\.)*"'
_BRACKET = re.compile(rf'{_STRING}|".*|(?<!\S)#.*|([()])')
_ALIGNMENT = re.compile(r"~(?:[a-z]\.?)?\d+(?:,\d+)*$")
_SENSE = re.compile(r"-\d\d+$")
_VARIABLE = re.compile(r"[a-z]\d*")


@dataclass
class _Block:
    """The lines of one graph, and what its comments say."""

    metadata: dict[str, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    start: int = 0
    depth: int = 0
    size: int = 0

    def place(self, name: str, line: int) -> str:
        return f"{name}, line {line}" + (f", graph {self.metadata['id']}" if "id" in self.metadata else "")

    def add_comment(self, line: str) -> None:
        # A sentence may itself hold `::`.
        whole = re.match(r"#\s*::(snt|tok)\s(.*)", line)
        pairs = [whole.groups()] if whole else [item.partition(" ")[::2] for item in re.split(r"[#\s]::", line)[1:]]
        self.metadata |= {key: value.strip() for key, value in pairs}

    def add_line(self, line: str, number: int) -> None:
        self.start = self.start or number
        self.lines.append(line)
        self.size += len(line) + 1
        for bracket in _BRACKET.finditer(line):
            if bracket[1]:
                self.depth += 1 if bracket[1] == "(" else -1
                if self.depth == 0 and line[bracket.end() :].strip()[:1] not in ("", "#"):
                    raise DSGError(f"{excerpt(line[bracket.end() :])} follows the graph's end. Remove a `)`.")
            if self.depth > MAX_DEPTH or self.size > MAX_LINE:
                raise DSGError(f"the graph is over the limit of {MAX_DEPTH} levels or {MAX_LINE:,} characters.")


def read_amr(stream: Stream) -> Iterator[Example]:
    """Stream one example for each graph. Variables are the node keys, so a re-entrant node stays one node."""
    import penman

    for number, block in enumerate(_blocks(stream), 1):
        graph = "\n".join(block.lines)
        try:
            tree = penman.parse(graph)
        except penman.DecodeError as error:
            place = block.place(stream.name, block.start + (error.lineno or 1) - 1)
            raise DSGError(f"{place}: {error.message} in {excerpt(error.text)}. Mend the graph.") from error
        with at(block.place(stream.name, block.start)):
            triples, labels = _flatten(tree)
        extra = {**block.metadata, "amr": graph}
        identifier = extra.pop("id", None) or str(number)
        text = extra.pop("snt", None) or extra.get("tok")
        yield Example(identifier, triples, to_texts(text), labels, root=tree.node[0], extra=extra)


def is_amr(example: Example) -> bool:
    """Whether an example was read as AMR. Its triples are then one sentence's grammar, and no separate facts."""
    return example.root in example.labels and "amr" in example.extra


def mostly_amr(examples: Sequence[Example]) -> bool:
    """Whether a corpus is one of AMR graphs."""
    return 2 * sum(map(is_amr, examples)) > len(examples)


def is_constant(key: str) -> bool:
    """Whether a graph's node is a number, a sign or a part of a name, and not a concept."""
    return ":" in key


def _blocks(stream: Stream) -> Iterator[_Block]:
    """Split the file ourselves: penman's own reader stops without a word at the first stray token."""
    block = previous = _Block()
    for number, line in enumerate(stream.lines(), 1):
        text = line.strip()
        if block.lines and text.startswith("#") and "::" in text:
            break
        if block.lines or text.startswith("("):
            with at(block.place(stream.name, number)):
                block.add_line(line, number)
            if block.depth == 0:
                yield block
                previous, block = block, _Block()
        elif text.startswith("#"):
            if "id" in block.metadata and re.search(r"::id\s", text):
                break
            block.add_comment(text)
        elif text:
            place = (block if block.metadata else previous).place(stream.name, number)
            raise DSGError(f"{place}: {excerpt(text)} is outside any graph. Check the brackets before it.")
    if block.lines:
        raise DSGError(
            f"{block.place(stream.name, block.start)}: the graph lacks {block.depth} closing brackets. "
            "Add them, or remove the graph if the file was cut short."
        )
    if block.metadata.keys() & {"id", "snt"}:
        raise DSGError(f"{block.place(stream.name, number)}: the comments have no graph. Add it, or remove them.")


def _flatten(tree: Any) -> tuple[tuple[Triple, ...], dict[str, str]]:
    """Roles as written, and each node's wording. Every constant is a node of its own."""
    labels: dict[str, str] = {}
    for variable, branches in tree.nodes() or [(None, [])]:
        concept = next((target for role, target in branches if role == "/"), None)
        if not concept:
            raise DSGError(f"the node {variable or '()'} has no concept. Write it as `(variable / concept)`.")
        if variable in labels:
            raise DSGError(f"the variable {variable} is defined twice. Rename one.")
        labels[variable] = _wording(_SENSE.sub("", _ALIGNMENT.sub("", concept)))
    triples: list[Triple] = []
    for head, role, target in _edges(tree.node):
        if target is None:
            raise DSGError(f"the role {role} of {head} has no value. Give it one, or remove it.")
        relation, tail = _ALIGNMENT.sub("", role).removeprefix(":"), _ALIGNMENT.sub("", target)
        if relation == "wiki":
            continue
        if tail not in labels:
            if _VARIABLE.fullmatch(tail):
                raise DSGError(f"the variable {tail} is never defined. Define it, or put it in quotes.")
            constant, tail = tail, f"{head}:{relation}:{len(triples)}"
            labels[tail] = _wording(constant)
        triples.append(Triple(head, relation, tail))
    check_count(len(triples))
    return tuple(triples), labels


def _edges(node: Any) -> Iterator[tuple[str, str, str | None]]:
    variable, branches = node
    for role, target in branches:
        if isinstance(target, tuple):
            yield variable, role, target[0]
            yield from _edges(target)
        elif role != "/":
            yield variable, role, target


def _wording(symbol: str) -> str:
    return re.sub(r"\\(.)", r"\1", symbol[1:-1]) if re.fullmatch(_STRING, symbol) else symbol
