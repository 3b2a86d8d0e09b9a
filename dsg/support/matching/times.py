"""Checks times of day as wholes, so that the parts of two times cannot back a third."""

import re

from dsg.support.reading import VALUE, Match, Mention, Reading
from dsg.text.values import Quantity, Value
from dsg.text.values.clock import find_spoken_times, find_times

_MOST_NODES = 16
_BARE = re.compile(r"([01]?[0-9]|2[0-3])(\.[0-5][0-9])?")


def check_times(reading: Reading, values: list[Value]) -> list[Value]:
    """Back or fault the text's times, and return the other values. If the data has none, `5.30` may be a number."""
    data, words = reading.data, reading.words
    if not (data.times or find_spoken_times(words.text)):
        return values
    # Beside a `17:00`, the data's `9:30` is in the morning.
    most = min((len(readings) for _, readings in data.times), default=0)
    nodes_at: dict[int, list[int]] = {}
    for node, readings in data.times:
        for minutes in readings[:most]:
            nodes_at.setdefault(minutes, []).append(node)
    taken: set[int] = set()
    plain = words.unmarked()
    for time in (find_times if data.times else find_spoken_times)(plain.text):
        first, stop = plain.touching(time.start, time.end)
        is_named = first < stop and reading.roles[first] == VALUE and not words.items[first].digits
        if first < stop and not is_named:
            taken.update(range(first, stop))
            if not _back(reading, first, stop, time.readings, nodes_at):
                reading.fault(first, stop, "number")
    for value in values:
        if isinstance(value, Quantity) and value.first not in taken and _is_bare_time(reading, value):
            hour, _, minute = _in_digits(value).partition(".")
            minutes = 60 * int(hour) + int(minute or 0)
            if _back(reading, value.first, value.stop, (minutes, (minutes + 720) % 1440), nodes_at):
                taken.add(value.first)
    return [value for value in values if value.first not in taken]


def _in_digits(said: Quantity) -> str:
    return f"{said.amount:g}" if said.written.isalpha() and said.amount and not said.ordinal else said.written


def _is_bare_time(reading: Reading, said: Quantity) -> bool:
    """The numbers in `open 9–5` and `until 17.30`."""
    words = reading.words
    if said.units or not _BARE.fullmatch(_in_digits(said)):
        return False
    dashed = not {"-", "–"}.isdisjoint(words.gaps[at].strip() for at in (said.first, said.stop))
    ranged = dashed and any(words.folded(at)[:1].isdecimal() for at in (said.first - 1, said.stop))
    return (
        ranged
        or words.folded(said.stop) in ("o", "uhr", "heures")
        or words.folded(said.first - 1) in ("at", "from", "to", "until", "till")
    )


def _back(reading: Reading, first: int, stop: int, readings: tuple[int, ...], nodes_at: dict[int, list[int]]) -> bool:
    data = reading.data
    nodes = sorted({node for minutes in readings for node in nodes_at.get(minutes, [])[:_MOST_NODES]})
    if nodes:
        reading.back(first, stop)
        reading.figures.append(Match(first, stop, sum(data.as_tail[node] for node in nodes)))
    for node in nodes:
        if data.names[node].figure:
            reading.mentions.append(Mention(first, stop, node, 1, data.as_tail[node], True))
    return bool(nodes)
