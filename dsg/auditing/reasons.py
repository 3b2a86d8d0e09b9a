"""Why a page marks some words, as sentences."""

from dsg.auditing.finding import Finding
from dsg.data.example import Example
from dsg.data.nested.prose import column_of

# The data may have each word of a claim that it does not back.
_GENERAL, _GENERAL_DOUBT = "The data does not back this claim", "This may go beyond the data"
REASONS = {
    "name": "The data has no such name",
    "number": "The data has no such number",
    "unit": "The data gives another unit",
    "date": "The data has no such date",
    "field": "The data says this of another field",
    "polarity": "The data says the opposite",
    "relation": "The data gives another relation",
    "banned": "The glossary bans this",
    "learned": "These words were rejected in a review",
    "word": _GENERAL,
    "phrase": _GENERAL,
}
#: For the unsupported words round a finding. The data may well have each of them.
ROUND_A_FINDING = (
    "The rest of the claim that is marked beside it. It counts as unsupported with it, and may itself be right."
)

_UNKNOWN = " is unknown"
_LEADS = {"field": "This mixes up two fields", "polarity": REASONS["polarity"]}
_LONGEST_VALUE = 120


def reason_of(example: Example, finding: Finding) -> str:
    """What is wrong, and what the data has in its place: `The data disagrees: menu[1].price (Lemon tart) is “5.25”.`"""
    fact, own = _fact(example, finding), finding.reason
    names_path = bool(own and finding.path and own.startswith(f"{finding.path} "))
    if own and finding.path and names_path:
        own = _with_member(example, finding.path) + own.removeprefix(finding.path)
    if own and own.endswith(_UNKNOWN):
        return f"The data does not say: {own}."
    if own and finding.severity == "doubt" and not names_path:
        return f"{own[0].upper()}{own[1:]}." + (f" In the data, {fact}." if fact else "")
    if not (own or fact):
        return reason_of_kind(finding.kind, finding.severity)
    lead = "This may be wrong" if finding.severity == "doubt" else _LEADS.get(finding.kind, "The data disagrees")
    return f"{lead}: {own or fact}."


def reason_of_kind(kind: str, severity: str) -> str:
    """The reason of a finding that goes against no one field."""
    reason = REASONS.get(kind, _GENERAL)
    return f"{_GENERAL_DOUBT if (reason, severity) == (_GENERAL, 'doubt') else reason}."


def field_at_fault(example: Example, finding: Finding) -> str:
    """The field that a finding goes against, if any, by a name that other rows share: `menu[*].price`."""
    if finding.path:
        return column_of(finding.path)
    if finding.triple is not None:
        return example.triples[finding.triple].relation
    return next((each.relation for each in example.unknown if finding.reason == each.relation + _UNKNOWN), "")


def _fact(example: Example, finding: Finding) -> str:
    if finding.triple is None:
        return ""
    head, relation, tail = example.triples[finding.triple]
    value = " ".join(example.label(tail).split())
    value = value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE - 1]}…"
    if finding.path:
        return f"{_with_member(example, finding.path, value)} is “{value}”"
    has_others = any(triple.head != head for triple in example.triples)
    return f"{relation} ({example.label(head)}) is “{value}”" if head and has_others else f"{relation} is “{value}”"


def _with_member(example: Example, path: str, value: str = "") -> str:
    """A path, with the name of the innermost member of a list that it leads through, unless that is its `value`."""
    members = [key for key, own in example.heads.items() if own.endswith("]") and path.startswith(f"{own}.")]
    member = example.label(max(members, key=lambda key: len(example.heads[key]))) if members else value
    return path if member == value else f"{path} ({member})"
