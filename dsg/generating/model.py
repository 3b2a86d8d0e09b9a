"""A trained generator."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, tee
from typing import Any, NamedTuple

import torch
from torch import Tensor

from dsg.auditing.auditor import Auditor
from dsg.auditing.demands import Demands
from dsg.data import Columns, Example, Source
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.data.limits import MAX_TEXT_SUBWORDS
from dsg.devices import mixed_precision, side_by_side
from dsg.devices.digest import digest_of_tensors
from dsg.devices.memory import release_freed_memory
from dsg.errors import DSGError, checked
from dsg.features.batches import Batch, collate, group_by_length
from dsg.features.featuriser import Features
from dsg.files.journal import digest_of
from dsg.generating.assets import Assets
from dsg.generating.checks import Checks
from dsg.generating.choosing import Candidate, Chooser
from dsg.generating.inputs import examples_in, one_example
from dsg.generating.job import KEYWORDS, Job
from dsg.generating.output_files import with_warnings
from dsg.generating.planning.paragraphs import Describer, in_sentences
from dsg.generating.sizes import check_size, row_place
from dsg.generating.steering import build_support
from dsg.generating.verdicts import Written
from dsg.models.bfloat16 import use_bfloat16
from dsg.models.building import build_featuriser, build_network
from dsg.models.int8 import int8_copy
from dsg.models.learned_support import LearnedSupport
from dsg.models.runtime import Runtime
from dsg.search.articles import Articles
from dsg.search.beam import Hypothesis, beam_search
from dsg.search.characters import ByteTable, WholeCharacters
from dsg.search.coverage import CoverageScorer, WordTables
from dsg.search.loops import Loops, RepeatedRuns
from dsg.search.rebalance import Rebalancer
from dsg.search.sampling import Sampler, sampler_for
from dsg.search.seams import Decoder, Scorer
from dsg.search.slots import FilledSlots
from dsg.search.table_check import TableCheck
from dsg.settings import GenerationSettings, ModelSettings, SearchSettings, names_of
from dsg.support.base import Support

# Inputs are read this many at a time and sorted by length, so memory stays flat however many there are.
_WINDOW = 1024
_WINDOW_BYTES = 2**27
_VERIFIED_WINDOW = 256
_BATCH_TOKENS = 4096
# A wider or longer search gets fewer inputs in a batch, so that it needs no more memory.
_USUAL_BEAM, _USUAL_STEPS = 10, 256
# A backbone keeps some thirty times as much for each hypothesis.
_BACKBONE_SHARE = 0.5


class Output(NamedTuple):
    """The text for one input."""

    example: Example
    text: str
    cut: bool
    """Whether the text stops because it reached the length limit."""


@dataclass(frozen=True)
class Explanation:
    """A text's subwords against the data's. Both matrices are [target][source], from 0 to 1."""

    source: list[str]
    target: list[str]
    attention: list[list[float]]
    supportiveness: list[list[float]] | None


class Model:
    """A network with its subwords, support and search settings. Get one from `dsg.load` or `dsg.train`."""

    def __init__(
        self, settings: ModelSettings, search: SearchSettings, assets: Assets, estimator: Tensor | None
    ) -> None:
        self.settings, self.search_settings, self.assets, self.estimator = settings, search, assets, estimator
        self.network = build_network(settings, assets.tokenizer, assets.backbone).eval()
        self.featuriser = build_featuriser(self.network, settings, assets.tokenizer, assets.wording)
        self.steering = build_support(settings.support, assets, estimator)
        self._int8: Decoder | None = None
        self._runtime: Runtime | None = None

    @property
    def support(self) -> Support:
        """What rates words against data in this model; lexical support if it was trained without any."""
        return self.steering or self.assets.lexical

    @checked(passes_on=KEYWORDS)
    def describe(self, triples: Source | Example, columns: ColumnChoice = None, **options: Any) -> str:
        """The text for one input: its triples in any spelling, or anything that `generate` takes with one row."""
        return self.generate([one_example(triples, self.columns(columns, options))], **options)[0]

    @checked(passes_on=KEYWORDS)
    def generate(self, data: Source | Example, columns: ColumnChoice = None, **options: Any) -> list[str]:
        """One text for each row of `data`. Keywords override the model's search settings."""
        examples = list(self.read(data, self.columns(columns, options)))
        return [output.text for output in self.decode(examples, **options)]

    @checked(passes_on=KEYWORDS)
    def stream(
        self, data: Source | Example, batch_size: int = 128, *, columns: ColumnChoice = None, **options: Any
    ) -> Iterator[Output]:
        """Yield outputs in input order, reading only as they are taken. A row without data gets an empty text."""
        return self.decode(self.read(data, self.columns(columns, options)), batch_size, **options)

    def columns(self, columns: ColumnChoice, options: dict[str, Any]) -> Columns:
        """The roles that a call gives, which are taken out of `options`, over those that the model was trained with."""
        return take_columns(columns, options).with_saved(self.assets.columns)

    def read(self, data: Source | Example, columns: Columns) -> Iterator[Example]:
        """The rows of `data`. One that is too large for this model is refused."""
        for number, example in enumerate(examples_in(data, columns), 1):
            check_size(example, row_place(data, number), self.featuriser, texts=False)
            yield example

    def decode(self, examples: Iterable[Example], batch_size: int = 128, **options: Any) -> Iterator[Output]:
        """The outputs for examples from `read`. The settings are checked at once."""
        written = with_warnings(self.write(examples, Checks.take(options), batch_size, **options))
        return (Output(each.example, each.text, each.cut) for each in written)

    def write(
        self, examples: Iterable[Example], checks: Checks, batch_size: int = 128, audited: bool = False, **search: Any
    ) -> Iterator[Written]:
        """A text for each example from `read`. Each has its audit if they are to be `audited`."""
        return self.job(checks, batch_size, audited, **search)(examples)

    @checked(passes_on=names_of(GenerationSettings))
    def job(
        self, checks: Checks, batch_size: int = 128, audited: bool = False, threads: int | None = None, **search: Any
    ) -> Job:
        """Check the options of `write` and load its verifier, once for any number of calls."""
        if batch_size < 1:
            raise DSGError(f"--batch-size cannot be {batch_size}. It must be at least 1.")
        settings = GenerationSettings.of(self.search_settings, search)
        if settings.min_length > MAX_TEXT_SUBWORDS:
            raise DSGError(f"--min-length cannot be {settings.min_length}. It must be at most {MAX_TEXT_SUBWORDS}.")
        if self._writes_captions:
            checks = checks.for_captions()
        chooses = settings.verify or checks.verifier is not None
        threads = torch.get_num_threads() if threads is None else threads
        auditor = checks.auditor(search.get("verify"), audited or chooses, self._device, threads)
        auditor = auditor.replacing(demands=self.assets.demands(auditor.demands.required, auditor.demands.optional))
        if chooses:
            draft = partial(self._chosen, settings=settings, batch_size=batch_size, auditor=auditor, checks=checks)
        else:
            draft = partial(self._searched, settings=settings, batch_size=batch_size, demands=auditor.demands)
        return Job(draft, auditor, checks, self.assets.wording, audited)

    def candidates(
        self, examples: Iterable[Example], settings: SearchSettings, batch_size: int = 128, most: int | None = None
    ) -> Iterator[list[Candidate]]:
        """The finished texts for each example, best first."""
        for number, window in enumerate(self._windows(examples, max(_WINDOW, batch_size))):
            if number:
                release_freed_memory()
            yield from self._decode_window(window, settings, batch_size, most)

    def digest(self) -> str:
        """Differs between two models that might write different texts."""
        tensors = [*self.network.state_dict().values(), *([] if self.estimator is None else [self.estimator])]
        runs_as = type(self._decoder).__name__, self._int8 is not None, self._device.type
        return digest_of(self.settings, self.search_settings, self.assets.digest(), digest_of_tensors(tensors), runs_as)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is built anew from the weights, without this one's caches."""
        made_from = self.settings, self.search_settings, self.assets, self.estimator
        paths = {"int8": self._int8 is not None, "runtime": self._runtime is not None}
        return type(self), made_from, {"weights": self.network.state_dict(), **paths}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.network.to(next(iter(state["weights"].values())).device).load_state_dict(state["weights"])
        if state["int8"]:
            self.use_int8()
        elif state.get("runtime"):
            self.use_runtime()
        elif any(weight.dtype == torch.bfloat16 for weight in state["weights"].values()):
            use_bfloat16(self.network, self._device)

    @torch.inference_mode()
    def search(
        self,
        examples: Sequence[Example],
        batch: Batch,
        settings: SearchSettings,
        sampler: Sampler | None = None,
        decoder: Decoder | None = None,
    ) -> list[list[Hypothesis]]:
        """The finished hypotheses for one batch, best first. `decoder` stands in for the network, as an ensemble."""
        device, decoder = self._device, decoder or self._decoder
        sampler = sampler or sampler_for(settings, examples)
        scorers: list[Scorer] = []
        if self.steering and (strength := settings.rebalance * settings.faithfulness):
            scorers.append(Rebalancer(self.steering.vocabulary(examples, batch["tokens"].cpu()).to(device), strength))
        if settings.faithfulness and (settings.coverage or settings.repetition or settings.whole_names):
            scorers.append(CoverageScorer(self._word_tables, examples, settings))
        if penalty := settings.repetition * settings.faithfulness:
            scorers.append(Loops(self._word_tables.starts_word, penalty, len(examples)))
        if settings.no_repeat_ngram_size:
            scorers.append(RepeatedRuns(settings.no_repeat_ngram_size))
        if settings.faithfulness and settings.whole_names:
            scorers.append(WholeCharacters(self._byte_table, len(examples), device))
        limits = [self._limit(length, settings) for length in batch["mask"].sum(1).tolist()]
        batch = {key: value.to(device) for key, value in batch.items()}
        if self.featuriser.slots:
            scorers.append(FilledSlots(batch["tokens"], self.featuriser.slots))
        table = self._table_check if settings.check_table and settings.faithfulness and self.featuriser.slots else None
        scorers += table.scorers(batch["tokens"]) if table else []
        with mixed_precision(device):
            found = beam_search(decoder, batch, self.assets.tokenizer, settings, limits, scorers, sampler)
        for example, hypotheses in zip(examples, found, strict=True):
            hypotheses[:] = [h.respelled(self.featuriser.restore(example, h.tokens)) for h in hypotheses]
        if self.assets.wording.english_articles and settings.articles and settings.faithfulness:
            for source, hypotheses in zip(batch["tokens"].tolist(), found, strict=True):
                hypotheses[:] = [h.respelled(self._articles.agreed(h.tokens, source)) for h in hypotheses]
        return list(map(table.ranked, examples, found)) if table else found

    @checked(passes_on=COLUMN_KEYWORDS)
    @torch.inference_mode()
    def explain(
        self, example: Source | Example, text: str, columns: ColumnChoice = None, **options: Any
    ) -> Explanation:
        """The decoder's attention and the estimator's ratings, for any text of an input that `describe` takes."""
        example = one_example(example, self.columns(columns, options))
        check_size(replace(example, texts=(text,)), "The row to explain", self.featuriser)
        tokenizer, device = self.assets.tokenizer, self._device
        batch = collate([self.featuriser(example)], tokenizer.pad)
        source, target = batch["tokens"][0].tolist(), self.featuriser.target(example, text).ids
        batch = {key: value.to(device) for key, value in batch.items()}
        scores = self.network(batch, torch.tensor([[*target, tokenizer.eos]], device=device), attention=True)
        ratings = None
        if self.estimator is not None and not self.featuriser.whole(example):  # It knows no slots.
            ratings = LearnedSupport(self.estimator, self.featuriser).matches(source, target).T.sigmoid().tolist()
        names = {tokenizer.entity: "<entity>", tokenizer.relation: "<relation>", tokenizer.eos: "<end>"}
        names |= {index: f" {words}" for words, index in self.featuriser.whole(example).items()}
        read = codecs.getincrementaldecoder("utf-8")("replace").decode  # A character goes to its last byte's id.
        source_pieces, target_pieces = (
            [names.get(i) or read(tokenizer.spellings[i]) for i in ids] for ids in (source, target)
        )
        looks = scores.attention
        if scores.copies is not None:  # A copied token comes from where the pointer was, wherever attention went.
            looks = scores.copies + (1 - scores.copies.sum(2, keepdim=True)).clamp(min=0) * looks
        return Explanation(source_pieces, target_pieces, looks[0, :-1].tolist(), ratings)

    def use_runtime(self) -> bool:
        """Search in ONNX Runtime, which gives the same texts sooner. Says whether it takes this network."""
        self._runtime = Runtime(self.network) if Runtime.takes(self.network) else None
        return self._runtime is not None

    def use_int8(self) -> None:
        """Search with 8-bit linear layers, on a CPU. Batch-mates can then change a small Transformer's output."""
        network = self.network
        self._int8 = Runtime(network, int8=True) if Runtime.takes(network, int8=True) else int8_copy(network)

    @property
    def _writes_captions(self) -> bool:
        return self.settings.encoder == "table"

    @property
    def _decoder(self) -> Decoder:
        return self._int8 or (self._runtime if self._runtime and self._runtime.mirrors(self.network) else self.network)

    @property
    def _device(self) -> torch.device:
        return next(self.network.parameters()).device

    @cached_property
    def _word_tables(self) -> WordTables:
        return WordTables(self.featuriser)

    @cached_property
    def _table_check(self) -> TableCheck:
        return TableCheck(self.featuriser.slotted, self.assets.wording.english_articles)

    @cached_property
    def _articles(self) -> Articles:
        return Articles(self.assets.tokenizer)

    @cached_property
    def _byte_table(self) -> ByteTable:
        return ByteTable(self.assets.tokenizer)

    def _limit(self, length: int, settings: SearchSettings) -> int:
        """Room for a text well beyond the longest in training, and for one that spells out an input of `length`."""
        usual = max(int(1.25 * self.assets.longest_text) + 10, 2 * length)
        return min(settings.max_length or usual, MAX_TEXT_SUBWORDS)

    def _searched(
        self, examples: Iterable[Example], settings: SearchSettings, batch_size: int, demands: Demands
    ) -> Iterator[Written]:
        """The search's best text for each example."""
        given, shown = tee(examples)
        search = partial(self.candidates, settings=settings, batch_size=batch_size, most=1)
        found = in_sentences(shown, demands, search, self.assets.wording)
        return (Written(example, best.text, best.cut) for (best, *_), example in zip(found, given, strict=True))

    def _chosen(
        self, examples: Iterable[Example], settings: SearchSettings, batch_size: int, auditor: Auditor, checks: Checks
    ) -> Iterator[Written]:
        """The text that the evidence prefers for each. It keeps its audit where that is the job's own."""
        planner, waiting = self.assets.usable_planner, iter(examples)
        support = None if auditor.verifier else self.assets.lexical  # It knows the wordings of the training texts.
        chooser = Chooser(
            lambda parts, own: list(self.candidates(parts, own, batch_size)),
            settings,
            auditor.replacing(support=support, demands=replace(auditor.demands, planner=None)),
            self.assets.wording,
            self.assets.phrasing,
            checks.falls_back,
            whole=self._writes_captions,
        )
        has_realiser = checks.fallback != "none"
        while window := list(islice(waiting, _VERIFIED_WINDOW)):
            if planner:
                paragraphs = Describer(chooser, planner, has_realiser)(window)
                for example, (text, fallback) in zip(window, paragraphs, strict=True):
                    yield Written(example, text.text, text.cut, fallback=fallback if has_realiser else None)
            else:
                for example, chosen in zip(window, chooser(window), strict=True):
                    audit, replaced = chosen.audit, chosen.fallback if has_realiser else None
                    yield Written(example, audit.text, audit.cut, audit if auditor.verifier else None, replaced)

    def _windows(self, examples: Iterable[Example], most: int) -> Iterator[list[tuple[Example, Features]]]:
        window, size = [], 0
        for example in examples:
            window.append((example, features := self.featuriser(example)))
            size += sum(array.nbytes for array in features.values())
            if len(window) == most or size > _WINDOW_BYTES:
                yield window
                window, size = [], 0
        if window:
            yield window

    def _decode_window(
        self, window: list[tuple[Example, Features]], settings: SearchSettings, batch_size: int, most: int | None
    ) -> list[list[Candidate]]:
        examples, features = zip(*window, strict=True)
        outputs = [[Candidate("", False)] for _ in examples]
        lengths = [len(item["tokens"]) for item in features]
        order = sorted((index for index, example in enumerate(examples) if example.nodes()), key=lengths.__getitem__)
        steps = max(self._limit(0, settings), settings.min_length, _USUAL_STEPS)
        share = min(1, _USUAL_BEAM * _USUAL_STEPS / (settings.beam * steps))
        share *= _BACKBONE_SHARE if self.assets.backbone else 1
        size = share * batch_size
        if isinstance(self._decoder, Runtime):
            size = min(size, self._decoder.most_hypotheses / settings.beam)
        groups = list(group_by_length(order, lengths, share * _BATCH_TOKENS, size))

        def decode(group: list[int]) -> list[list[Hypothesis]]:
            batch = collate([features[index] for index in group], self.assets.tokenizer.pad)
            return self.search([examples[index] for index in group], batch, settings)

        for group, found in zip(groups, side_by_side(decode, groups, self._device), strict=True):
            for index, hypotheses in zip(group, found, strict=True):
                outputs[index] = [
                    Candidate(self.assets.tokenizer.decode(each.tokens), each.cut, each.fluency)
                    for each in hypotheses[:most]
                ]
        return outputs
