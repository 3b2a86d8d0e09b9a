"""What a report found, in a few sentences: which system invents less, and at what cost."""

from typing import NamedTuple

from dsg.metrics import Comparison, Scores
from dsg.metrics.tables import SIGNIFICANCE

_UNSUPPORTED, _COVERAGE = "unsupported_share", "coverage"


class Point(NamedTuple):
    """A claim, and the figures that bear it out."""

    claim: str
    figures: str


def lead(comparison: Comparison) -> list[Point]:
    """The baseline against its strongest rival, and then any other system that invents least or most.

    That rival is not simply the one that invents least: silence would win.
    """
    systems, baseline = comparison.systems, comparison.baseline
    rivals = [name for name in systems if name != baseline]
    rival = max(rivals, key=lambda name: systems[name][_COVERAGE] - systems[name][_UNSUPPORTED])
    if baseline is None:
        return [_alone(rival, systems[rival])]
    pair = sorted((rival, baseline), key=lambda name: systems[name][_UNSUPPORTED])
    points = _against(pair[0], pair[1], comparison, systems[rival].p_values)
    shares = {name: round(systems[name][_UNSUPPORTED], 3) for name in pair + rivals}
    least, most = (end(shares, key=shares.__getitem__) for end in (min, max))
    if least not in pair:
        points.append(
            Point(f"{least} invents least of all, but says fewer facts than {rival}.", _shares(systems[least]))
        )
    if most not in pair:
        points.append(Point(f"{most} invents most of all.", _shares(systems[most])))
    return points


def _alone(name: str, scores: Scores) -> Point:
    audits = [audit for audit in scores.runs[0].audits if audit]
    inventing = sum(bool(audit.unsupported) for audit in audits)
    return Point(f"{name} says more than its data in {inventing:,} of {len(audits):,} texts.", _shares(scores))


def _shares(scores: Scores) -> str:
    unsupported, coverage = scores[_UNSUPPORTED], scores[_COVERAGE]
    return f"Of its words, {unsupported:.1%} have no backing in the data. It says {coverage:.1%} of the facts."


def _against(name: str, other: str, comparison: Comparison, p_values: dict[str, float]) -> list[Point]:
    """`name` has the lower unsupported share."""
    ours, theirs = comparison.systems[name], comparison.systems[other]

    def gap(key: str, what: str) -> tuple[bool, str]:
        """Whether the two clearly differ in a share, and both shares in words."""
        one, two = f"{ours[key]:.1%}", f"{theirs[key]:.1%}"
        if one == two:
            return False, f"{one} of {what}, the same as {other}."
        if key not in p_values:
            return True, f"{one} of {what}, against {two} for {other} (not tested for chance)."
        is_clear = p_values[key] < SIGNIFICANCE
        return is_clear, f"{one} of {what}, against {two} for {other}{'' if is_clear else ', which could be chance'}."

    invents_less, words = gap(_UNSUPPORTED, f"the words of {name} have no backing in the data")
    covers_otherwise, facts = gap(_COVERAGE, "the facts")
    neither = "Neither system" if len(comparison.systems) == 2 else f"Neither {name} nor {other}"
    invention = f"{name} invents less than {other}." if invents_less else f"{neither} clearly invents less."
    if not covers_otherwise:
        cost = "There is no clear cost in facts left out." if invents_less else "Neither clearly leaves out more."
    elif ours[_COVERAGE] < theirs[_COVERAGE]:
        cost = "The cost is that it leaves out more." if invents_less else f"{name} leaves out more."
    else:
        cost = "It also leaves out less." if invents_less else f"{name} leaves out less."
    lengths = f"Its texts average {ours['length']:.1f} words, against {theirs['length']:.1f}."
    return [Point(invention, words), Point(cost, f"{name} says {facts} {lengths}")]
