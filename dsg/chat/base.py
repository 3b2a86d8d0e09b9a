"""What every language model takes and gives, wherever it runs."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from threading import BoundedSemaphore, Event, Lock
from typing import Literal, NamedTuple, TypedDict

from dsg.errors import DSGError

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


Conversation = Sequence[Message]
Problem = Literal["cut", "refused", "empty", "too long", "failed"]


class Reply(NamedTuple):
    """With a `problem`, `text` is no answer: it was cut at the limit, say, or the request was too long to be taken."""

    text: str
    problem: Problem | None = None
    prompt_tokens: int = 0
    reply_tokens: int = 0


class Request(NamedTuple):
    """`abandoned` is set once nobody waits for the reply, as after Ctrl-C."""

    messages: Conversation
    max_tokens: int
    temperature: float
    seed: int | None
    abandoned: Event


@dataclass
class Usage:
    """What has been asked so far. A request counts once, and each further attempt at it as a retry."""

    requests: int = 0
    retries: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0

    def __str__(self) -> str:
        retries = f" and {self.retries:,} retries" if self.retries else ""
        return f"{self.requests:,} requests{retries}, {self.prompt_tokens:,} tokens in and {self.reply_tokens:,} out"


class ChatModel(ABC):
    """Any number of threads may share one. Together they have at most `side_by_side` requests under way."""

    #: How many tokens a request and its reply may have, where that is known.
    context: int | None = None

    def __init__(self, name: str, side_by_side: int = 1) -> None:
        self.name, self.usage = name, Usage()
        self._side_by_side, self._slots, self._counting = side_by_side, BoundedSemaphore(side_by_side), Lock()

    def __call__(
        self,
        conversations: Sequence[Conversation],
        *,
        max_tokens: int = 512,
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> list[Reply]:
        """A reply to each conversation, in order."""
        abandoned = Event()

        def ask(at: int) -> tuple[int, Reply]:
            return at, self._ask(Request(conversations[at], max_tokens, temperature, seed, abandoned))

        places, workers = range(len(conversations)), min(self._side_by_side, len(conversations))
        if workers < 2:
            return [ask(at)[1] for at in places]
        # Unlike an executor's, this pool's threads do not keep the program waiting for a slow server after Ctrl-C.
        with ThreadPool(workers) as pool:
            try:
                replies = dict(pool.imap_unordered(ask, places))
            finally:
                abandoned.set()
        return [replies[at] for at in places]

    def _ask(self, request: Request) -> Reply:
        with self._slots:
            if request.abandoned.is_set():
                return Reply("", "failed")
            reply = self._reply(request)
        with self._counting:
            self.usage.requests += 1
            self.usage.prompt_tokens += reply.prompt_tokens
            self.usage.reply_tokens += reply.reply_tokens
        text = _THINKING.sub("", reply.text).strip()  # Some models reason aloud first.
        return reply._replace(text=text, problem=reply.problem or (None if text else "empty"))

    @abstractmethod
    def _reply(self, request: Request) -> Reply: ...


class FunctionModel(ChatModel):
    """A function from a list of messages to the reply's text, a `Reply`, or None if it has none."""

    def __init__(self, function: Callable[[list[Message]], str | Reply | None], side_by_side: int = 1) -> None:
        super().__init__(function_name(function), side_by_side)
        self._function = function

    def _reply(self, request: Request) -> Reply:
        answer = self._function([message.copy() for message in request.messages])
        if not isinstance(answer, str | Reply | None):
            raise DSGError(f"{self.name} returned a {type(answer).__name__}. It must return the reply as a string.")
        return answer if isinstance(answer, Reply) else Reply(answer or "")


def function_name(function: object) -> str:
    """A name for scores and messages. A `repr` could show a key among a `partial`'s arguments."""
    return f"the function {getattr(function, '__name__', type(function).__name__)}"
