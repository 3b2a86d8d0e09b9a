"""From the evidence, and the verifier's opinion if there is one, to the audit of a text."""

from collections.abc import Sequence
from operator import attrgetter, itemgetter

from dsg.auditing.evidence import Evidence
from dsg.auditing.evidence.figures import content_keys
from dsg.auditing.facts import facts_of
from dsg.auditing.finding import Finding
from dsg.auditing.pair import PairAudit
from dsg.auditing.repetition import repeated_words
from dsg.auditing.unverified import attribute_figures, stretches, unbacked_words, unverified_findings
from dsg.auditing.verified import Verified
from dsg.auditing.verifier.seam import Opinion
from dsg.data.example import Example
from dsg.support.base import Support, project
from dsg.support.facts.index import members
from dsg.support.lexical import LexicalSupport
from dsg.support.phrases import spare_names
from dsg.support.reading import NOVEL, RELATION, WRONG
from dsg.text.words import runs

# A word that another source of support weighs below this is unsupported.
_HALF = 0.5
# From this chance on, a fact counts as said.
_SAID = 0.4


def audit_pair(example: Example, text: str, support: Support | None = None) -> PairAudit:
    """Audit one text word by word, with no verifier. That is fast enough for training."""
    return conclude(example, Evidence(facts_of(example), text), None, support or LexicalSupport())


def conclude(
    example: Example, evidence: Evidence, opinion: Opinion | None, support: Support, strict: bool = False
) -> PairAudit:
    """With an opinion, `support` only adds its learned wordings and, if `strict`, a doubt for each unbacked word."""
    reading, words, triples = evidence.reading, evidence.words, range(len(example.triples))
    if opinion:
        verified = Verified(evidence, opinion)
        flags, findings = verified.flags, verified.findings
        chances = _shared_by_twins(example, opinion.said)
        said = {fact for fact, chance in enumerate(chances) if chance >= _SAID}
        if opinion.unread:  # The text is a doubt already. It should not fail for what may stand in those words.
            said |= reading.stated
        if isinstance(support, LexicalSupport):
            findings = _without_wordings(evidence, support, flags, findings, said)
        if strict:
            unbacked = _flags(example, evidence, support)
            findings += unbacked_words(evidence, unbacked, findings)
            flags = [one or other for one, other in zip(flags, unbacked, strict=True)]
    else:
        flags = _flags(example, evidence, support)
        findings = unverified_findings(evidence, flags)
        said = reading.stated | _retold(evidence)
    repeats, omitted = repeated_words(reading), [triple for triple in triples if triple not in said]
    # A text with a wrong value, or with the right values in a language that nothing reads, does speak of the facts.
    speaks = bool(said) or any(each.tails for each in reading.matches()) or any(f.severity == "error" for f in findings)
    if opinion:
        speaks = speaks or any(fact is not None for fact in opinion.meant) or bool(opinion.unread)
    elif findings and not speaks:  # Words that nothing has read may be a paraphrase.
        speaks = bool(reading.mentions) or evidence.is_foreign
    return PairAudit(
        example=example,
        text=words.text,
        words=len(words),
        unsupported=[reading.characters(*stretch) for stretch in stretches(words, flags)],
        unsupported_words=sum(flags),
        findings=sorted(findings, key=lambda finding: (finding.start, -finding.end)),
        omitted=omitted,
        repeated=[words.span(*stretch) for stretch in stretches(words, repeats)],
        repeated_words=sum(repeats),
        backing=_backing(evidence, opinion, flags, said.intersection(triples)),
        chances={triple: chances[triple] for triple in triples if triple in said} if opinion else {},
        refused=[triple for triple in omitted if triple in reading.stated],
        is_verified=opinion is not None,
        says_nothing=bool(words and triples and not speaks),
    )


def _shared_by_twins(example: Example, said: Sequence[float]) -> list[float]:
    """A triple that is given twice needs saying once, and the verifier credits only one of the two."""
    best = dict(sorted(zip(example.triples, said, strict=False), key=itemgetter(1)))
    return [*map(best.__getitem__, example.triples), *said[len(example.triples) :]]


def _flags(example: Example, evidence: Evidence, support: Support) -> list[bool]:
    """Whether the support holds each word unsupported."""
    reading, words = evidence.reading, evidence.words
    if isinstance(support, LexicalSupport):
        attribute_figures(evidence)
        flags = support.flag(reading)
        return flags if support.strict else spare_names(reading, flags)
    weights = project(support.weigh(example, words.text), list(zip(words.starts, words.ends, strict=True)))
    return [weight < _HALF for weight in weights]


def _without_wordings(
    evidence: Evidence, support: LexicalSupport, flags: list[bool], findings: list[Finding], said: set[int]
) -> list[Finding]:
    """Take out the doubts whose unbacked words are all learned wordings. No error is cleared."""
    reading, kept = evidence.reading, []
    before, stated = reading.roles.copy(), reading.stated.copy()
    support.wordings.apply(reading)
    for finding in findings:
        first, stop = evidence.words.touching(finding.start, finding.end)
        is_worded = NOVEL in before[first:stop] and {NOVEL, WRONG}.isdisjoint(reading.roles[first:stop])
        if is_worded and finding.severity == "doubt" and not finding.reason:
            flags[first:stop] = [False] * (stop - first)
        else:
            kept.append(finding)
    said.update(reading.stated - stated - {finding.triple for finding in kept})
    return kept


def _retold(evidence: Evidence) -> set[int]:
    """The passages of which the text has half of the content words."""
    passages = {at: content_keys(fact.value) for at, fact in enumerate(evidence.facts) if fact.prose}
    return {at for at, keys in passages.items() if 2 * len(keys & evidence.reading.keys) >= len(keys)}


def _backing(
    evidence: Evidence, opinion: Opinion | None, flags: list[bool], said: set[int]
) -> list[tuple[int, int, int]]:
    """The words of each stated triple's tail, head and relation. Failing those, the ones that the verifier names."""
    reading, words, index = evidence.reading, evidence.words, evidence.reading.data
    stated, triples = (
        sum(1 << triple for triple in said),
        sum(1 << at for at, fact in enumerate(evidence.facts) if fact.triple is not None),
    )
    found, shown = set[tuple[int, int, int]](), 0
    mentions = [
        m for m in reading.mentions + reading.answered if reading.roles[m.first] != WRONG and not flags[m.first]
    ]
    for mention in sorted(mentions, key=attrgetter("nested")):
        # A subject that no triple states is still backed by the first that has it.
        heads = index.as_head[mention.node] & triples
        own = mention.tails & stated & ~shown if mention.nested else (mention.tails | heads) & stated or heads & -heads
        shown |= mention.tails
        found.update((*reading.characters(mention.first, mention.stop), triple) for triple in members(own))
    for at, role in enumerate(reading.roles):
        if role == RELATION and not flags[at]:
            found.update(
                (*words.span(at, at + 1), triple)
                for triple in members(index.pointing.get(words.items[at].key, 0) & stated)
            )
    for triple in [triple for triple in said if not shown >> triple & 1] if opinion else ():
        meant = [
            fact == triple and not flag for fact, flag in zip(opinion.meant if opinion else (), flags, strict=True)
        ]
        found.update((*words.span(*run), triple) for run in runs(meant))
    return sorted(found)
