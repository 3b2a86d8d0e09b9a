"""An AMR graph as a gloss: its concepts in about the order of an English sentence, with brackets for the nesting.

    (w / want-01 :polarity - :ARG0 (b / boy :mod (l / little)) :ARG1 (g / go-02 :ARG0 b))
    ( little boy ) not want ( boy go )

A backbone reads this before it is tuned, and it has a third of the subwords of the graph's triples.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dsg.data import Example
from dsg.data.amr import is_amr, is_constant
from dsg.features.featuriser import HEAD, RELATION, TAIL, Features, GroupedFeaturiser, Unit
from dsg.features.tokenizer import Encoding
from dsg.text.camel import relation_words

# Stored models were trained on these words, so they must not change. Any other role follows under its own name.
# The roles that precede their concept, in this order, each with the word that comes after it.
_BEFORE = {"ARG0": "", "domain": "is", "ARG1": "is", "op1": "", "poss": "own"}
_BEFORE |= {"quant": "", "polarity": "", "degree": "", "mod": ""}
# The roles that follow it, each with the words that come first.
_AFTER = {"ARG1": "", "ARG2": "to", "ARG3": "from", "ARG4": "into"}
_AFTER |= {"ARG0-of": "that", "ARG1-of": "that is", "ARG2-of": "to which"}
_AFTER |= {"name": "named", "condition": "if", "purpose": "for", "mode": "", "unit": ""}
_AFTER |= {f"op{number}": "," * (number > 2) for number in range(1, 10)}
_CONCEPTS = {"i": "I", "amr-unknown": "what"}
_CONSTANTS = {("polarity", "-"): "not", ("mode", "interrogative"): "?", ("mode", "expressive"): "!"}
# What a tokenised text parts from the word before it.
_ENDING = r"(?:\.+|[,;:?!]|n't|'(?:s|m|d|re|ve|ll))(?=[,.;:?!]*(?:\s|$))"
_SPACE_BEFORE_ENDING = re.compile(rf" (?={_ENDING})")


class _Branch(NamedTuple):
    """A node that is yet to be glossed, and the role that leads to it."""

    key: str
    role: str = ""


class GlossFeaturiser(GroupedFeaturiser):
    """An AMR graph as its gloss, without tags, and other data as grouped triples."""

    def __call__(self, example: Example) -> Features:
        if not is_amr(example):
            return super().__call__(example)
        units = list(gloss(example))
        # A closing sign is spelt without the space before it, as in the texts that the backbone knows.
        blocks = [self.spell(unit.words, False)[:, -1 if unit.words in (")", ",", "?", "!") else 1 :] for unit in units]
        return self._joined(blocks, units)

    def target(self, example: Example, text: str) -> Encoding:
        """A backbone writes "don't go." better and in fewer subwords than "do n't go .", so it is taught the former."""
        if not (self.wording.tokenised and is_amr(example)):
            return super().target(example, text)
        spaces = {space.start() for space in _SPACE_BEFORE_ENDING.finditer(text)}
        kept = [at for at in range(len(text)) if at not in spaces]
        ids, offsets = self.tokenizer.encode("".join(text[at] for at in kept))
        return Encoding(ids, [(kept[start], kept[end - 1] + 1) for start, end in offsets])

    def restore(self, example: Example, ids: list[int]) -> list[int]:
        """Tokenised again, if the corpus is."""
        if not (self.wording.tokenised and is_amr(example)):
            return ids
        text = re.sub(_ENDING, r" \g<0>", self.tokenizer.decode(ids))
        return [*self.tokenizer.encode(text).ids, self.tokenizer.eos]


def gloss(example: Example) -> Iterator[Unit]:
    """The concepts and constants, and the marks between them. A node's branches come with its first mention."""
    branches: dict[str, list[_Branch]] = {}
    for head, role, tail in example.triples:
        branches.setdefault(head, []).append(_Branch(tail, role))
    for top in dict.fromkeys([example.root or "", *branches]):
        waiting: list[Unit | _Branch] = [_Branch(top)] if top == example.root or top in branches else []
        while waiting:
            if isinstance(item := waiting.pop(), Unit):
                yield from [item] * bool(item.words)
            else:
                waiting += reversed(_phrase(example, item, branches.pop(item.key, [])))


def _phrase(example: Example, node: _Branch, branches: list[_Branch]) -> list[Unit | _Branch]:
    label, roles = example.label(node.key), {branch.role for branch in branches}
    if node.role == "name" and branches:
        return [_Branch(branch.key) for branch in branches]
    if is_constant(node.key):
        return [Unit(_CONSTANTS.get((node.role, label), label), TAIL, ())]
    leading = dict(_BEFORE)
    if "ARG0" in roles or node.role == "ARG0-of":
        del leading["ARG1"]
    if label not in ("and", "or") or "op2" not in roles:
        del leading["op1"]
    parts: list[Unit | _Branch] = []
    for role, word in leading.items():
        parts += (part for branch in branches if branch.role == role for part in (branch, _mark(word)))
    parts.append(Unit(_CONCEPTS.get(label) or label.replace("-", " "), HEAD if branches else TAIL, ()))
    for branch in branches:
        if branch.role not in leading:
            parts += _mark(_AFTER.get(branch.role, relation_words(branch.role.replace("-", " ")))), branch
    return [_mark("("), *parts, _mark(")")] if branches and node.role else parts


def _mark(words: str) -> Unit:
    return Unit(words, RELATION, ())
