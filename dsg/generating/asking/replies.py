"""From a language model's reply to an audited text.

The verifier lets a phrase pass that claims nothing, and so might pass "Sure!" or "I hope this helps". Such words are
known here by where they stand and by stating no fact, and never by their wording.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from dsg.auditing.auditor import Auditor
from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import facts_of
from dsg.auditing.finding import Finding
from dsg.auditing.pair import VERDICTS, PairAudit
from dsg.auditing.revision import revised
from dsg.chat import Reply
from dsg.data import Example
from dsg.generating.checks import verdict_so_far
from dsg.text.language import is_foreign
from dsg.text.words import Span, Words, overlap

_WRAPPED = re.compile(r'```\w*\n([^`]*)```|"([^"]*)"|“([^“”]*)”')
# JSON or a tag, as when a model repeats the request; and Markdown, which the user may have asked for.
_CODE = re.compile(r'[{}]|":|```|</?\w+>')
_LAYOUT = re.compile(r"\*\*|^ *(?:#+|[-*•>]|\d+[.)]) |^[-*_=]{3,}$|:\n|\|", re.MULTILINE)
_STOP = re.compile(r"[.!?。！？।؟۔։።။។][^\w\s]*\Z")
_COLON, _PAUSE = re.compile(r":\s|："), re.compile(r"[,;] | [-–] |—")
_NO_PROSE = "a text is plain prose, with no markup"


@dataclass(frozen=True)
class Reader:
    """`instructions` are the user's. With any, a text may be laid out. It may have their words, or an example's."""

    auditor: Auditor
    instructions: str = ""

    def audit(self, example: Example, reply: Reply, shown: Sequence[Example] = ()) -> PairAudit:
        """The audit of a reply's text, in which a cut, markup and chatter are faults too. A refusal has no text."""
        text = "" if reply.problem == "refused" else _unwrapped(reply.text)
        [audit] = self.auditor.audit([(example, text)])
        models = [pair.texts[0] for pair in shown]
        if not audit.words:
            return replace(audit, cut=reply.problem == "cut")
        audit = replace(audit, cut=reply.problem is not None or self._breaks_off(text, models))
        # Words that nothing can read may be a refusal.
        audit.says_nothing |= bool(example.triples) and not audit.is_verified and not audit.backing
        findings = [*self._markup(example, text, models), *self._chatter(audit, models)]
        return revised(audit, [*audit.findings, *findings], audit.unsupported) if findings else audit

    def _breaks_off(self, text: str, models: Sequence[str]) -> bool:
        """Not every server or function says that it has cut a reply. A headline, though, has no full stop either."""
        if _STOP.search(text):
            return False
        wants_stop = not self.instructions and all(map(_STOP.search, models))
        return wants_stop or text[-1] in ",;:-(" or (text[-1].islower() and Words(text).items[-1].function)

    def _markup(self, example: Example, text: str, models: Sequence[str]) -> Iterator[Finding]:
        own = "\n".join([self.instructions, *models, *(fact.subject + fact.value for fact in facts_of(example))])
        for pattern in (_CODE,) if self.instructions else (_CODE, _LAYOUT):
            if found := next((each for each in pattern.finditer(text) if each[0] not in own), None):
                yield Finding(*found.span(), "phrase", severity="error", reason=_NO_PROSE)

    def _chatter(self, audit: PairAudit, models: Sequence[str]) -> Iterator[Finding]:
        """Each sentence must add a fact, as must a label before a colon. The outermost phrases must speak of one."""
        evidence = Evidence(facts_of(audit.example), text := audit.text)
        words, whole = evidence.words, (0, len(text))
        starts = [words.opening(first) for first, _ in evidence.sentences[1:]]
        # A sentence goes on after "p.m." or "approx.".
        parts = list(pairwise([0, *(start for start in starts if not text[start].islower()), len(text)]))
        if colon := _COLON.search(text, 0, parts[0][1]):
            parts[:1] = (0, colon.end()), (colon.end(), parts[0][1])
        idle = [span for span in parts if span != whole and not self._adds(audit, evidence, span)]
        opening, closing = (
            [] if span in idle else list(_PAUSE.finditer(text, *span)) for span in (parts[0], parts[-1])
        )
        for span in [(0, pause.start()) for pause in opening[:1]] + [
            (pause.end(), len(text)) for pause in closing[-1:]
        ]:
            if not any(overlap(span, each[:2]) for each in audit.backing) and not self._adds(audit, evidence, span):
                idle.append(span)
        own = _folded(" ".join([self.instructions, *models]))
        for start, end in idle:
            is_known = any(overlap((start, end), error[:2]) for error in audit.errors)
            if not is_known and _folded(phrase := text[start:end].rstrip()) not in own:
                yield Finding(start, start + len(phrase), "phrase", severity="error")

    def _adds(self, audit: PairAudit, evidence: Evidence, span: Span) -> bool:
        """Whether some words state what the rest of the text does not. Values are read before the verifier."""
        example, reading, (first, stop) = audit.example, evidence.reading, evidence.words.touching(*span)
        inside = [each for each in reading.mentions + reading.answered if first <= each.first < stop]
        outside = {each.node for each in reading.mentions + reading.answered if each not in inside}
        # A value with facts of its own is named again for those.
        if any(each.tails and (each.node not in outside or reading.data.as_head[each.node]) for each in inside):
            return True
        if any(first <= each.first < stop and each.derived and not each.equal for each in evidence.figures):
            return True
        part, rest = audit.text[slice(*span)], audit.text[: span[0]] + audit.text[span[1] :]
        [alone] = self.auditor.audit([(example, part)])
        if example.prose and not inside and not alone.says_nothing:
            return True
        if len(alone.omitted) == len(example.triples):
            return not example.triples or (audit.is_verified != alone.is_verified and not alone.says_nothing)
        return bool(set(self.auditor.audit([(example, rest)])[0].omitted) - set(alone.omitted))


def is_final(audit: PairAudit) -> bool:
    """Whether another try could give no better verdict."""
    return (verdict := verdict_so_far(audit)) == "pass" or (verdict == "review" and is_unreadable(audit))


def is_unreadable(audit: PairAudit) -> bool:
    """Whether a text is in a language that the verifier cannot read. All its wording is then a doubt."""
    return not audit.is_verified and is_foreign(audit.text, map(audit.example.label, audit.example.nodes()))


def faults_of(audit: PairAudit) -> tuple[int, ...]:
    """Of two texts for a row, the better has the lower."""
    is_broken = audit.cut or not audit.words or audit.says_nothing
    lesser = len(audit.findings) + len(audit.missing) + len(audit.repeated)
    return VERDICTS.index(verdict_so_far(audit)), not audit.words, is_broken, len(audit.errors), lesser


def _unwrapped(reply: str) -> str:
    """Without a code fence or quotation marks round the whole."""
    found = _WRAPPED.fullmatch(reply)
    return found[found.lastindex or 0].strip() if found else reply


def _folded(text: str) -> str:
    return f" {' '.join(item.folded for item in Words(text).items)} "
