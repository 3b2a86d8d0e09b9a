"""Counts by name: "pages" is how many were met, "pages.redirect" how many were dropped for that reason."""

from collections.abc import Mapping
from typing import Any


def tabulate(counts: Mapping[str, int]) -> dict[str, Any]:
    """The `counts` and `dropped` entries of a manifest."""
    dropped: dict[str, dict[str, int]] = {}
    for key, count in sorted(counts.items()):
        unit, _, reason = key.partition(".")
        if reason and count:
            dropped.setdefault(unit, {})[reason] = count
    return {"counts": {key: count for key, count in sorted(counts.items()) if "." not in key}, "dropped": dropped}


def reasons(counts: Mapping[str, int], unit: str) -> str:
    """Why some `unit` were dropped, commonest first, for a message."""
    dropped = sorted(tabulate(counts)["dropped"].get(unit, {}).items(), key=lambda pair: -pair[1])
    return ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in dropped) or "none"
