"""A paragraph about the root of a large graph, from the sentences that the content planner asks for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, tee

from dsg.auditing.demands import Demands
from dsg.data import Example
from dsg.data.parts import part_of
from dsg.generating.choosing import Candidate, Chooser, Chosen
from dsg.generating.joining import joined, subject_of
from dsg.generating.planning.planner import ContentPlanner, root_of, says_kind
from dsg.realise import Subject, english, realise
from dsg.realise.english import WORDS
from dsg.realise.facts import Entity, entities_of
from dsg.realise.frames import frame_for
from dsg.realise.referents import Referent, referent_of
from dsg.realise.wording import Wording
from dsg.support.facts.labels import field_of
from dsg.support.lexical import match
from dsg.text.words import Words

_COPULA = re.compile(r"\b(is|was|are|were)\b")
_CLASSING = re.compile(rf"{_COPULA.pattern}(?= (?:an?|the|one) )")


def in_sentences(
    examples: Iterable[Example],
    demands: Demands,
    search: Callable[[Iterable[Example]], Iterator[list[Candidate]]],
    wording: Wording,
) -> Iterator[list[Candidate]]:
    """Each example's candidate texts, best first.

    With a planner each sentence is searched alone, and the n-th candidate joins the n-th best text of each sentence.
    """
    given, ahead = tee((example, demands.sentences(example)) for example in examples)
    found = search(part for _, parts in ahead for part in parts)
    for example, parts in given:
        own = list(islice(found, len(parts)))
        yield list(_by_rank(example, parts, own, wording)) if demands.planner else own[0]


def _by_rank(
    whole: Example, parts: list[Example], found: list[list[Candidate]], wording: Wording
) -> Iterator[Candidate]:
    referent = subject_in(whole, wording).referent
    for rank in range(max(map(len, found))):
        (first, *others), cuts, _ = zip(*(each[min(rank, len(each) - 1)] for each in found), strict=True)
        texts = map(_capitalised, [_mended(parts[0], first, referent, wording), *others])
        yield Candidate(joined(whole, list(zip(parts, texts, strict=True)), wording), any(cuts))


def subject_in(whole: Example, wording: Wording) -> Subject:
    """How to speak of the root. Facts that go unsaid still show its gender, and whether it is dead or gone."""
    root = root_of(whole)
    return Subject(root, referent_of(entities_of(whole, wording).get(root) or Entity(whole.label(root))))


@dataclass(frozen=True)
class Describer:
    """The model writes the kinds of sentence that it has learned, and the realiser goes on with the other facts."""

    chooser: Chooser
    """Writes single sentences, so its own demands have no planner."""
    planner: ContentPlanner
    has_realiser: bool

    def __call__(self, examples: Sequence[Example]) -> list[tuple[Candidate, bool]]:
        """Each paragraph, and whether the realiser wrote any of it."""
        demands = replace(self.chooser.auditor.demands, planner=self.planner)
        asked = [self._for_the_model(demands.sentences(example)) for example in examples]
        written = iter(self.chooser.best([part for parts in asked for part in parts]))
        spoken = list(map(demands.spoken, examples))
        groups = [[next(written) for _ in parts] for parts in asked]
        return list(map(self._paragraph, examples, spoken, groups))

    def _for_the_model(self, parts: list[Example]) -> list[Example]:
        if not self.has_realiser:
            return parts
        return [parts[0], *filter(self.planner.follows, parts[1:])] if self.planner.opens(parts[0]) else []

    def _paragraph(self, whole: Example, spoken: Example, written: list[Chosen]) -> tuple[Candidate, bool]:
        wording = self.chooser.wording
        subject = subject_in(whole, wording)
        referent, pieces, cut = subject.referent, list[tuple[Example, str]](), False
        for each in written:
            part, text = each.audit.example, each.audit.text
            if not pieces:
                text = _mended(part, text, referent, wording)
            rest = subject_of(part, text, wording, subject.key)
            fits = rest is not None and (not pieces or _agrees(rest, referent)) and not _is_clumsy(part, text, rest)
            if self.has_realiser and (not fits or self.chooser.falls_back(each.audit)):
                if not pieces:
                    break
                continue
            if not pieces:
                referent = _numbered_as(rest or "", referent)
            pieces.append((part, _capitalised(text)))
            cut |= each.audit.cut
        said = {triple for part, _ in pieces for triple in part.triples}
        left = [at for at, triple in enumerate(spoken.triples) if triple not in said]
        subject = Subject(subject.key, referent, introduced=bool(pieces))
        others = realise(part_of(spoken, left), wording, subject) if left else ""
        return Candidate(_continued(joined(whole, pieces, wording), others, referent), cut), bool(others)


def _mended(part: Example, text: str, referent: Referent, wording: Wording) -> str:
    """An opening with the tense and article that the graph gives. A model that is shown no death can only guess."""
    rest = subject_of(part, text, wording, root_of(part))
    if rest is None or not (verb := _CLASSING.search(rest)):
        return text
    # A team's name may be plural without an `s`.
    many = referent.many or (verb[1] in ("are", "were") and (" " in referent.name or referent.name.endswith("s")))
    agreed = replace(referent, many=many).verb("is")
    kinds = {english.head_noun(part.label(tail)) for _, relation, tail in part.triples if says_kind(relation)}
    if referent.name[:1].islower():  # No single anime is a genre.
        bare = not kinds.isdisjoint(WORDS["sort"] | WORDS["stuff"]) or english.is_uncountable(referent.name)
    else:
        bare = referent.work or referent.person or "language" in kinds
    name = _capitalised(referent.name) if bare or referent.name.startswith("the ") else text.removesuffix(rest)
    return name + rest[: verb.start()] + agreed + rest[verb.end() :]


def _numbered_as(rest: str, referent: Referent) -> Referent:
    """What follows keeps the number of the opening's verb: "the Bears are", but "the blues is"."""
    if not (verb := _COPULA.search(rest)) or (many := verb[1] in ("are", "were")) == referent.many:
        return referent
    return replace(referent, many=many, pronoun="they" if many else "it", possessive="their" if many else "its")


