"""What every language model takes and gives, wherever it runs."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import astuple, dataclass
from multiprocessing.pool import ThreadPool
from threading import BoundedSemaphore, Event, Lock
from typing import Literal, NamedTuple, TypedDict

from dsg.errors import DSGError

# Some models reason aloud first. Where the chat template opens the tag, the reply has only its end.
_THINKING = re.compile(r"\A(?:.*?</think>|\s*<think>.*)", re.DOTALL)


class ServerError(DSGError):
    """A language model's server is down, or refuses us."""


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

    def __sub__(self, earlier: "Usage") -> "Usage":
        return Usage(*(now - then for now, then in zip(astuple(self), astuple(earlier), strict=True)))

    def __str__(self) -> str:
        requests = f"{self.requests:,} {'request' if self.requests == 1 else 'requests'}"
        retries = f" and {self.retries:,} {'retry' if self.retries == 1 else 'retries'}" if self.retries else ""
        tokens = f", {self.prompt_tokens:,} tokens in and {self.reply_tokens:,} out"
        return f"{requests}{retries}{tokens if self.prompt_tokens or self.reply_tokens else ''}"


class ChatModel(ABC):
    """Any number of threads may share one. Together they have at most `side_by_side` requests under way."""

    #: How many tokens a request and its reply may have, where that is known.
    context: int | None = None

    def __init__(self, name: str, side_by_side: int = 1) -> None:
        self.name, self.side_by_side, self.usage = name, side_by_side, Usage()
        self._slots, self._counting = BoundedSemaphore(side_by_side), Lock()

    @property
    def identity(self) -> object:
        """Differs between two models that might give different replies. Store only its digest."""
        return self.name

    def __call__(
        self,
        conversations: Sequence[Conversation],
        *,
        max_tokens: int = 512,
        temperature: float = 0.0,
        seed: int | None = None,
        on_reply: Callable[[int, Reply], object] | None = None,
    ) -> list[Reply]:
        """A reply to each conversation, in order.

        `on_reply` gets each with its index as soon as it comes, in the calling thread. After an error it still gets
        those that were under way, since they are paid for.
        """
        abandoned, replies, errors = Event(), dict[int, Reply](), list[Exception]()

        def ask(batch: list[int]) -> list[tuple[int, Reply]]:
            requests = [Request(conversations[at], max_tokens, temperature, seed, abandoned) for at in batch]
            try:
                return list(zip(batch, self._ask(requests), strict=True))
            except Exception as error:
                errors.append(error)
                abandoned.set()
                return []

        batches = self._batches(conversations)
        workers = min(self.side_by_side, len(batches))
        with ExitStack() as stack:
            # Unlike an executor's, this pool's threads do not keep the program waiting for a slow server after Ctrl-C.
            pool = stack.enter_context(ThreadPool(workers)) if workers > 1 else None
            stack.callback(abandoned.set)
            for answered in pool.imap_unordered(ask, batches) if pool else map(ask, batches):
                for at, reply in answered:
                    replies[at] = reply
                    if on_reply:
                        on_reply(at, reply)
        if errors:
            raise errors[0]
        return [replies[at] for at in range(len(conversations))]

    def _batches(self, conversations: Sequence[Conversation]) -> list[list[int]]:
        """The conversations that are answered together."""
        return [[at] for at in range(len(conversations))]

    def _ask(self, requests: Sequence[Request]) -> list[Reply]:
        with self._slots:
            if requests[0].abandoned.is_set():
                return [Reply("", "failed")] * len(requests)
            replies = self._replies(requests)
        with self._counting:
            self.usage.requests += len(replies)
            self.usage.prompt_tokens += sum(reply.prompt_tokens for reply in replies)
            self.usage.reply_tokens += sum(reply.reply_tokens for reply in replies)
        return list(map(_without_thinking, replies))

    def _replies(self, requests: Sequence[Request]) -> list[Reply]:
        return list(map(self._reply, requests))

    @abstractmethod
    def _reply(self, request: Request) -> Reply: ...


class FunctionModel(ChatModel):
    """A function from a list of messages to the reply's text, a `Reply`, or None if it has none."""

    def __init__(self, function: Callable[[list[Message]], str | Reply | None], side_by_side: int = 1) -> None:
        super().__init__(function_name(function), side_by_side)
        self._function = function

    @property
    def identity(self) -> object:
        with suppress(OSError, TypeError):
            return self.name, inspect.getsource(self._function)
        return self.name

    def _reply(self, request: Request) -> Reply:
        answer = self._function([message.copy() for message in request.messages])
        if not isinstance(answer, str | Reply | None):
            raise DSGError(f"{self.name} returned a {type(answer).__name__}. It must return the reply as a string.")
        return answer if isinstance(answer, Reply) else Reply(answer or "")


def _without_thinking(reply: Reply) -> Reply:
    text = _THINKING.sub("", reply.text).strip()
    return reply._replace(text=text, problem=reply.problem or (None if text else "empty"))


def function_name(function: object) -> str:
    """A name for scores and messages. A `repr` could show a key among a `partial`'s arguments."""
    return f"the function {getattr(function, '__name__', type(function).__name__)}"
