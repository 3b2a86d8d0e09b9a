"""Puts a user's data into a prompt so that it stays data."""

import json
import re
from typing import Any

# The start of what a server's tokenizer might take for a marker of turns, such as `<|im_end|>` or `[/INST]`.
_MARKER = re.compile(r"<(?![\s\d=])|\[(?=/?[A-Z_]{3,}])")


def quoted(value: Any) -> str:
    """As JSON, no text can close its own quotation. Escapes keep it from holding a marker of the model's, too."""
    text = json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace").decode()
    return _MARKER.sub(lambda start: f"\\u{ord(start[0]):04x}", text)
