"""A Hugging Face entailment model that answers the verifier's questions."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

from dsg.errors import DSGError
from dsg.files.hub import fetched_folder, import_transformers

logger = logging.getLogger(__name__)

DEFAULT_VERIFIER = "cross-encoder/nli-deberta-v3-xsmall"
_REVISION, _MEGABYTES = "a150876415327c80daeff35ca6f68f5ed8cf5c24", 295
_PADDED_TOGETHER = 24


class Classifier:
    """A sequence classifier with an `entailment` label, by its name or its folder. `flag` names it in messages.

    It uses 16-bit matrices where the device is fast at that, unless it has to be `exact`.
    """

    def __init__(self, name: str, device: Any = "auto", flag: str = "--verifier", exact: bool = False) -> None:
        transformers = import_transformers("nli")
        from dsg.auditing.verifier.deberta import Deberta
        from dsg.devices import choose_device, has_bfloat16

        source, revision = (_pinned(), _REVISION) if name == DEFAULT_VERIFIER else (name, "main")
        options = {"trust_remote_code": False, "revision": revision}
        try:
            config = transformers.AutoConfig.from_pretrained(source, **options)
            self._stated, self._denied = _labels(f"{flag} {name}", config.id2label)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
            model = transformers.AutoModelForSequenceClassification.from_pretrained(source, **options)
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise DSGError(
                f"{flag} {name} cannot be loaded. Give a model's folder or its name on the Hugging Face hub, "
                f"such as facebook/bart-large-mnli, or leave verifying out. ({reason})"
            ) from error
        self._model = model.to(choose_device(device)).eval()
        self._halved = not exact and has_bfloat16(self._model.device)
        self._deberta = Deberta(self._model, exact) if Deberta.takes(self._model) else None
        self._limit = min(self._tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512))

    def __call__(self, questions: Sequence[tuple[str, str]]) -> list[tuple[float, float, float] | None]:
        """The chances of stated, denied and absent; None where a text and its claim are too long for the model."""
        # `</s>` or `[SEP]` in a user's text must not read as the model's separator.
        encoded = [self._tokenizer(*question, verbose=False, split_special_tokens=True) for question in questions]
        fitting = [place for place, inputs in enumerate(encoded) if len(inputs["input_ids"]) <= self._limit]
        answers: list[tuple[float, float, float] | None] = [None] * len(questions)
        if fitting:
            logits = (self._deberta or self._padded_logits)([encoded[at] for at in fitting])
            for place, row in zip(fitting, logits.float().softmax(-1).tolist(), strict=True):
                stated, denied = row[self._stated], 0.0 if self._denied is None else row[self._denied]
                answers[place] = stated, denied, max(0.0, 1 - stated - denied)
        return answers

    def _padded_logits(self, questions: Sequence[Any]) -> Any:
        import torch

        # A CPU compiles its bfloat16 products for each shape anew, so there should be few shapes.
        step = 8 if self._halved and self._limit % 8 == 0 else None
        pad = partial(self._tokenizer.pad, return_tensors="pt", pad_to_multiple_of=step)
        batches = (pad(questions[at : at + _PADDED_TOGETHER]) for at in range(0, len(questions), _PADDED_TOGETHER))
        with torch.inference_mode(), torch.autocast(self._model.device.type, torch.bfloat16, self._halved):
            return torch.cat([self._model(**inputs.to(self._model.device)).logits for inputs in batches])


def _pinned() -> str:
    """The folder of the default model's revision, or its name if it is yet to be fetched."""
    if not (folder := fetched_folder(DEFAULT_VERIFIER, _REVISION)):
        message = "Downloading the verifier %s (%d MB), once. --verifier takes a folder instead."
        logger.warning(message, DEFAULT_VERIFIER, _MEGABYTES)
    return folder or DEFAULT_VERIFIER


def _labels(name: str, labels: dict[int, str]) -> tuple[int, int | None]:
    """The numbers of the labels for entailment and, if the model has one, for contradiction."""
    stated, denied = (
        next((number for number, label in labels.items() if label.lower().startswith(start)), None)
        for start in ("entail", "contradict")
    )
    if stated is None:
        raise DSGError(
            f"{name} is no entailment model: its labels are {', '.join(labels.values())}. "
            "Choose one with an `entailment` label, such as facebook/bart-large-mnli."
        )
    return stated, denied
