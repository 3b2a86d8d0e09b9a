"""Write, audit, ask again with the feedback, and fall back to the realiser."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from dsg.auditing.pair import PairAudit
from dsg.chat import Message, Reply, is_url, open_chat
from dsg.data import Columns, Example, Source, columns_of, read_examples
from dsg.data.amr import is_amr
from dsg.data.keywords import ColumnChoice, take_columns
from dsg.errors import DSGError, checked, conform
from dsg.files.journal import Journal, digest_of
from dsg.generating.asking.examples import Showcase
from dsg.generating.asking.prompt import Prompter, feedback_on
from dsg.generating.asking.replies import Reader, faults_of, is_final
from dsg.generating.checks import Checks
from dsg.generating.inputs import examples_in
from dsg.generating.job import Job
from dsg.generating.untrained import Template
from dsg.generating.verdicts import Written, with_fallback
from dsg.realise.template import warn_of_language
from dsg.realise.wording import Wording
from dsg.settings import MODEL_FILE, flag

logger = logging.getLogger(__name__)

ASKING_KEYWORDS = ("examples", "instructions", "tries")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MOST_TRIES, _FEWEST_IN_CHUNK = 20, 32
# The tokens of a reply. A server's model may reason first. On this machine, one that runs on holds up its whole batch.
_SERVER_LIMIT, _LOCAL_LIMIT, _MOST_TOKENS = 1024, 320, 8192
# Where feedback has not helped, the likeliest words would be the same again.
_LATER_TEMPERATURE = 0.7


@dataclass
class _Draft:
    """One row's tries so far, and its next request."""

    example: Example
    shown: Sequence[Example]
    messages: list[Message]
    limit: int
    best: PairAudit | None = None
    feedback: list[str] = field(default_factory=list)


