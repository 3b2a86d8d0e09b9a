"""The release gates: why an audit fails them, or nothing."""

from collections.abc import Iterable, Mapping, Sequence

from dsg.auditing.finding import KINDS
from dsg.auditing.pair import PairAudit
from dsg.errors import DSGError, check_keywords

_LISTED = 10


def fault_names(given: Iterable[str]) -> list[str]:
    """The names for `--fail-on`, each checked, since a misspelt one could never fail."""
    names = [name.strip().lower() for each in given for name in each.split(",")]
    try:
        check_keywords(names, ("error", "doubt", *KINDS, "omitted", "repeated"), "fault")
    except DSGError as error:
        raise DSGError(f"--fail-on: {error}") from None
    return names


def refuse_impossible(names: Sequence[str], needs: Mapping[str, str]) -> None:
    """A gate on a kind that nothing can give would never fail. `needs` says what each such kind takes."""
    for name in names:
        if name in needs:
            raise DSGError(f"--fail-on {name} could never fail, since such a finding takes {needs[name]}. Add that.")


def failure_on(pairs: Sequence[PairAudit], names: Sequence[str]) -> str:
    """`error` stops each text whose verdict is `fail`, and `doubt` also those with any other finding."""
    failed = [f"{pair.id}: {'; '.join(faults[:3])}" for pair in pairs if (faults := _faults(pair, names))]
    return _listed(f"{len(failed):,} of {len(pairs):,} texts are stopped by --fail-on {','.join(names)}.", failed)


def _faults(pair: PairAudit, names: Sequence[str]) -> list[str]:
    severe = "error" in names or "doubt" in names
    findings = [f for f in pair.findings if f.kind in names or "doubt" in names or (severe and f.severity == "error")]
    omitted = pair.missing if "omitted" in names else [t for t in pair.omitted if severe and t in pair.required]
    repeated = pair.repeated if "repeated" in names else []
    return [
        *["the text is empty"] * (severe and not pair.words),
        *["the text states nothing that the data has"] * (severe and pair.says_nothing),
        *["the verifier could not be had"] * (severe and pair.unchecked),
        *map(pair.explain, sorted(findings, key=lambda finding: finding.severity != "error")),
        *(f"{pair.example.triples[triple].relation} is left out" for triple in omitted),
        *(f"{' '.join(pair.text[start:end].split())} (repeated)" for start, end in repeated),
    ]


def failure_above(pairs: Sequence[PairAudit], limit: float, per_row: bool) -> str:
    """By the share of unsupported words, in the corpus or in each text."""
    if any(pair.unchecked for pair in pairs):
        return "Failed: the verifier could not be had. With --no-verify, the gate judges by the values and words alone."
    share = sum(pair.unsupported_words for pair in pairs) / max(1, sum(pair.words for pair in pairs))
    if not per_row and share <= limit:
        return ""
    failed = [f"{pair.id}: {pair.explain(*pair.findings[:3])}" for pair in pairs if pair.unsupported_share > limit]
    if per_row:
        return _listed(f"{len(failed):,} of {len(pairs):,} texts are more than {100 * limit:g}% unsupported.", failed)
    return _listed(f"{100 * share:.3g}% of the words are unsupported, and the limit is {100 * limit:g}%.", failed)


def _listed(heading: str, failed: list[str]) -> str:
    more = [f"and {len(failed) - _LISTED:,} more"] * (len(failed) > _LISTED)
    return "\n  ".join([f"Failed: {heading}", *failed[:_LISTED], *more]) if failed else ""
