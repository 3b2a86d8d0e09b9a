"""Whether a text is in English."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from dsg.text.words import Words

# How many times likelier than English another language must be. A few words show little, and then count as English.
_ODDS = 50


def is_foreign(text: str, names: Iterable[str] = ()) -> bool:
    """Whether a text is clearly in another language. Capitalised words, and those of `names`, belong to none."""
    known = {item.folded for name in names for item in Words(name).items}
    words = [item.text for item in Words(text).items if not (item.digits or item.capital) and item.folded not in known]
    if not words:
        return False
    chances = dict(_identifier().rank(" ".join(words).lower()))
    return max(chances.values()) > _ODDS * chances["en"]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
