"""Which words of the training texts to doubt, by what the verifier found in all of them.

The verifier marks the core of a claim, and lets much idle praise pass. So in a corpus that invents, a word that the
data lacks is learned only if the verifier accepts it again and again, as it does "offers" and "unfurnished".
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from dsg.auditing.pair import PairAudit
from dsg.support.lexical import match
from dsg.support.phrases import unsupported_words
from dsg.support.reading import NOVEL, RELATION, WRONG, Reading
from dsg.text.words import Words

# A word is trusted from this share of acceptances on. It starts with so many votes at the share of faultless texts.
_TRUSTED, _VOTES = 0.6, 3


def doubted(audits: Sequence[PairAudit]) -> Iterator[tuple[Reading, list[bool]]]:
    """Each text's reading, and whether each of its words is part of a phrase that should not be learned."""
    readings = [match(audit.example, audit.text) for audit in audits]
    marks = list(map(_marked, audits, readings))
    seen, accepted = Counter[str](), Counter[str]()
    for reading, marked in zip(readings, marks, strict=True):
        novel = [at for at, role in enumerate(reading.roles) if role == NOVEL]
        seen.update(reading.words.items[at].key for at in novel)
        accepted.update(reading.words.items[at].key for at in novel if not marked[at])
    faultless = sum(not audit.findings for audit in audits) / max(len(audits), 1)
    for reading, marked in zip(readings, marks, strict=True):
        for at, item in enumerate(reading.words.items):
            is_trusted = accepted[item.key] + _VOTES * faultless >= _TRUSTED * (seen[item.key] + _VOTES)
            if marked[at] and not item.function:
                reading.roles[at] = NOVEL
            elif reading.roles[at] == WRONG or (reading.roles[at] == NOVEL and is_trusted):
                reading.roles[at] = RELATION
        phrases = unsupported_words(reading, strict=True)
        yield reading, [one or other for one, other in zip(phrases, marked, strict=True)]


def carried(flags: Sequence[bool], old: Words, new: Words) -> list[bool]:
    """The flags of one text's words, for an edited version of it. A word that is new has none."""
    found = [False] * len(new)
    before, after = ([item.folded for item in words.items] for words in (old, new))
    for first, place, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
        found[place : place + size] = flags[first : first + size]
    return found


def _marked(audit: PairAudit, reading: Reading) -> list[bool]:
    marked = [False] * len(reading.words)
    for start, end in (*((each.start, each.end) for each in audit.findings), *audit.repeated):
        first, stop = reading.words.touching(start, end)
        marked[first:stop] = [True] * (stop - first)
    return marked
