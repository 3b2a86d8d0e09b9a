"""A chat model that runs on this machine, in transformers."""

import re
from typing import Any

from jinja2 import TemplateError

from dsg.chat.base import ChatModel, Conversation, Message, Reply, Request
from dsg.chat.pretrained import Pretrained
from dsg.errors import DSGError


class LocalModel(ChatModel):
    """It answers one conversation at a time, so that no reply depends on the padding of others."""

    def __init__(self, source: str | Pretrained, device: Any = "auto", threads: int | None = None) -> None:
        files = source if isinstance(source, Pretrained) else Pretrained(source)
        super().__init__(files.name)
        self._tokenizer, self._threads = files.tokenizer(), threads
        if not self._tokenizer.chat_template:
            raise DSGError(
                f"{files.name} is no chat model, since it has no chat template. "
                "Choose one that follows instructions, such as HuggingFaceTB/SmolLM2-1.7B-Instruct."
            )
        self._network = files.network("AutoModelForCausalLM", device)
        self.context = getattr(files.config.get_text_config(), "max_position_embeddings", None)
        markers = [marker for marker in self._tokenizer.get_added_vocab() if len(marker.strip()) > 2]
        self._markers = re.compile("|".join(map(re.escape, markers)) or "(?!)")
        ends = self._network.generation_config.eos_token_id
        self._ends = sorted({self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None})

    def _reply(self, request: Request) -> Reply:
        import torch

        from dsg.devices import using_threads

        prompt = self._tokenizer(self._prompt(request.messages), add_special_tokens=False, verbose=False)["input_ids"]
        room = min(request.max_tokens, self.context - len(prompt)) if self.context else request.max_tokens
        if room < 1:
            return Reply("", "too long")
        ids = torch.tensor([prompt], device=self._network.device)
        options: dict[str, Any] = {"do_sample": request.temperature > 0, "max_new_tokens": room}
        options |= {"temperature": request.temperature} if request.temperature else {}
        options |= {"eos_token_id": self._ends, "pad_token_id": self._ends[0]} if self._ends else {}
        gpus = [ids.device] if ids.is_cuda else []
        with using_threads(self._threads), torch.random.fork_rng(gpus, enabled=request.seed is not None):
            if request.seed is not None:
                torch.manual_seed(request.seed)
            written = self._network.generate(ids, attention_mask=torch.ones_like(ids), **options)[0, len(prompt) :]
        is_whole = int(written[-1]) in self._ends
        text = self._tokenizer.decode(written[:-1] if is_whole else written, skip_special_tokens=True)
        return Reply(text, None if is_whole else "cut", len(prompt), len(written))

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
