"""Joins the fields that a table or a nested record has split, so that each is one fact."""

import re
from collections import Counter

from dsg.data import Example, Triple
from dsg.realise.english import WORDS, is_participle, is_plural, is_uncountable, may_be_person, singular, with_article
from dsg.realise.values import answer_of, kinds_of, name_of, with_unit
from dsg.text.values.units import UNITS

_AMOUNT = re.compile(r"(.+) (?:amount|value)")
_END = re.compile(r"(minimum|maximum) (.+)|(.+) (min|max|minimum|maximum)")
_DATES = ("date", "day", "month", "year", "time", "timestamp")
_CURRENCY = re.compile(r"[A-Z]{3}|[$€£¥₹₩₽]")


def whole_facts(example: Example, words: dict[str, str]) -> list[tuple[Triple, str]]:
    """Each fact that has a value, with that value. `words` spells the nodes.

    `price.amount` and `price.currency` are one price, and `dimensions.width` is a width.
    """
    paths = example.paths or [""] * len(example.triples)
    facts = [
        (triple._replace(relation=_ungrouped(triple.relation, path, words[triple.tail])), words[triple.tail])
        for triple, path in zip(example.triples, paths, strict=False)
        if words[triple.tail]
    ]
    return _with_limits_first(_with_units(facts))


def member_names(example: Example, words: dict[str, str]) -> dict[str, str]:
    """Names for a list's objects that have only its key: `a survey of Orra`, `another survey`."""
    heads = {head for head, _, tail in example.triples if words[tail]}
    members = [
        (owner, singular(name_of(relation).words), key)
        for owner, relation, key in example.triples
        if key in heads and key in example.heads and key != example.label(key) == relation
    ]
    owners = {owner for owner, *_ in members}
    names: dict[str, str] = {}
    seen = set()
    for owner, noun, key in members:
        again = (owner, noun) in seen
        of = "" if again and len(owners) == 1 else names.get(owner) or words[owner]
        names[key] = (f"another {noun}" if again else with_article(noun)) + f" of {of}" * bool(of)
        seen.add((owner, noun))
    return names


def labelled_names(example: Example, words: dict[str, str]) -> dict[str, str]:
    """Names for a list's objects that go by one of their values. The weight of `the Orra Post shipment` is its own."""
    names = {}
    for (_, relation, key), path in zip(example.triples, example.paths, strict=False):
        steps = example.heads[key].steps if key in example.heads else ()
        if len(steps) > 1 and path.steps[:-1] == steps and isinstance(steps[-2], str):
            group, field = name_of(steps[-2]).words, name_of(str(path.steps[-1])).words
            noun, linked = singular(group), name_of(relation).words.endswith(f" {field}")
            is_name = noun in field.split() or field.endswith(("name", "title")) or may_be_person(noun)
            if linked and not is_name and (is_plural(group) or "day" in kinds_of(words[key])):
                names[key] = f"the {words[key].removeprefix('The ')} {noun}"
    return names


def dated_members(example: Example, names: dict[str, str], words: dict[str, str]) -> set[str]:
    """Those of the named objects that have a plain date, or go by one."""
    dated = {head for head, relation, _ in example.triples if name_of(relation).words in _DATES}
    return {key for key in names if key in dated or "day" in kinds_of(words[key])}


def _ungrouped(relation: str, path: str, value: str) -> str:
    """A nested field's name, without a first key that only sorts the fields."""
    group, _, rest = relation.partition(" ")
    if rest and f".{group}[".lower() in f".{path}".lower():  # `review author`, not `reviews author`
        return f"{singular(group)} {rest}"
    nested = f".{group}.".lower() in f".{path}".lower()
    if not (nested and rest) or rest.lower() in WORDS["relative"]:
        return relation
    is_sort = rest.isalpha() and not is_participle(rest) and answer_of(rest, value) is not None
    if is_sort and group.lower() in WORDS["equipment"] and is_uncountable(group):  # `parking.street` is street parking.
        return f"{rest} {group.lower()}"
    if rest.lower() in WORDS["weekday"]:
        return f"{group} on {rest.capitalize()}"
    if group.lower() in WORDS["measures"]:  # `times.prep_minutes` is a prep time.
        name = name_of(relation)
        sort = name.words.partition(" ")[2]
        if sort and WORDS["measure part"].isdisjoint(sort.split()):
            return f"{sort} {singular(group)}" + f" ({name.unit})" * bool(name.unit)
    if group.lower() not in WORDS["grouping"]:
        return relation
    return {"street": "street address", "state": "region"}.get(rest.lower(), rest)


def _measured(name: str) -> str:
    """`price` for `price amount` and `minimum price`."""
    if match := _END.fullmatch(name):
        return match[2] or match[3]
    return match[1] if (match := _AMOUNT.fullmatch(name)) else name


def _with_units(facts: list[tuple[Triple, str]]) -> list[tuple[Triple, str]]:
    """The facts, with `weight unit` or `price currency` said beside its numbers. A lone `currency` is a price's."""
    counts = Counter((head, name_of(relation).words) for (head, relation, _), _ in facts)
    units: dict[tuple[str, str], tuple[Triple, str]] = {}
    for triple, value in facts:
        of, _, last = (words := name_of(triple.relation).words).rpartition(" ")
        is_unit = (last == "currency" and _CURRENCY.fullmatch(value)) or (last == "unit" and value.lower() in UNITS)
        if is_unit and counts[triple.head, words] == 1:
            units[triple.head, of or "price" * (last == "currency")] = triple, value
    joined, used = [], set()
    for triple, value in facts:
        name = name_of(triple.relation)
        if (unit := units.get((triple.head, _measured(name.words)))) and not name.unit and "bare" in kinds_of(value):
            used.add(unit[0])
            relation = match[1] if (match := _AMOUNT.fullmatch(name.words)) else triple.relation
            joined.append((triple._replace(relation=relation), with_unit(value, unit[1])))
        else:
            joined.append((triple, value))
    return [(triple, value) for triple, value in joined if triple not in used]


def _with_limits_first(facts: list[tuple[Triple, str]]) -> list[tuple[Triple, str]]:
    """The facts, with `salary max` as `maximum salary`. Without a maximum, `min` may be minutes."""
    names = {(head, name_of(relation).words) for (head, relation, _), _ in facts}
    turned = []
    for triple, value in facts:
        name = name_of(triple.relation)
        match = _END.fullmatch(name.words)
        is_limit = match and match[3] and (match[4] != "min" or (triple.head, f"{match[3]} max") in names)
        if match and is_limit and "amount" in kinds_of(value):
            triple, value = triple._replace(relation=f"{match[4]} {match[3]}"), with_unit(value, name.unit)
        turned.append((triple, value))
    return turned
