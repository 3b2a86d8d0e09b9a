"""Finds content that a text says again."""

from itertools import pairwise
from operator import eq

from dsg.support.reading import FUNCTION, VALUE, Reading
from dsg.text.words import SEMICOLON, SPACE

_RUN = 4


def repeated_words(reading: Reading) -> list[bool]:
    """Whether each word repeats earlier content. The first saying is never marked."""
    flags = [False] * len(reading.roles)
    _mark_restated(reading, flags)
    keys = [item.folded for item in reading.words.items]
    # Every stutter and run has a word, or a pair of words, that comes again.
    if True in map(eq, keys, keys[1:]) or len(set(pairwise(keys))) < len(keys) - 1:
        _mark_stutters(reading, keys, flags)
        _mark_runs(reading, keys, flags)
    return flags


def _mark_restated(reading: Reading, flags: list[bool]) -> None:
    """A value named more often than triples have it. A subject may be named any number of times."""
    data = reading.data
    seen: dict[int, int] = {}
    mentions = reading.main_mentions()
    if len({mention.node for mention in mentions}) == len(mentions):
        return
    readings_at = [0] * len(flags)
    for mention in mentions:
        readings_at[mention.first] += 1
    for mention in mentions:
        name = data.names[mention.node]
        said = reading.words.items[mention.first]
        # `the film` refers back to a film, and `she` to a woman. Neither says it again.
        refers = (not name.figure and not name.proper) or (said.key not in name.keys and not name.figure)
        # A small count comes again by chance: `three rooms for three nights`.
        is_small = name.figure and all(len(each.text) < 2 for each in name.surface)
        if (
            mention.whole
            and not is_small
            and not data.as_head[mention.node]
            and not refers
            and readings_at[mention.first] == 1
        ):
            seen[mention.node] = seen.get(mention.node, 0) + 1
            if seen[mention.node] > max(1, len(name.values)) * data.as_tail[mention.node].bit_count():
                flags[mention.first : mention.stop] = [True] * (mention.stop - mention.first)


def _mark_stutters(reading: Reading, keys: list[str], flags: list[bool]) -> None:
    """One to three words said twice running, as in `the the` or `a pub, a pub`, unless a name has them so."""
    words = reading.words
    inside = {index for mention in reading.mentions for index in range(mention.first + 1, mention.stop)}
    for size in range(1, _RUN):
        for index in range(size, len(keys) - size + 1):
            if keys[index] == keys[index - size] and keys[index : index + size] == keys[index - size : index]:
                item = words.items[index]
                natural = item.digits or item.ideograph or item.folded in ("had", "that") or words.breaks[index] > SPACE
                if index not in inside and not (size == 1 and natural):
                    flags[index : index + size] = [True] * size


def _mark_runs(reading: Reading, keys: list[str], flags: list[bool]) -> None:
    """Four or more words seen before, which make a whole sentence or hold content beyond a name and its cue."""
    seen: dict[tuple[str, ...], int] = {}
    first = stop = 0
    for index in range(len(keys) - _RUN + 1):
        if seen.setdefault(tuple(keys[index : index + _RUN]), index) + _RUN <= index:
            if index > stop - _RUN + 1:
                _mark_run(reading, flags, first, stop)
                first = index
            stop = index + _RUN
    _mark_run(reading, flags, first, stop)


def _mark_run(reading: Reading, flags: list[bool], first: int, stop: int) -> None:
    breaks, roles = reading.words.breaks, reading.roles[first:stop]
    whole = breaks[first] >= SEMICOLON and breaks[stop] >= SEMICOLON
    content = sum(role not in (FUNCTION, VALUE) for role in roles)
    ends_in_value = bool(roles) and roles[-1] == VALUE and FUNCTION in roles and breaks[stop] > SPACE
    if whole or content >= 3 or (ends_in_value and content) or any(flags[first:stop]):
        flags[first:stop] = [True] * (stop - first)
