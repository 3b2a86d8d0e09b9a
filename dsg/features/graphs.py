"""An example as several graphs over one set of nodes, for graph convolution."""

from collections.abc import Hashable, Sequence

import numpy as np

from dsg.data import Example
from dsg.features.featuriser import HEAD, RELATION, ROLE, TAIL, UNIT, UNIT_BEFORE, Features, Featuriser, Unit
from dsg.features.tokenizer import Tokenizer
from dsg.realise.wording import Wording
from dsg.settings import ModelSettings
from dsg.text.camel import relation_words

# Depths beyond the last of their own share it. Two more stand for the unreached nodes and the global one.
DEEPEST, UNREACHED, GLOBAL, DEPTHS = range(29, 33)

_Edges = list[tuple[int, int]]


class GraphFeaturiser(Featuriser):
    """A node for each entity and relation, or for each subword of an entity. The closing EOS is the global node."""

    def __init__(self, tokenizer: Tokenizer, wording: Wording, settings: ModelSettings) -> None:
        super().__init__(tokenizer, wording)
        self.graphs, self.chains, self.shared = settings.graph_edges, settings.chains, settings.shared_relations
        self.has_global = any("global" in graph for graph in self.graphs)

    def __call__(self, example: Example) -> Features:
        """Adds each position's node `nodes` [n], `depths` [N] and `edges` [graphs, N, N]. Row i reads column j."""
        units = self._keyed_units(example)
        features = self._lay_out(example, list(units.values()))
        layout = features["layout"]
        opens = np.diff(layout[UNIT], prepend=-1) > 0
        starts = np.flatnonzero(opens)
        if self.chains:
            opens |= (layout[ROLE] != RELATION) & (layout[UNIT_BEFORE] > 0)
        opens[-1] = self.has_global or not units  # Without a global node, the decoder starts from the last one.
        nodes = opens.cumsum() - 1
        first = dict(zip(units, nodes[starts[:-1]].tolist(), strict=True))
        last = dict(zip(units, nodes[starts[1:] - 1].tolist(), strict=True))

        steps = [(node, node + 1) for key in units for node in range(first[key], last[key])]
        skips: _Edges = []
        for number, (head, relation, tail) in enumerate(example.triples):
            middle = first[self._relation_key(number, relation)]
            steps += [(last[head], middle)] if head else []
            steps += [(middle, first[tail])] if tail else []
            skips += [(last[head], first[tail])] if head and tail else []
        count = int(nodes[-1]) + 1
        depths = _depths(steps, count, first.get(example.root))
        if self.has_global:
            depths[-1] = GLOBAL
        return features | {"nodes": nodes, "depths": depths, "edges": self._matrices(steps, skips, count)}

    def _relation_key(self, number: int, relation: str) -> Hashable:
        return (relation,) if self.shared else number

    def _keyed_units(self, example: Example) -> dict[Hashable, Unit]:
        """The root, then each entity and relation in order of first mention."""
        roles: dict[Hashable, int] = {example.root: 0} if example.root in example.nodes() else {}
        words: dict[Hashable, str] = {key: self.wording.node(example.label(key)) for key in example.nodes()}
        for number, (head, relation, tail) in enumerate(example.triples):
            words[middle := self._relation_key(number, relation)] = relation_words(relation)
            for key, role in ((head, HEAD), (middle, RELATION), (tail, TAIL)):
                if key in words:
                    roles[key] = roles.get(key, 0) | role
        return {key: Unit(words[key], roles.get(key, 0), ()) for key in roles | words}

    def _matrices(self, steps: _Edges, skips: _Edges, count: int) -> np.ndarray:
        kinds = {name: np.zeros((count, count), dtype=bool) for name in ("default1", "default2", "global")}
        for name, edges in (("default1", steps), ("default2", skips)):
            if edges:
                kinds[name][tuple(zip(*edges, strict=True))] = True
        kinds["global"][-1, :-1] = True
        kinds |= {"self": np.eye(count, dtype=bool), "reverse1": kinds["default1"].T, "reverse2": kinds["default2"].T}
        return np.stack([np.logical_or.reduce([kinds[name] for name in graph]) for graph in self.graphs])


def _depths(steps: Sequence[tuple[int, int]], count: int, root: int | None) -> np.ndarray:
    """The steps from the root, which by default is the first node that no step leads to."""
    children: list[list[int]] = [[] for _ in range(count)]
    for parent, child in steps:
        children[parent].append(child)
    if root is None:
        root = min({parent for parent, _ in steps} - {child for _, child in steps}, default=0)
    depths, queue = [UNREACHED] * count, [root]
    depths[root] = 0
    for parent in queue:
        for child in children[parent]:
            if depths[child] == UNREACHED:
                depths[child] = min(depths[parent] + 1, DEEPEST)
                queue.append(child)
    return np.array(depths)
