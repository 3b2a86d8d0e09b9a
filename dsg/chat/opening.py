"""Opens a language model by the one way in which all commands name it."""

import os
from typing import Any

from dsg.chat.base import ChatModel, FunctionModel
from dsg.errors import DSGError

_REQUESTS, _MOST_REQUESTS = 4, 1024


def is_url(source: object) -> bool:
    return isinstance(source, str) and "://" in source


def open_chat(
    source: Any, *, model_name: str | None = None, device: Any = "auto", threads: int | None = None, batch_size: int = 1
) -> ChatModel:
    """A chat model's hub name or folder, the URL of an OpenAI-compatible server with a `model_name`, or a function.

    `threads` is the number of requests side by side for a server or a function, and else torch's CPU threads.
    A model on this machine answers up to `batch_size` conversations together.
    """
    check_options(source, model_name, threads)
    if isinstance(source, ChatModel):
        return source
    if callable(source):
        return FunctionModel(source, threads or 1)
    if is_url(source):
        from dsg.chat.server import ServerModel

        return ServerModel(source, model_name, threads or _REQUESTS)
    if not isinstance(source, str | os.PathLike):
        raise DSGError(f"A language model cannot be a {type(source).__name__}. Give a name, folder, URL or function.")
    from dsg.chat.local import LocalModel

    return LocalModel(os.fspath(source), device, threads, batch_size)


def check_options(source: Any, model_name: str | None, threads: int | None) -> None:
    """Refuse what would otherwise be ignored without a word."""
    if model_name and not is_url(source):
        raise DSGError("--model-name chooses among a server's models. Give the server's URL too, or leave it out.")
    if threads is not None and not 1 <= threads <= _MOST_REQUESTS:
        raise DSGError(f"--threads cannot be {threads}. It must be at least 1, and at most {_MOST_REQUESTS}.")
