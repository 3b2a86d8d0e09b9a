"""A chat model that runs on this machine, in transformers."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from jinja2 import TemplateError

from dsg.chat.base import ChatModel, Conversation, Message, Reply, Request
from dsg.chat.pretrained import Pretrained
from dsg.errors import DSGError
from dsg.files.hub import import_transformers

# A batch's keys and values must fit in memory. This is about 20,000 tokens.
_BATCH_CHARACTERS = 80_000


class LocalModel(ChatModel):
    """A batch is several times faster than its conversations alone, but by rounding they can change each other."""

    def __init__(
        self, source: str | Pretrained, device: Any = "auto", threads: int | None = None, batch_size: int = 1
    ) -> None:
        files = source if isinstance(source, Pretrained) else Pretrained(source)
        super().__init__(files.name)
        self._tokenizer, self._threads, self._batch_size = files.tokenizer(), threads, batch_size
        if not self._tokenizer.chat_template:
            raise DSGError(
                f"{files.name} is no chat model, since it has no chat template. "
                "Choose one that follows instructions, such as HuggingFaceTB/SmolLM2-1.7B-Instruct."
            )
        self._network = files.network("AutoModelForCausalLM", device, halved=True)
        self.context = getattr(files.config.get_text_config(), "max_position_embeddings", None)
        markers = [marker for marker in self._tokenizer.get_added_vocab() if len(marker.strip()) > 2]
        self._markers = re.compile("|".join(map(re.escape, markers)) or "(?!)")
        ends = self._network.generation_config.eos_token_id
        self._ends = sorted({self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None})

    @property
    def identity(self) -> object:
        files = sorted(filter(Path.is_file, Path(self.name).glob("*")))
        return self.name, [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]

    def _batches(self, conversations: Sequence[Conversation]) -> list[list[int]]:
        """Conversations that open alike and are of like length, so that much is shared and little is padded."""
        sizes = [sum(len(message["content"]) for message in each) for each in conversations]
        openings = [[message["content"] for message in each[:-1][:2]] for each in conversations]
        batches: list[list[int]] = []
        for at in sorted(range(len(sizes)), key=lambda at: (openings[at], sizes[at])):
            longest = max(sizes[each] for each in (at, *batches[-1])) if batches else 0
            if not batches or len(batches[-1]) >= min(self._batch_size, _BATCH_CHARACTERS // (longest + 1)):
                batches.append([])
            batches[-1].append(at)
        return batches

    def _reply(self, request: Request) -> Reply:
        return self._replies([request])[0]

    def _replies(self, requests: Sequence[Request]) -> list[Reply]:
        texts, request = [self._prompt(each.messages) for each in requests], requests[0]
        prompts = self._tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        room = min(request.max_tokens, self.context - max(map(len, prompts))) if self.context else request.max_tokens
        if room < request.max_tokens and len(requests) > 1:  # One long prompt must not cut the others' replies.
            return list(map(self._reply, requests))
        if room < 1:
            return [Reply("", "too long")]
        replies = []
        for prompt, written in zip(prompts, self._continued(prompts, request._replace(max_tokens=room)), strict=True):
            end = next((at for at, token in enumerate(written) if token in self._ends), None)
            text = self._tokenizer.decode(written[:end], skip_special_tokens=True, clean_up_tokenization_spaces=False)
            count = len(written) if end is None else end + 1
            replies.append(Reply(text, "cut" if end is None else None, len(prompt), count))
        return replies

    def _continued(self, prompts: list[list[int]], request: Request) -> list[list[int]]:
        """The tokens that follow each prompt. A start that all share is read once, and the padding comes after it."""
        import torch

        from dsg.devices import using_threads

        transformers = import_transformers()
        options: dict[str, Any] = {"do_sample": request.temperature > 0, "max_new_tokens": request.max_tokens}
        options["use_cache"] = True  # Some models are published with it off, which reads the prompt for every token.
        options |= {"temperature": request.temperature} if request.temperature else {}
        options |= {"eos_token_id": self._ends, "pad_token_id": self._ends[0]} if self._ends else {}
        shared, width, device = 0, max(map(len, prompts)), self._network.device
        # A sliding window or a recurrent state would count padding that stands inside a prompt.
        cache = transformers.DynamicCache(config=self._network.config)
        if len(prompts) > 1 and {type(layer) for layer in cache.layers} == {transformers.DynamicLayer}:
            columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
            shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
        padded = [[*prompt[:shared], *[-1] * (width - len(prompt)), *prompt[shared:]] for prompt in prompts]
        ids = torch.tensor(padded, device=device)  # [prompts, width]
        gpus = [device] if ids.is_cuda else []
        with using_threads(self._threads), torch.random.fork_rng(gpus, request.seed is not None), torch.no_grad():
            if request.seed is not None:
                torch.manual_seed(request.seed)
            if shared:
                self._network.base_model(ids[:1, :shared], cache=cache, use_cache=True)
                cache.batch_repeat_interleave(len(prompts))
                options |= {"cache": cache, "cache_implementation": None}
            written = self._network.generate(ids.clamp(min=0), attention_mask=(ids >= 0).long(), **options)
        return written[:, width:].tolist()

    def _prompt(self, conversation: Conversation) -> str:
        messages = [Message(role=each["role"], content=self._as_text(each["content"])) for each in conversation]
        while True:
            try:
                return self._tokenizer.apply_chat_template(
                    messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
                )
            except TemplateError as error:
                if len(messages) < 2 or messages[0]["role"] != "system":
                    raise DSGError(f"The chat template of {self.name} refuses the conversation: {error}") from error
                # Some templates have no system's turn.
                messages[:2] = [Message(role="user", content="\n\n".join(each["content"] for each in messages[:2]))]

    def _as_text(self, content: str) -> str:
        """A space breaks up a marker such as `<|im_end|>`, with which a user's text could start a turn of its own."""
        content = content.encode(errors="replace").decode()
        return self._markers.sub(lambda marker: f"{marker[0][0]} {marker[0][1:]}", content)
