"""Turns a batch of first sentences into (triples, text) records."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from dsg.auditing.opening import open_verifier
from wita_builder.align.facts import ClaimCache, Head, resolve_titles
from wita_builder.align.mentions import Mention, overlap, without_nested
from wita_builder.align.parsing import Parser
from wita_builder.align.relations import RelationCheck
from wita_builder.align.sentence import Sentence, similar_keys
from wita_builder.align.tails import Tail, item_tails, literal_tails, says_more
from wita_builder.align.verification import Found, verified
from wita_builder.names import WORD
from wita_builder.pipeline.collector import collecting_afterwards
from wita_builder.records import Fact, Node, Pair, PairShard, make_pair
from wita_builder.settings import PairSettings
from wita_builder.store import Store
from wita_builder.store.base import Claim, Entity
from wita_builder.wikidata.housekeeping import index_reason
from wita_builder.wikidata.validity import best_first, holds_if_stated, is_dated, relation_name, years_of
from wita_builder.wikipedia.lead import Lead
from wita_builder.wikipedia.marks import Span

logger = logging.getLogger(__name__)


class _Matched(NamedTuple):
    sentence: Sentence
    subject: Head | None
    subject_span: Span | None
    found: list[Found]


def _with_fullest_dates(found: Sequence[Found], sentence: Sentence) -> Iterator[Found]:
    """In "(1795 – 15 June 1849) ... until his death in 1849", both mentions stand for the one fuller date."""
    spans = {date[:2] for date in sentence.dates}
    dated = [each.fact for each in found if each.tail_span in spans and not each.fact.tail.id]
    fields = {fact: set(WORD.findall(fact.tail.label)) for fact in dated}
    for each in found:
        rivals = (fact for fact in fields if each.fact in fields and fact[:2] == each.fact[:2])
        fuller = [fact for fact in rivals if fields[fact] > fields[each.fact]]
        yield each._replace(fact=max(fuller, key=lambda fact: len(fields[fact]), default=each.fact))


def _year_spans(claim: Claim, sentence: Sentence) -> tuple[Span, ...]:
    """Where a sentence gives the time of an ended or dated claim."""
    years = list(filter(None, years_of(claim))) if is_dated(claim) else []
    return tuple(each[:2] for each in sentence.dates if any(year.stated_by(each.date) for year in years))


def _meant(claims: list[Claim], sentence: Sentence) -> Claim:
    """Of the claims of one triple, as for two terms of an office: that whose years the sentence has, or the best."""
    return max(best_first(filter(holds_if_stated, claims)), key=lambda claim: len(_year_spans(claim, sentence)))


class Aligner:
    """Heads are the article's own item and the items that it links to, so no name is ever searched for at large."""

    def __init__(self, store: Store, language: str, settings: PairSettings) -> None:
        assert settings.spacy_model
        self._facts, self._language, self._settings = ClaimCache(store), language, settings
        self._parse = Parser(settings.spacy_model)
        self._verifier = open_verifier(settings.verifier, threads=1) if settings.verify else None
        self._counts = Counter[str]()

    @collecting_afterwards()
    def __call__(self, leads: Sequence[Lead]) -> PairShard:
        self._counts = counts = Counter[str]()
        titles = {lead.title for lead in leads} | {link.target for lead in leads for link in lead.links}
        items = resolve_titles(self._facts.store, titles)
        self._facts.load(items.values())
        anchored = []
        for lead in leads:
            subject = self._facts.heads.get(items.get(lead.title, ""))
            if subject and (reason := index_reason(subject.claims)):
                counts[f"pages.{reason}"] += 1
            elif subject or any(link.target in items for link in lead.links):
                anchored.append(lead)
            else:
                counts["pages.no_item"] += 1
        counts["anchored_pages"] = len(anchored)
        sentences = []
        for lead in anchored:
            with self._guarded(lead):
                if self._may_name_a_tail(sentence := Sentence(lead, items, self._language), items):
                    sentences.append(sentence)
                else:
                    counts["pages.no_triple"] += 1
        matched = []
        for sentence, doc in zip(sentences, self._parse([each.text for each in sentences]), strict=True):
            with self._guarded(sentence.lead):
                sentence.annotate(doc, counts)
                matched.append(self._match(sentence, items))
        if self._verifier:
            kept = verified([(each.sentence.text, each.found) for each in matched], self._verifier)
            counts["triples.not_verified"] = sum(len(each.found) for each in matched) - sum(map(len, kept))
            matched = [each._replace(found=found) for each, found in zip(matched, kept, strict=True)]
        pairs = [pair for each in matched if (pair := self._pair(*each))]
        counts["aligned_pages"] = len(pairs)
        return PairShard(pairs, dict(counts))

    @contextmanager
    def _guarded(self, lead: Lead) -> Iterator[None]:
        try:
            yield
        except Exception:
            logger.exception("The page %r could not be aligned and is left out.", lead.title)
            self._counts["pages.error"] += 1

    def _may_name_a_tail(self, sentence: Sentence, items: Mapping[str, str]) -> bool:
        """If not, the sentence gives no triple whatever spaCy finds in it, and need not be parsed."""
        subject, linked = self._facts.heads.get(items.get(sentence.lead.title, "")), set(sentence.links.values())
        heads = [self._facts.heads[item] for item in linked] + ([subject] if subject else [])
        return any(
            not head.names.keys().isdisjoint(sentence.run_keys)
            or not head.claims.keys().isdisjoint(linked)
            or literal_tails(sentence, head, self._facts, self._language)
            for head in heads
        ) or bool(subject and sentence.may_name(subject.names.keys(), self._settings.similarity))

    def _match(self, sentence: Sentence, items: Mapping[str, str]) -> _Matched:
        subject = self._facts.heads.get(items.get(sentence.lead.title, ""))
        subject_span = sentence.find_subject(subject.entity.names() if subject else [], self._settings.similarity)
        found: list[Found] = []
        if subject and subject_span:
            found += self._facts_of(sentence, subject, subject_span, is_subject=True)
        for span, item in sentence.links.items():
            head = self._facts.heads[item]
            if head is not subject and self._is_named(sentence, span, head.entity):
                found += self._facts_of(sentence, head, span, is_subject=False)
        return _Matched(sentence, subject, subject_span, list(_with_fullest_dates(found, sentence)))

    def _pair(
        self, sentence: Sentence, subject: Head | None, subject_span: Span | None, found: list[Found]
    ) -> Pair | None:
        mentions = [each for each in sentence.mentions if each[:2] != subject_span]
        entities = without_nested(
            sorted([*mentions, *([Mention(*subject_span, "subject")] if subject_span else [])]), self._counts
        )
        matched = {each.head_span: each.fact.head for each in found} | {
            each.tail_span: each.fact.tail for each in found
        }
        spans = [*matched, *(span for each in found for span in each.year_spans)]
        covered = sum(any(overlap(entity, span) for span in spans) for entity in entities)
        self._counts["mentions.no_triple"] += len(entities) - covered
        facts = list(dict.fromkeys(each.fact for each in sorted(found)))
        self._counts["triples.duplicate"] += len(found) - len(facts)
        if not facts:
            self._counts["pages.subject_not_named" if subject and not subject_span else "pages.no_triple"] += 1
            return None
        recall = covered / len(entities) if entities else 0.0
        return make_pair(sentence.lead, subject.entity if subject else None, facts, matched, recall)

    def _is_named(self, sentence: Sentence, span: Span, entity: Entity) -> bool:
        """[[France|French]] and "a [[rock]] band" do not bring France and rock up as something to speak about."""
        if sentence.is_adjective(span) or entity.label[0].islower() or sentence.text[span[0]].islower():
            return False
        keys = [key for key, _ in self._facts.keys(entity)]
        return bool(similar_keys(sentence.key(span), keys, self._settings.similarity))

    def _facts_of(self, sentence: Sentence, head: Head, span: Span, is_subject: bool) -> Iterator[Found]:
        # Near matches are looked for among the subject's tails only: a linked hub then costs a few dictionary look-ups.
        tails = item_tails(sentence, head, self._facts, self._settings.similarity if is_subject else None)
        answered: set[Span] = set()
        for tail in tails + literal_tails(sentence, head, self._facts, self._language):
            if overlap(tail.span, span) or (not tail.item and tail.span in answered):
                continue
            if self._settings.check_relations and says_more(sentence, tail):
                count = len({claim.property for claim in tail.claims})
                self._counts.update({"triples": count, "triples.tail_says_more": count})
            elif relation := self._relation(sentence, span, tail, is_subject):
                answered.add(tail.span)
                claim = _meant([each for each in tail.claims if each.property == relation.id], sentence)
                name = relation_name(relation.label, claim, self._language, [each.date for each in sentence.dates])
                ends = Node(head.entity.label, head.entity.id), Node(tail.label, tail.item)
                fact = Fact(ends[0], Node(name, relation.id), ends[1])
                yield Found(span, tail.span, fact, _year_spans(claim, sentence))

    def _relation(self, sentence: Sentence, head_span: Span, tail: Tail, is_subject: bool) -> Entity | None:
        """The one relation that is kept for an ordered pair of mentions."""
        properties = dict.fromkeys(claim.property for claim in tail.claims if holds_if_stated(claim))
        if outranked := len({claim.property for claim in tail.claims}) - len(properties):
            self._counts.update({"triples": outranked, "triples.outranked": outranked})
        relations = [self._facts.entities[prop] for prop in properties if prop in self._facts.entities]
        lowest = min(relations, key=lambda relation: (len(relation.id), relation.id), default=None)
        best = lowest
        if relations and self._settings.check_relations:
            best = RelationCheck(sentence, head_span, tail.span, is_subject, self._language).best(relations)
            # The right amount in the right unit is no coincidence.
            best = best or (lowest if tail.has_unit and is_subject else None)
        self._counts["triples"] += len(properties)
        self._counts["triples.unlabelled_property"] += len(properties) - len(relations)
        reason = "other_relation_chosen" if best else "relation_not_stated"
        self._counts[f"triples.{reason}"] += len(relations) - bool(best)
        return best
