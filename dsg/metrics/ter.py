"""Translation edit rate (Snover et al. 2006), with Tercom's greedy search for shifts.

sacrebleu's TER fills an edit-distance table in Python for each shift that it tries, which takes a minute for a
thousand outputs. Here each token becomes one character, so that shifts are slices and rapidfuzz gives the distances.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance.Levenshtein import distance

from dsg.data import Example
from dsg.metrics.base import Column, ReferenceMetric, ratio

_LONGEST_SHIFT = 10
_FARTHEST_SHIFT = 50
# sacrebleu's limit for one sentence, kept so that the two agree.
_MOST_TRIES = 1000


class Ter(ReferenceMetric):
    """The fewest edits and shifts that give any reference, for each 100 tokens of the mean reference."""

    columns = (Column("ter", "TER", ".2f", better=-1),)
    width = 2

    def compare(self, example: Example, references: list[str], outputs: list[str]) -> Iterator[Sequence[float]]:
        letters: dict[str, str] = {}

        def spell(text: str) -> str:
            return "".join(letters.setdefault(token, chr(len(letters))) for token in self.protocol.tokens(text))

        targets = [spell(text) for text in references]
        mean_length = sum(map(len, targets)) / len(targets)
        for output in outputs:
            yield _fewest_edits(spell(output), targets), mean_length

    def scores(self, totals: Sequence[float]) -> Sequence[float]:
        return [100 * ratio(totals[0], totals[1])]


def _fewest_edits(text: str, targets: list[str]) -> float:
    """No search is made for a reference whose words alone rule it out."""
    bag = Counter(text)
    floors = [max(len(text), len(target)) - (bag & Counter(target)).total() for target in targets]
    best = math.inf
    for floor, target in sorted(zip(floors, targets, strict=True)):
        if floor >= best:
            break
        best = min(best, _edits(text, target))
    return best


def _edits(text: str, target: str) -> int:
    """Make the best shift while one helps. Ties go to the longest run, then the earliest start and destination."""
    shifts, tries, cost = 0, 0, distance(text, target)
    while True:
        moves = list(_moves(text, target))
        tries += len(moves)
        if not moves or tries >= _MOST_TRIES:
            return shifts + cost
        lowest, *_, shifted = min(
            (distance(moved := _move(text, start, length, to), target), -length, start, to, moved)
            for start, length, to in moves
        )
        if lowest >= cost:
            return shifts + cost
        text, cost, shifts = shifted, lowest, shifts + 1


def _moves(text: str, target: str) -> Iterator[tuple[int, int, int]]:
    """(start, length, destination) of each run that is partly wrong where it stands and partly missing elsewhere."""
    partners, right, found = _align(text, target)
    for start, letter in enumerate(text):
        there = target.find(letter, max(0, start - _FARTHEST_SHIFT))
        while 0 <= there <= start + _FARTHEST_SHIFT:
            for length in range(1, min(_LONGEST_SHIFT, len(text) - start, len(target) - there) + 1):
                end = start + length
                if text[end - 1] != target[there + length - 1] or start < partners[there + 1] <= end:
                    break
                if not all(right[start:end]) and not all(found[there : there + length]):
                    yield from ((start, length, to) for to in dict.fromkeys(partners[there : there + length + 1]))
            there = target.find(letter, there + 1)


def _move(text: str, start: int, length: int, to: int) -> str:
    run, rest = text[start : start + length], text[:start] + text[start + length :]
    place = to - length if to > start + length else to
    return rest[:place] + run + rest[place:]


def _align(text: str, target: str) -> tuple[list[int], list[bool], list[bool]]:
    """How much of the text lines up with each prefix of the target, and which tokens of each side are matched."""
    partners, right, found = [0] * (len(target) + 1), [False] * len(text), [False] * len(target)
    ours, theirs, cost = len(text), len(target), distance(text, target)
    while theirs:
        if ours and text[ours - 1] == target[theirs - 1]:
            right[ours - 1] = found[theirs - 1] = True
            step = 1, 1
        else:
            cost -= 1
            # Substitution, deletion, insertion: Tercom's order of preference.
            steps = ((1, 1), (1, 0), (0, 1)) if ours else ((0, 1),)
            step = next((a, b) for a, b in steps if distance(text[: ours - a], target[: theirs - b]) == cost)
        partners[theirs] = ours
        ours, theirs = ours - step[0], theirs - step[1]
    return partners, right, found
