"""The geometry of the plot of unsupported words against coverage."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dsg.metrics import Scores

WIDTH, HEIGHT = 520, 330
LEFT, RIGHT, TOP, BOTTOM = 54, WIDTH - 14, 12, HEIGHT - 44

_DIAL = re.compile(r"(.+)@(-?(?:\d+\.?\d*|\.\d+))")
_LETTER_WIDTH, _LINE_HEIGHT = 7, 14
_LONGEST_LABEL = 24


def split_dial(name: str) -> tuple[str, float | None]:
    """`dsg@0.5` is the setting 0.5 in the sweep `dsg`."""
    match = _DIAL.fullmatch(name)
    return (match[1], float(match[2])) if match else (name, None)


class Axis:
    """Maps shares to pixels, between round ticks that take in all the values."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        margin = max(0.06 * (max(values) - min(values)), 0.02)  # A tenth of a point should not fill the plot.
        low, high = max(0.0, min(values) - margin), min(1.0, max(values) + margin)
        steps = (size * 10**power for power in range(-3, 1) for size in (1, 2, 5))
        step = next(step for step in steps if (high - low) / step <= 6)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        self._low, self._start, self._scale = first * step, start, (end - start) / ((last - first) * step)
        self.ticks = [(self(tick * step), f"{round(100 * tick * step, 1):g}%") for tick in range(first, last + 1)]

    def __call__(self, value: float) -> float:
        return round(self._start + (value - self._low) * self._scale, 1)


class Box(NamedTuple):
    """A rectangle, in pixels."""

    left: float
    top: float
    right: float
    bottom: float

    def overlap(self, other: "Box") -> float:
        """The area in common."""
        width = min(self.right, other.right) - max(self.left, other.left)
        return max(0, width) * max(0, min(self.bottom, other.bottom) - max(self.top, other.top))


@dataclass
class Point:
    """A system on the plot. `across` and `up` are the ends of its intervals."""

    name: str
    colour: str
    scores: Scores
    x: float
    y: float
    across: tuple[float, ...]
    up: tuple[float, ...]
    label: str
    box: Box = Box(0, 0, 0, 0)  # noqa: RUF009


class Plot:
    """Points for (name, colour, scores), and a line through each sweep in the order of its settings."""

    frame = Box(LEFT, TOP, RIGHT, BOTTOM)
    size = WIDTH, HEIGHT

    def __init__(self, systems: Sequence[tuple[str, str, Scores]]) -> None:
        def extent(key: str) -> list[float]:
            return [value for *_, scores in systems for value in (scores[key], *scores.intervals.get(key, ()))]

        self.x = Axis(extent("coverage"), LEFT, RIGHT)
        self.y = Axis(extent("unsupported_share"), BOTTOM, TOP)
        self.points = [self._point(*system) for system in systems]
        self.sweeps = _sweeps(self.points)
        for sweep in self.sweeps:
            for point in sweep[1:]:
                point.label = f"@{split_dial(point.name)[1]:g}"
        self._place_labels()

    def _point(self, name: str, colour: str, scores: Scores) -> Point:
        across = tuple(map(self.x, scores.intervals.get("coverage", ())))
        up = tuple(map(self.y, scores.intervals.get("unsupported_share", ())))
        half = _LONGEST_LABEL // 2  # Long names, such as paths, tend to differ at one end.
        label = name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"
        return Point(
            name, colour, scores, self.x(scores["coverage"]), self.y(scores["unsupported_share"]), across, up, label
        )

    def _place_labels(self) -> None:
        """Give each label the nearest corner of its point that is inside the frame and free of points and labels."""
        taken = [Box(point.x - 6, point.y - 6, point.x + 6, point.y + 6) for point in self.points]
        for point in self.points:
            width = _LETTER_WIDTH * len(point.label)
            corners = [
                Box(left, top, left + width, top + _LINE_HEIGHT)
                for gap in range(5, 5 + 4 * _LINE_HEIGHT, _LINE_HEIGHT)
                for top in (point.y - gap - _LINE_HEIGHT, point.y + gap)
                for left in (point.x + 7, point.x - 7 - width)
            ]
            point.box = min(corners, key=lambda box: round(sum(map(box.overlap, taken)) - 2 * box.overlap(self.frame)))
            taken.append(point.box)


def _sweeps(points: Iterable[Point]) -> list[list[Point]]:
    families: dict[str, list[tuple[float, Point]]] = {}
    for point in points:
        family, setting = split_dial(point.name)
        if setting is not None:
            families.setdefault(family, []).append((setting, point))
    ordered = (sorted(members, key=lambda member: member[0]) for members in families.values() if len(members) > 1)
    return [[point for _, point in members] for members in ordered]
