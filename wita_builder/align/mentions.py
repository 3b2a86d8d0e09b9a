"""Entity detection: links, spaCy's named entities and noun chunks, dates and quantities, then the rule filter."""

import importlib.metadata
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dsg.errors import DSGError
from wita_builder.spacy_model import MODEL
from wita_builder.wikipedia.marks import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc

_NUMERIC_LABELS = {"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"}
_SOURCES = ("subject", "link", "literal", "name", "number", "chunk")  # of two equal spans, the earlier source stays


class Mention(NamedTuple):
    """The characters `[start, end)`, and which of `_SOURCES` found them."""

    start: int
    end: int
    source: str


def overlap(one: Span | Mention, other: Span | Mention) -> bool:
    """Whether two spans share a character."""
    return one[0] < other[1] and other[0] < one[1]


def inside(inner: Span | Mention, outer: Span | Mention) -> bool:
    """Whether `outer` holds `inner` and more."""
    return outer[0] <= inner[0] and inner[1] <= outer[1] and inner[:2] != outer[:2]


def default_model(language: str) -> str:
    """The name of spaCy's small model for a language."""
    return MODEL if language == "en" else f"{language}_core_{'web' if language == 'zh' else 'news'}_sm"


def model_version(model: str) -> str:
    """The version of an installed model or a model folder, without loading it. A missing one is an error."""
    if model.startswith("blank:"):
        return "blank"
    if (meta := Path(model, "meta.json")).is_file():
        return json.loads(meta.read_bytes())["version"]
    try:
        return importlib.metadata.version(model)
    except (importlib.metadata.PackageNotFoundError, ValueError):
        command = "python -m wita_builder.spacy_model" if model == MODEL else f"python -m spacy download {model}"
        raise DSGError(
            f"The spaCy model {model!r} is not installed. Run `{command}` (`python -m spacy download` is spaCy's own "
            "way), or give --spacy-model the name or folder of another."
        ) from None


def detect(doc: "Doc", known: Iterable[Mention], counts: Counter[str]) -> list[Mention]:
    """Join spaCy's spans to the `known` ones, and filter them. The result is in text order."""
    spans = [(span, "number" if span.label_ in _NUMERIC_LABELS else "name") for span in doc.ents]
    if doc.has_annotation("DEP") and doc.vocab.get_noun_chunks:
        spans += [(span, "chunk") for span in doc.noun_chunks]
    found = list(known)
    for span, source in spans:
        words = [token for token in span if not (token.is_punct or token.is_space)]
        if all((token.is_stop and not (token.is_upper and len(token) > 1)) or token.pos_ == "PRON" for token in words):
            counts.update(["mentions", "mentions.stop_words"])
            continue
        first = words[len(words) > 1 and words[0].pos_ == "DET"]
        found.append(Mention(first.idx, words[-1].idx + len(words[-1]), source))
    distinct = {each[:2]: each for each in sorted(found, key=lambda each: -_SOURCES.index(each.source))}
    return sorted(distinct.values())


def without_nested(mentions: list[Mention], counts: Counter[str]) -> list[Mention]:
    """The sentence's entities: a span nested in a longer one goes, unless it is a link, a date or the subject."""
    kept = [
        mention
        for mention in mentions
        if mention.source in _SOURCES[:3] or not any(inside(mention, other) for other in mentions)
    ]
    counts.update({"mentions": len(mentions), "mentions.nested": len(mentions) - len(kept)})
    return kept
