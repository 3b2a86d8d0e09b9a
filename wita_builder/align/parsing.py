"""Runs spaCy for what entity detection reads: parts of speech, the parse and the named entities.

English gets the same annotations as from `nlp.pipe`, in under half the time. Each short cut says what it saves.
"""

import json
from collections.abc import Sequence
from functools import cache, reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from dsg.errors import DSGError
from wita_builder.names import word_set
from wita_builder.pipeline.batching import batched
from wita_builder.spacy_model import MODEL

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# The activations of so many sentences fit in the processor's cache.
_BATCH_SENTENCES = 64
# Half of the tokenizer's time goes on working these out for each new word. Neither our model nor a mention reads them.
_UNREAD_FLAGS = word_set(
    "LIKE_URL LIKE_EMAIL LIKE_NUM IS_ASCII IS_ALPHA IS_DIGIT IS_LOWER IS_BRACKET IS_QUOTE IS_LEFT_PUNCT IS_RIGHT_PUNCT "
    "IS_CURRENCY"
)


class Parser:
    """A spaCy model, by name or folder."""

    def __init__(self, model: str) -> None:
        import spacy
        from thinc.api import get_current_ops, use_ops

        try:
            # NumPy's matrix products are up to three times as fast as those of spaCy's default, BLIS.
            with use_ops("numpy", use_blis=False):
                own_ops: Any = get_current_ops()  # a new object, which only this model gets
                own_ops.maxout = _maxout
                self._nlp = spacy.load(model, exclude=["lemmatizer", "senter"])
        except (OSError, ImportError, AttributeError) as error:
            raise DSGError(f"The spaCy model {model!r} cannot be loaded: {error}") from error
        self._parts_of_speech = _PartsOfSpeech(self._nlp) if model == MODEL else None
        if model == MODEL:
            _skip_unread_flags(self._nlp.vocab)

    def __call__(self, texts: Sequence[str]) -> list["Doc"]:
        if not self._parts_of_speech:
            return list(self._nlp.pipe(texts, batch_size=_BATCH_SENTENCES))
        parsed: list[Doc] = []
        for some in batched(texts, _BATCH_SENTENCES):
            docs = list(self._nlp.pipe(some, disable=["parser", "attribute_ruler", "ner"]))
            for name in ("parser", "ner"):
                _transition(self._nlp.get_pipe(name), docs)
            parsed += map(self._parts_of_speech, docs)
        return parsed


def _skip_unread_flags(vocab: Any) -> None:
    from spacy.attrs import IDS

    unread = {IDS[name] for name in _UNREAD_FLAGS}
    vocab.lex_attr_getters = {flag: get for flag, get in vocab.lex_attr_getters.items() if flag not in unread}


def _maxout(pieces: Any) -> tuple[Any, Any]:
    """The largest piece of each unit. Thinc also finds which it was, for training, and takes three times as long."""
    return reduce(np.maximum, pieces.transpose(2, 0, 1)), None


def _transition(component: Any, docs: list["Doc"]) -> None:
    """The component's greedy search, with each step scored as one matrix.

    spaCy's compiled loop takes and drops Python's lock for each hidden unit, which is most of its time.
    """
    states, scorer = component.moves.init_batch(docs), component.model.predict(docs)
    unfinished = [state for state in states if not state.is_final()]
    while unfinished:
        unfinished = component.transition_states(unfinished, scorer.predict(unfinished))
    scorer.clear_memory()
    component.set_annotations(docs, states)


class _PartsOfSpeech:
    """Asks the attribute ruler once for each tag, role and word that it knows, where spaCy asks at every word.

    The one rule that looks at a neighbour is lost. It makes the "is" of "there is" a full verb, which no mention reads.
    """

    def __init__(self, nlp: "Language") -> None:
        self._vocab, self._ruler = nlp.vocab, nlp.get_pipe("attribute_ruler")
        patterns = json.dumps(self._ruler.patterns, ensure_ascii=False)  # type: ignore[attr-defined]
        self._known = set(patterns.split('"'))  # every string in the rules
        self._ask = cache(self._ask_ruler)

    def __call__(self, doc: "Doc") -> "Doc":
        for token in doc:
            word = token.lower_ if token.lower_ in self._known or token.is_space else "other"
            token.pos, token.dep = self._ask(word, token.tag_, token.dep_)
        return doc

    def _ask_ruler(self, word: str, tag: str, role: str) -> tuple[int, int]:
        from spacy.tokens import Doc

        [token] = self._ruler(Doc(self._vocab, words=[word], tags=[tag], deps=[role], heads=[0]))
        return token.pos, token.dep
