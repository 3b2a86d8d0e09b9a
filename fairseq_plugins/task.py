"""`--task dsg`: reads a folder from `dsg prepare`, for training either model and for decoding."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.tasks import LegacyFairseqTask, register_task

from dsg.data import Example, read_examples
from dsg.devices import mixed_precision
from dsg.errors import DSGError
from dsg.features.featuriser import Features, Featuriser
from dsg.generating.assets import Assets
from dsg.generating.model import Model
from dsg.generating.sizes import check_size, row_place
from dsg.settings import LossSettings
from dsg.training.export import ESTIMATOR_ARCH, check_backbone
from dsg.training.pairs import Pairs, unvaried, with_negatives
from fairseq_plugins.criteria import Result
from fairseq_plugins.dataset import ItemDataset
from fairseq_plugins.dictionary import SourceDictionary, TokenizerDictionary
from fairseq_plugins.flags import add_search_flags, given_flags
from fairseq_plugins.generator import Generator
from fairseq_plugins.halves import can_halve, in_halves
from fairseq_plugins.validation import ValidationBleu, add_bleu_flags, bleu_search_flags, log_bleu


@register_task("dsg")
class DSGTask(LegacyFairseqTask):
    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        parser.add_argument("data", help="a folder from `dsg prepare`")
        LossSettings.add_flags(parser)
        add_search_flags(parser)
        add_bleu_flags(parser)
        parser.set_defaults(num_workers=0)  # A loader only pads, and would be started anew for each pass.
        parser.set_defaults(sacrebleu_char_level=False)  # fairseq 0.10's --sacrebleu reads it, and does not set it.

    def __init__(self, args: Namespace) -> None:
        super().__init__(args)
        args.data = str(Path(args.data).resolve())
        self.assets = Assets.load(Path(args.data))
        self.dictionary = TokenizerDictionary(self.assets.tokenizer)
        self._source_dictionary = SourceDictionary(self.assets.tokenizer)
        self.loss_settings = LossSettings().updated(vars(args))
        self.decoding = hasattr(args, "nbest")  # fairseq-validate has a --path too, but no flags for generation.
        self.from_checkpoint = False
        self.examples: dict[str, list[Example]] = {}
        self.model: Model | None = None
        self._pairs = cache(self._make_pairs)
        self._bleu = cache(self._make_bleu)
        self._bleu_generator: Generator | None = None

    @property
    def source_dictionary(self) -> SourceDictionary:
        return self._source_dictionary

    @property
    def target_dictionary(self) -> TokenizerDictionary:
        return self.dictionary

    def has_sharded_data(self, split: str) -> bool:
        return False

    def load_dataset(self, split: str, **_: Any) -> None:
        path = Path(self.args.data, f"{split}.jsonl")
        if not path.is_file():
            raise DSGError(f"There is no {path}. Write one with `dsg convert DATA -o {path}`.")
        self.examples[split] = read_examples(path)
        items = partial(self._inputs if self.decoding else self._training_items, split)
        self.datasets[split] = ItemDataset(split, items, self.assets.tokenizer.pad)

    def build_dataset_for_inference(
        self, src_tokens: Sequence[torch.Tensor], src_lengths: Any, **_: Any
    ) -> ItemDataset:
        items = [{"tokens": ids.cpu().numpy()} for ids in src_tokens]
        return ItemDataset(None, lambda epoch: items, self.assets.tokenizer.pad)

    def build_model(self, args: Namespace, *rest: Any, **options: Any) -> Any:
        self.from_checkpoint = hasattr(args, "subwords_digest")
        if vars(args).setdefault("subwords_digest", self.assets.tokenizer.digest) != self.assets.tokenizer.digest:
            raise DSGError(f"The checkpoint was trained with other subwords than those in {self.args.data}.")
        if (backbone := self.assets.backbone) and not self.from_checkpoint:
            args.backbone_digest = backbone.digest
        check_backbone("The checkpoint", vars(args), self.assets)
        built = super().build_model(args, *rest, **options)
        self.model = getattr(built, "dsg", None)
        flags = vars(self.args)
        if self.model and (flags.get("eval_bleu") or flags.get("best_checkpoint_metric") == "bleu"):
            self._bleu_generator = Generator([built], given_flags(self.args) | bleu_search_flags(self.args), {})
        return built

    def build_criterion(self, args: Namespace, *rest: Any) -> Any:
        needed = "dsg" if self.model else ESTIMATOR_ARCH
        if self.args.criterion != needed:
            raise DSGError(f"--arch {self.args.arch} trains with --criterion {needed}.")
        if self.model:
            self.loss_settings.check_support(self.model.settings)
        return super().build_criterion(args, *rest)

    def build_generator(self, models: list[Any], args: Any, **options: Any) -> Generator:
        if options.get("prefix_allowed_tokens_fn"):
            raise DSGError("DSG's search takes no `prefix_allowed_tokens_fn`.")
        # In fairseq 0.12, `args` holds only its own flags for generation.
        generator = Generator(models, given_flags(self.args) | given_flags(args), self.examples)
        args.beam = generator.settings.beam  # For the last line of fairseq-generate.
        return generator

    def train_step(
        self,
        sample: dict[str, Any],
        model: Any,
        criterion: Any,
        optimizer: Any,
        update_num: int,
        ignore_grad: bool = False,
    ) -> Result:
        def step(sample: dict[str, Any]) -> Result:
            with mixed_precision(sample["target"].device):
                loss, size, log = criterion(model, sample)
            optimizer.backward(loss * 0 if ignore_grad else loss)
            return loss, size, log

        alone = not torch.distributed.is_initialized() and max(self.args.update_freq) == 1
        if alone and self.model and can_halve(sample, self.model.settings, self.loss_settings):
            return in_halves(step, sample)
        return step(sample)

    def valid_step(self, sample: dict[str, Any], model: Any, criterion: Any) -> Result:
        loss, size, log = super().valid_step(sample, model, criterion)
        if self._bleu_generator:
            log |= self._bleu(sample["split"], self._bleu_generator).statistics(sample["id"].tolist())
        return loss, size, log

    def reduce_metrics(self, logging_outputs: list[dict[str, Any]], criterion: Any) -> None:
        super().reduce_metrics(logging_outputs, criterion)
        log_bleu(logging_outputs)

    def _check_sizes(self, split: str) -> None:
        """`dsg prepare` could not know the encoder, and a split may have been written later."""
        for number, example in enumerate(self.examples[split], 1):
            place = row_place(Path(self.args.data, f"{split}.jsonl"), number)
            check_size(example, place, self.model.featuriser if self.model else None, texts=not self.decoding)

    def _make_bleu(self, split: str, generator: Generator) -> ValidationBleu:
        return ValidationBleu([pair.example for pair in self._pairs(split).whole], generator, self.args)

    def _make_pairs(self, split: str) -> Pairs:
        self._check_sizes(split)
        if self.model is None:
            plain = Featuriser(self.assets.tokenizer, self.assets.wording)
            return Pairs(self.examples[split], plain, unvaried(LossSettings(adaptor="none")), None, self.assets.lexical)
        trains = split == self.args.train_subset and not self.from_checkpoint
        settings = self.loss_settings if trains else unvaried(self.loss_settings)
        return Pairs(self.examples[split], self.model.featuriser, settings, self.model.steering, self.assets.lexical)

    def _training_items(self, split: str, epoch: int) -> list[Features]:
        items = self._pairs(split).epoch(self.args.seed, epoch)
        return items if self.model else with_negatives(items, self.args.seed, epoch)

    def _inputs(self, split: str, epoch: int) -> list[Features]:
        """One item for each row, with its first text as the reference if every row has one."""
        if self.model is None:
            raise DSGError("--path is an estimator's checkpoint. Give a generator's.")
        self._check_sizes(split)
        examples, tokenizer = self.examples[split], self.assets.tokenizer
        items = [self.model.featuriser(example) for example in examples]
        if all(example.texts for example in examples):
            for item, example in zip(items, examples, strict=True):
                item["target"] = np.array([*tokenizer.encode(example.texts[0]).ids, tokenizer.eos])
        return items
