"""The one way into the audit. It is set up once, and then checks any number of texts."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy, deepcopy
from itertools import islice
from typing import Any

import msgspec

from dsg.auditing import corrections
from dsg.auditing.concluding import conclude
from dsg.auditing.decisions import Decisions
from dsg.auditing.demands import Demands, check_fields
from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import facts_of
from dsg.auditing.glossary import GlossarySource, read_glossary
from dsg.auditing.learned import LearnedVerifier
from dsg.auditing.opening import default_verifier, open_verifier
from dsg.auditing.pair import PairAudit
from dsg.auditing.unverified import exchangeable_names
from dsg.auditing.verifier.seam import Opinion, Verifier
from dsg.data import Example, read_examples
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.errors import DSGError, checked
from dsg.files.journal import Journal, digest_of
from dsg.files.progress import Progress
from dsg.support.base import Support
from dsg.support.lexical import LexicalSupport

logger = logging.getLogger(__name__)

#: What the report and the scores pass on to `Auditor`.
JUDGING_KEYWORDS = ("verifier", "model_name", "glossary", "required", "optional", "strict", "device", "threads")
WORD_BY_WORD = "values and words alone, with no verifier"
# Texts go to the verifier so many at a time. The first few show how long the rest will take.
_FIRST, _TOGETHER, _LONG_SECONDS = 4, 32, 60


class Auditor:
    """Loads the verifier and the glossary once. Any number of threads may share one.

    `verify=False` leaves the verifier out. With `verify=True` or a `verifier`, one that cannot be had is an error.
    `support` rates the words where no verifier does. The other keywords are those of `dsg.audit`.
    """

    @checked(passes_on=COLUMN_KEYWORDS)
    def __init__(
        self,
        *,
        verify: bool | None = None,
        verifier: Any = None,
        model_name: str | None = None,
        glossary: GlossarySource | None = None,
        required: tuple[str, ...] = (),
        optional: tuple[str, ...] = (),
        strict: bool = False,
        support: Support | None = None,
        device: Any = "auto",
        threads: int | None = None,
        columns: ColumnChoice = None,
        **roles: Any,
    ) -> None:
        if verifier is not None and verify is False:
            raise DSGError("--verifier names a verifier, and --no-verify asks for none. Leave one out.")
        if model_name and verifier is None:
            raise DSGError("--model-name names a model on a server. Give the server's URL with --verifier.")
        self._columns, self.glossary = take_columns(columns, roles), read_glossary(glossary)
        self.demands = Demands((*required, *self.glossary.required), (*optional, *self.glossary.optional))
        self._named = {
            "--required": required,
            "--optional": optional,
            "The glossary's `required`": self.glossary.required,
        }
        self._unseen = set(self.demands.required)
        self.verifier: Verifier | None = None
        # A support that a model has learned is a judge of its own.
        self._needs_verifier = (
            verifier is not None or verify or (verify is None and isinstance(support, LexicalSupport | None))
        )
        if verifier is not None:
            self.verifier = open_verifier(verifier, model_name=model_name, device=device, threads=threads)
        elif self._needs_verifier:
            self.verifier = default_verifier(bool(verify), threads)
        self._learned = self.verifier.folder if isinstance(self.verifier, LearnedVerifier) else None
        self._decisions = Decisions(self._learned.decisions if self._learned else ())
        self.strict = strict or (isinstance(support, LexicalSupport) and support.strict)
        self.support = self._with_learned_wordings(support or LexicalSupport(strict=strict))

    @property
    def judged_by(self) -> str:
        """What gives the verdicts, in words."""
        return self.verifier.name if self.verifier else WORD_BY_WORD

    @property
    def impossible_kinds(self) -> dict[str, str]:
        """The kinds of finding that it cannot give, each with what it would need."""
        has_rejections = bool(self._learned and any(not each.accepted for each in self._learned.decisions))
        needs = {
            "relation": "" if self.verifier else "the verifier",
            "banned": "" if self.glossary.bans else "a --glossary with `banned` phrases",
            "learned": "" if has_rejections else "a --verifier folder from dsg learn with rejected findings",
        }
        return {kind: need for kind, need in needs.items() if need}

    @checked()
    def check(self, record: Any, text: str | None = None) -> PairAudit:
        """Audit `text`, or else the record's own, against one record: a dict as `dsg.audit` takes, or an `Example`."""
        if not isinstance(record, Example | Mapping) and hasattr(record, "to_dict") and record.ndim == 1:
            record = record.to_dict()
        if not isinstance(record, Example | Mapping):
            raise DSGError(f"`record` cannot be a {type(record).__name__}. Give one dict; dsg.audit takes many.")
        examples = read_examples([record], self._columns)
        if self._unseen:  # Once a record has had a required field, its name is no slip, and later ones may lack it.
            check_fields(examples, {"`required`": sorted(self._unseen)})
            self._unseen = set()
        return self.rows(examples, None if text is None else [text])[0]

    def check_fields(self, examples: Sequence[Example]) -> None:
        """Refuse a required or optional field that no example has."""
        check_fields(examples, self._named)

    def rows(
        self, examples: Sequence[Example], outputs: Sequence[str] | None = None, journal: Journal | None = None
    ) -> list[PairAudit]:
        """One audit for each example, of its output or else of its own texts, with their corrections."""
        rows = [example.texts or ("",) for example in examples] if outputs is None else [(text,) for text in outputs]
        pairs = [(example, text) for example, texts in zip(examples, rows, strict=True) for text in texts]
        audits = self.audit(pairs, len(pairs), journal)
        self.add_corrections(audits, journal)
        waiting, found = iter(audits), []
        for texts in rows:
            first, *first.others = islice(waiting, len(texts))
            found.append(first)
        return found

    def audit(
        self, pairs: Iterable[tuple[Example, str]], total: int | None = None, journal: Journal | None = None
    ) -> list[PairAudit]:
        """The audit of each text against its example. Given their `total`, a long run shows its progress.

        The verifier's opinions are kept in the `journal`, and those that it has are not asked for again.
        """
        waiting, audits, started = iter(pairs), list[PairAudit](), time.monotonic()
        with Progress("Auditing" if total else "", total) as bar:
            while batch := list(islice(waiting, _TOGETHER if audits or not total else _FIRST)):
                audits += self._audited(batch, Journal() if journal is None else journal)
                bar.update(len(batch))
                seconds = (time.monotonic() - started) * (total or 0) / len(audits)
                if self.verifier and len(audits) == _FIRST and seconds > _LONG_SECONDS:
                    message = "The verifier needs about %d min for %s texts. --no-verify checks only their values."
                    logger.warning(message, round(seconds / 60), f"{total:,}")
        return audits

    def add_corrections(self, audits: Sequence[PairAudit], journal: Journal | None = None) -> None:
        """Set `corrected` wherever mending the wrong values gives a text that the verifier accepts."""
        mended = [(pair, text) for pair in audits if pair.is_verified and (text := corrections.mended(pair))]
        for (pair, text), again in zip(
            mended, self.audit([(pair.example, text) for pair, text in mended], journal=journal), strict=True
        ):
            pair.corrected = text if corrections.holds(pair, again) else None

    def learning_from(self, examples: Iterable[Example]) -> "Auditor":
        """A copy that knows the wordings of these examples' texts."""
        return self.replacing(support=LexicalSupport.fit(examples, strict=self.strict))

    def replacing(self, *, support: Support | None = None, demands: Demands | None = None) -> "Auditor":
        """A copy with another word-by-word support, or other demands."""
        other = copy(self)
        other.support = self._with_learned_wordings(support) if support else self.support
        other.demands = demands or self.demands
        return other

    def unverified(self) -> "Auditor":
        """A copy without the verifier, for a quick first look."""
        other = copy(self)
        other.verifier, other._needs_verifier = None, False
        return other

    def _with_learned_wordings(self, support: Support) -> Support:
        if self._learned and isinstance(support, LexicalSupport):
            support = deepcopy(support)
            support.wordings.add(self._learned.wordings)
        return support

    def _audited(self, batch: Sequence[tuple[Example, str]], journal: Journal) -> Iterator[PairAudit]:
        examples = [self.demands.with_required_prose(example) for example, _ in batch]
        texts = [self.glossary.aliases.reword(example, text) for example, text in batch]
        evidence = [Evidence(facts_of(example), each.text) for example, each in zip(examples, texts, strict=True)]
        for example, text, own, opinion in zip(
            examples, texts, evidence, self._opinions(evidence, journal), strict=True
        ):
            pair = conclude(example, own, opinion, self.support, self.strict)
            if self.verifier and not opinion:
                pair.findings = sorted([*pair.findings, *exchangeable_names(own)], key=lambda each: each[:2])
            pair.required, pair.optional = self.demands.of(example)
            pair.unchecked = bool(self._needs_verifier and not self.verifier)
            yield self._decisions.apply(self.glossary.revise(text.restore(pair)))

    def _opinions(self, texts: Sequence[Evidence], journal: Journal) -> list[Opinion | None]:
        """None for a text that no verifier reads."""
        if not (verifier := self.verifier):
            return [None] * len(texts)
        keys = [digest_of(each.facts, each.text) if verifier.reads(each) else "" for each in texts]
        found = {key: msgspec.convert(journal.get(key), Opinion) for key in keys if key in journal}
        new = {key: each for key, each in zip(keys, texts, strict=True) if key and key not in found}
        for key, opinion in zip(new, verifier(list(new.values())) if new else (), strict=True):
            found[key] = opinion
            if not opinion.unread:
                journal.put(key, msgspec.to_builtins(opinion))
        return list(map(found.get, keys))
