"""Opens a verifier of the user's own: a server, a chat model, an entailment model or a function."""

import os
from typing import Any

from dsg.auditing.verifier.by_chat import ChatVerifier
from dsg.auditing.verifier.by_claims import ClaimVerifier
from dsg.auditing.verifier.entailment import EntailmentModel, is_classifier
from dsg.auditing.verifier.seam import Verifier
from dsg.chat import ChatModel, is_url, open_chat
from dsg.chat.base import function_name
from dsg.chat.local import LocalModel
from dsg.chat.opening import check_options
from dsg.chat.pretrained import Pretrained
from dsg.errors import DSGError


def open_outside_verifier(
    source: Any, *, model_name: str | None = None, device: Any = "auto", threads: int | None = None
) -> Verifier:
    """The verifier that `source` names. A model's config says whether it is for entailment or for chat.

    A function answers (text, claim) pairs. One that chats goes through `dsg.chat.open_chat` first.
    """
    check_options(source, model_name, threads)
    if is_url(source) or isinstance(source, ChatModel):
        return ChatVerifier(open_chat(source, model_name=model_name, threads=threads))
    if callable(source):
        return ClaimVerifier(source, function_name(source))
    if not isinstance(source, str | os.PathLike):
        raise DSGError(f"The verifier cannot be {source!r}. Give a model's name or folder, a URL, or a function.")
    files = Pretrained(os.fspath(source))
    if not is_classifier(files.config):
        return ChatVerifier(LocalModel(files, device, threads))
    model = EntailmentModel(files, device, threads)
    return ClaimVerifier(model, files.name, model.limit, model.size, is_literal=True)