def _continued(text: str, others: str, referent: Referent) -> str:
    """One text and then another. A person who has no known pronoun is not named twice in a row."""
    rest = others.removeprefix(f"{referent.name} ")
    if referent.person and rest != others and len(Words(text).sentences()) == 1 and " who " not in text:
        return f"{text.removesuffix('.')} who {rest}"
    return f"{text} {others}".strip()


def _is_clumsy(part: Example, text: str, rest: str) -> bool:
    """Whether a sentence has a fault that the audit lets pass. `rest` follows its subject."""
    relations = {triple.relation for triple in part.triples}
    nodes = [each.node for each in match(part, text).main_mentions()]
    # "A and B and C"
    strung = rest.count(" and ") - sum(part.label(key).count(" and ") for key in part.nodes()) > len(relations)
    # Only a role, such as "capital of", makes the root the one of its kind.
    roles = [name for name in relations if name.endswith(" of") and english.head_noun(name) in WORDS["unique"]]
    unique = (verb := _CLASSING.search(rest)) and rest[verb.end() :].startswith(" the ") and not roles
    misfit = any(_has_wrong_article(part.label(tail), relation, rest) for _, relation, tail in part.triples)
    copied = any(name.count(" ") > 1 and name in rest for name in relations)
    garbled = _garbles_a_list(part, rest) or _has_bare_date(part, rest)
    return strung or bool(unique) or misfit or copied or garbled or len(set(nodes)) < len(nodes)


def _garbles_a_list(part: Example, text: str) -> bool:
    """As in "bordered by Peru to Chad", and in "a storyboard" for a storyboard artist."""
    values = defaultdict(list)
    for _, relation, tail in part.triples:
        value = part.label(tail)
        if says_kind(relation) and english.may_be_person(value) and english.head_noun(value) not in text.lower():
            return True
        values[relation].append(re.escape(value))
    names = ("|".join(each) for each in values.values() if len(each) > 1)
    links = (link for one in names for link in re.findall(rf"\b(?:{one}) (\w+) (?=(?:{one})\b)", text))
    return not WORDS["preposition"].isdisjoint(links)


def _has_bare_date(part: Example, text: str) -> bool:
    """Whether one date stands in brackets with no word to say of what."""
    dated = (frame_for(relation, part.label(tail))[0].marks & {"birth", "death"} for _, relation, tail in part.triples)
    return text.startswith(" (") and sum(map(bool, dated)) == 1 and not re.match(r" \((?:born|died) ", text)


def _has_wrong_article(value: str, relation: str, text: str) -> bool:
    """As in "a linguistics", "a Peru film", "is songwriter", "in the Asia" and "in United Kingdom"."""
    if not (found := re.search(rf"(\w+) (?:\d+ )?{re.escape(value)}(?!\w)", text)):
        return False
    before, is_kind = found[1], says_kind(relation)
    if before in WORDS["preposition"]:
        return not is_kind and english.definite(value) != value
    if _COPULA.fullmatch(before):
        return is_kind and english.indefinite(value) != value
    if before == "the":
        return value in english.LANDS and english.definite(value) == value and text.startswith((".", ","), found.end())
    if before not in ("a", "an"):
        return False
    if is_kind:
        is_branch = "discipline" in frame_for(relation, value)[0].marks
        return is_branch or english.indefinite(value) == value or english.head_noun(value).endswith(("ics", "ism"))
    concepts = field_of(relation).concepts
    is_place = "country" in concepts or ("nationality" in concepts and value in english.DEMONYMS)
    return is_place and value not in english.DEMONYMS.values()


def _agrees(rest: str, referent: Referent) -> bool:
    """Whether what follows the root's name has its tense and number."""
    if rest.startswith("'s "):
        return not (referent.ended and (verb := _COPULA.search(rest)) and verb[1] in ("is", "are"))
    word = "".join(rest.split()[:1])
    singular, past = word.endswith("s"), word in ("was", "were") or english.is_participle(word)
    wrong_number = singular if referent.many else word == "were" or not (singular or past)
    return not wrong_number and (past or not referent.ended)


def _capitalised(text: str) -> str:
    """A name such as "boxing" is copied as it stands, but "eBay" is meant to be."""
    return text[0].upper() + text[1:] if text.partition(" ")[0].islower() else text
