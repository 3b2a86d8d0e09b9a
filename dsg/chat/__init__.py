"""The one client for language models: on this machine, behind a URL, or as a Python function."""

from dsg.chat.base import ChatModel, Conversation, Message, Problem, Reply, Usage
from dsg.chat.opening import is_url, open_chat

__all__ = ["ChatModel", "Conversation", "Message", "Problem", "Reply", "Usage", "is_url", "open_chat"]
