"""The one client for language models: on this machine, behind a URL, or as a Python function."""

from dsg.chat.base import ChatModel, Conversation, Message, Problem, Reply, ServerError, Usage
from dsg.chat.opening import is_url, open_chat
from dsg.chat.quoting import quoted

__all__ = [
    "ChatModel",
    "Conversation",
    "Message",
    "Problem",
    "Reply",
    "ServerError",
    "Usage",
    "is_url",
    "open_chat",
    "quoted",
]
