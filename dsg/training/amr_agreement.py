"""Whether an English sentence says what an AMR graph does, as far as its words can tell.

The audit and the verifier take each triple for a fact, which an edge such as `:ARG1` is not. This compares concepts
with words instead, so it does not see who does what to whom.
"""

import re
from collections import Counter

from dsg.data.amr import is_constant
from dsg.data.example import Example
from dsg.text.stems import root
from dsg.text.values import Quantity, find_values
from dsg.text.words import Word, Words

# AMR's own concepts, which a sentence gives by its grammar: "but", "because", "can", "must", "like", a question.
_ABSTRACT = re.compile(
    r"(amr|have|be)-.+|.+-(entity|quantity|of)|multi-sentence|relative-position|name|person|thing|"
    r"contrast|cause|possible|obligate|recommend|resemble|equal|include|exemplify"
)
_DENIALS = frozenset(["nothing", "nobody", "nowhere"])
_DENYING_PREFIX = re.compile(r"^(un|in|im|dis)(?=\w{4})")
# One in so many concepts may have no word, and one in so many words no concept, since AMR rewords a little.
_LEEWAY = 5


def agrees(graph: Example, text: str) -> bool:
    """Whether the text has the graph's names, numbers and negation, and nearly all of its concepts and little else."""
    words = Words(text.replace(" n't", "n't"))
    return bool(words) and _same_values(graph, words) and _same_sign(graph, words) and _same_concepts(graph, words)


def _same_values(graph: Example, words: Words) -> bool:
    """The number 1 is left aside, since "a", "once" and "the one" come and go."""
    constants = [graph.label(tail) for _, role, tail in graph.triples if is_constant(tail) and role != "mode"]
    given = [Words(constant) for constant in constants]
    names = {word.folded for each in given for word in each.items if not word.digits}
    numbers = {amount for each in given for amount in _amounts(each)}
    return names <= {word.folded for word in words.items} and numbers - {1} == _amounts(words) - {1}


def _amounts(words: Words) -> set[float | None]:
    amounts: set[float | None] = set()
    for value in find_values(words):
        amounts.update([value.amount] if isinstance(value, Quantity) else filter(None, value.readings[0][:3]))
    return {amount and abs(amount) for amount in amounts}


def _same_sign(graph: Example, words: Words) -> bool:
    """A concept may also be denied by a part of its word, as in "unhappy" and "useless"."""
    denied = [graph.label(head) for head, role, tail in graph.triples if (role, graph.label(tail)) == ("polarity", "-")]
    if any(map(_denies, words.items)):
        return bool(denied) or any(map(_denies, Words(" ".join(graph.labels.values())).items))
    return len(denied) <= sum(bool(_DENYING_PREFIX.match(w.folded)) or w.folded.endswith("less") for w in words.items)


def _denies(word: Word) -> bool:
    return word.negator or word.folded in _DENIALS or word.text.endswith("n't")


def _same_concepts(graph: Example, words: Words) -> bool:
    types = {head for head, role, _ in graph.triples if role == "name"}
    signs = {tail for _, role, tail in graph.triples if role == "mode"}
    given = [graph.label(key) for key in graph.nodes() if key not in signs]
    needed = [graph.label(key) for key in graph.nodes() if not (is_constant(key) or key in types)]
    said = _roots(words)
    missing = _roots(Words(" ".join(label for label in needed if not _ABSTRACT.fullmatch(label)))) - said
    added = said - _roots(Words(" ".join(given)))
    # An irregular form keeps its first letter: "saw", "men", "thought".
    initials = [Counter(each[0] for each in side.elements()) for side in (missing, added)]
    irregular = (initials[0] & initials[1]).total()
    return max(missing.total(), added.total()) - irregular <= (said.total() + 1) // _LEEWAY


def _roots(words: Words) -> Counter[str]:
    """Of the words that are no grammar and no numbers."""
    numbers = {at for value in find_values(words) for at in range(value.first, value.stop)}
    content = (word for at, word in enumerate(words.items) if not (at in numbers or word.function or _denies(word)))
    return Counter(root(_DENYING_PREFIX.sub("", word.folded)) for word in content)
