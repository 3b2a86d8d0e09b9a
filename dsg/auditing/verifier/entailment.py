"""An entailment model that answers a verifier's questions, in transformers."""

from collections.abc import Sequence
from threading import Lock
from typing import Any

from dsg.auditing.verifier.questions import Chances, Question
from dsg.chat.pretrained import Pretrained
from dsg.errors import DSGError

_PADDED_TOGETHER, _USUAL_LIMIT = 16, 512


def is_classifier(config: Any) -> bool:
    """Whether a model sorts texts into classes, and so is no chat model."""
    is_built_so = any(name.endswith("ForSequenceClassification") for name in config.architectures or ())
    return is_built_so or _label(config, "entail") is not None


def _label(config: Any, start: str) -> int | None:
    return next((at for at, label in (config.id2label or {}).items() if label.lower().startswith(start)), None)


class EntailmentModel:
    """A sequence classifier with an `entailment` label. `limit` is the most tokens that a question may have."""

    def __init__(self, files: Pretrained, device: Any = "auto", threads: int | None = None) -> None:
        config, stated = files.config, _label(files.config, "entail")
        if stated is None:
            raise DSGError(
                f"{files.name} is no entailment model: its labels are {', '.join(config.id2label.values())}. "
                "Choose one with an `entailment` label, such as facebook/bart-large-mnli."
            )
        self._stated, self._denied, self._threads = stated, _label(config, "contradict"), threads
        self._tokenizer, self._network = files.tokenizer(), files.network("AutoModelForSequenceClassification", device)
        self._tokenizing = Lock()
        # RoBERTa and its kin keep two of their positions for padding.
        positions = getattr(config, "max_position_embeddings", 0) or _USUAL_LIMIT
        self.limit: int = min(self._tokenizer.model_max_length, positions - 2 * (positions % 8 == 2))

    def size(self, text: str) -> int:
        """The number of a text's tokens."""
        return len(self._encode(text, add_special_tokens=False)["input_ids"])

    def __call__(self, questions: Sequence[Question]) -> list[Chances | None]:
        """None stands for a question that is too long, since a model that read a part of it would only guess."""
        import torch

        from dsg.devices import using_threads

        encoded = [self._encode(*question) for question in questions]
        fitting = [at for at, inputs in enumerate(encoded) if len(inputs["input_ids"]) <= self.limit]
        fitting.sort(key=lambda at: len(encoded[at]["input_ids"]))
        answers: list[Chances | None] = [None] * len(questions)
        for first in range(0, len(fitting), _PADDED_TOGETHER):
            batch = fitting[first : first + _PADDED_TOGETHER]
            inputs = self._tokenizer.pad([encoded[at] for at in batch], return_tensors="pt")
            with using_threads(self._threads), torch.inference_mode():
                logits = self._network(**inputs.to(self._network.device)).logits
            for at, row in zip(batch, logits.float().softmax(-1).tolist(), strict=True):
                stated, denied = row[self._stated], 0.0 if self._denied is None else row[self._denied]
                # The last digits depend on how far the batch was padded.
                answers[at] = Chances(*(round(each, 4) for each in (stated, denied, max(0.0, 1 - stated - denied))))
        return answers

    def _encode(self, *texts: str, **options: Any) -> Any:
        """`</s>` or `[SEP]` in a user's text must not read as the model's separator."""
        valid = (text.encode(errors="replace").decode() for text in texts)
        with self._tokenizing:  # A call changes the tokenizer's settings, so two threads must not overlap.
            return self._tokenizer(*valid, verbose=False, split_special_tokens=True, **options)