class LanguageModel:
    """Has the methods of `Model` that `dsg.generate` calls. For a server or a function it imports no torch."""

    @checked()
    def __init__(
        self,
        source: Any,
        *,
        model_name: str | None = None,
        examples: Any = None,
        instructions: str = "",
        tries: int = 3,
        device: Any = "auto",
        threads: int | None = None,
        batch_size: int = 32,
    ) -> None:
        if not 1 <= tries <= _MOST_TRIES:
            raise DSGError(f"--tries cannot be {tries}. It must be from 1 to {_MOST_TRIES}.")
        if batch_size < 1:
            raise DSGError(f"--batch-size cannot be {batch_size}. It must be at least 1.")
        self.chat = open_chat(source, model_name=model_name, device=device, threads=threads, batch_size=batch_size)
        self.chunk = 2 * batch_size if self.chat.context else max(_FEWEST_IN_CHUNK, 8 * self.chat.side_by_side)
        """The rows that are written together."""
        self.pairs: Sequence[Example] = ()
        """Those from which examples are chosen. `columns` or `read_pairs` reads them."""
        self._examples, self._instructions, self._tries, self._device = examples, instructions.strip(), tries, device
        self._identity, self._journal, self._counts = digest_of(self.chat.identity), Journal(), Counter[str]()

    @staticmethod
    def is_named_by(model: Any) -> bool:
        """A name on the hub has an owner. If that is a folder here, the name is taken for a mistyped path."""
        if not isinstance(model, str | os.PathLike) or is_url(model):
            return callable(model) or is_url(model)
        if os.path.exists(model):
            return Path(model, "config.json").is_file() and not Path(model, MODEL_FILE).exists()
        is_name = isinstance(model, str) and _HUB_NAME.fullmatch(model) and not Template.is_named_by(model)
        return bool(is_name) and not Path(model).parent.exists()

    @classmethod
    def taking(cls, source: Any, options: dict[str, Any], device: Any, threads: int | None) -> "LanguageModel":
        """Open one, and take its keywords out of `options`. A `model_name` stays there if a verifier needs it."""
        own = {name: options.pop(name, None) for name in (*ASKING_KEYWORDS, "batch_size")}
        if is_url(source) or options.get("verifier") is None:
            own["model_name"] = options.get("model_name")
            options["model_name"] = own["model_name"] if is_url(options.get("verifier")) else None
        return cls(source, device=device, threads=threads, **own)

    def columns(self, columns: ColumnChoice, options: dict[str, Any]) -> Columns:
        """The roles that a call gives. They hold for the examples too, and the data need not have their text column."""
        self.read_pairs(given := take_columns(columns, options))
        if not (self.pairs and given.text):
            return given
        return replace(given, text=None, facts=given.facts or ("*",), saved=columns_of(self.pairs))

    def read_pairs(self, columns: Columns) -> None:
        """A column that is kept from the data is kept from the examples."""
        if self._examples is not None:
            self.pairs = read_examples(self._examples, replace(columns, id=None, sheet=None), need_texts=True)

    def read(self, data: Source | Example, columns: Columns) -> Iterator[Example]:
        for example in examples_in(data, columns):
            refuse_amr(example)
            yield example

    def job(self, checks: Checks, audited: bool = True, threads: int | None = None, **options: Any) -> Job:
        """Every text is audited, even for plain lines. `max_length` limits a reply's tokens."""
        verify = conform(options.pop("verify", None), bool | None, "--verify")
        limit = conform(options.pop("max_length", None) or 0, int, "--max-length")
        if limit < 0:
            raise DSGError(f"--max-length cannot be {limit}. It must be at least 1.")
        if unused := [name for name, value in options.items() if value is not None]:
            raise DSGError(f"{flag(unused[0])} steers a trained model's search, not a language model. Leave it out.")
        if threads and not is_url(checks.verifier):  # There may be many more requests at a time than cores.
            threads = min(threads, os.cpu_count() or 1)
        auditor = checks.auditor(verify, True, self._device, threads)
        prompter, reader = Prompter(auditor.demands, self._instructions), Reader(auditor, self._instructions)
        write = partial(self._best, Showcase(self.pairs, auditor), prompter, reader, limit)
        return Job(
            partial(self._draft, write, reader, checks, cache(warn_of_language)), auditor, checks, Wording(), True
        )

    def digest(self) -> str:
        """Differs between two that might write different texts."""
        return digest_of(self._identity, self._instructions, self._tries, [(p.data, p) for p in self.pairs])

    @contextmanager
    def keeping_replies(self, journal: Journal) -> Iterator[None]:
        """Keep each reply as it comes, and ask for none that is kept. However it ends, say what it cost."""
        before, self._journal, self._counts = replace(self.chat.usage), journal, Counter()
        try:
            yield
        finally:
            self._journal = Journal()
            kept = f" An earlier run gave {self._counts['kept']:,} more replies." * bool(self._counts["kept"])
            logger.info("Asked %s: %s.%s", self.chat.name, self.chat.usage - before, kept)
            if problems := [f"{name} {count:,}" for name, count in self._counts.items() if name != "kept"]:
                logger.warning("warning: replies that could not be used: %s.", ", ".join(problems))

    def _draft(
        self,
        write: Callable[[list[Example]], list[PairAudit]],
        reader: Reader,
        checks: Checks,
        warn: Callable[[], None],
        examples: Iterable[Example],
    ) -> Iterator[Written]:
        waiting = iter(examples)
        while chunk := list(islice(waiting, self.chunk)):
            for example, audit in zip(chunk, write(chunk), strict=True):
                written = Written(example, audit.text, audit.cut, audit)
                if checks.fallback == "none":
                    yield written
                elif is_final(audit):
                    yield written._replace(fallback=False)
                else:
                    yield from with_fallback([written], reader.auditor, checks, Wording(), warn)

    def _best(
        self, showcase: Showcase, prompter: Prompter, reader: Reader, fixed_limit: int, examples: list[Example]
    ) -> list[PairAudit]:
        """The audit of each row's best reply. A row without data is not sent."""
        limit = fixed_limit or (_LOCAL_LIMIT if self.chat.context else _SERVER_LIMIT)
        drafts = [_Draft(e, shown := showcase.like(e), prompter.messages(e, shown), limit) for e in examples]
        waiting = [draft for draft in drafts if draft.example.nodes()]
        for number in range(self._tries):
            for draft, reply in zip(waiting, self._replies(waiting, number), strict=True):
                audit = reader.audit(draft.example, reply, draft.shown)
                draft.best = min(draft.best or audit, audit, key=faults_of)
                if reply.problem == "too long":
                    draft.shown, draft.limit = (), min(draft.limit, _LOCAL_LIMIT)
                elif reply.problem == "cut" and not fixed_limit and not audit.repeated:
                    draft.limit = min(4 * draft.limit, _MOST_TOKENS)
                draft.feedback += [feedback_on(audit)] if audit.words else []
                draft.messages = prompter.messages(draft.example, draft.shown, draft.feedback)
            waiting = [draft for draft in waiting if not (draft.best and is_final(draft.best))]
        return [draft.best or reader.audit(draft.example, Reply("")) for draft in drafts]

    def _replies(self, drafts: Sequence[_Draft], number: int) -> list[Reply]:
        """The replies of try `number`, counted from 0. Equal requests are sent once."""
        keys = [digest_of(self._identity, draft.messages, draft.limit, number) for draft in drafts]
        replies = {key: Reply(*self._journal.get(key)) for key in keys if key in self._journal}
        self._counts["kept"] += len(replies)
        by_limit: dict[int, dict[str, list[Message]]] = defaultdict(dict)
        for key, draft in zip(keys, drafts, strict=True):
            if key not in replies:
                by_limit[draft.limit][key] = draft.messages
        sampling: dict[str, Any] = {"temperature": _LATER_TEMPERATURE, "seed": number} if number > 1 else {}
        for limit, asked in by_limit.items():
            keep = partial(self._keep, list(asked))
            replies |= zip(
                asked, self.chat([*asked.values()], max_tokens=limit, on_reply=keep, **sampling), strict=True
            )
        self._counts.update(problem for reply in replies.values() if (problem := reply.problem))
        return [replies[key] for key in keys]

    def _keep(self, keys: Sequence[str], at: int, reply: Reply) -> None:
        if reply.problem != "failed":
            self._journal.put(keys[at], reply)


def refuse_amr(example: Example) -> None:
    if is_amr(example):
        raise DSGError("A language model's text is checked against facts, and an AMR graph's edges are none.")


def refuse_asking(options: dict[str, Any]) -> None:
    """For a writer that is no language model."""
    for name in ASKING_KEYWORDS:
        if options.pop(name, None) is not None:
            raise DSGError(f"{flag(name)} is for a language model: a chat model, a server's URL or a function.")
