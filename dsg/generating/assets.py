"""What is learned from a corpus before any network is trained. Prepared folders and model folders both hold it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from dsg.auditing.demands import Demands
from dsg.data import Columns, Example
from dsg.errors import DSGError
from dsg.features.backbone import Backbone
from dsg.features.backbone_pieces import BackbonePieces
from dsg.features.slots import SlottedSubwords, Symbols
from dsg.features.spelling import SpelledTokenizer
from dsg.features.subwords import Subwords
from dsg.files.stored import read_stored, write_stored
from dsg.generating.phrasing import Phrasing
from dsg.generating.planning.planner import ContentPlanner
from dsg.realise.wording import Wording
from dsg.settings import DataSettings
from dsg.support.lexical import LexicalSupport
from dsg.text.camel import relation_words

_FILE, _SUBWORDS, _VERSION = "assets.json", "subwords.model", 2
_FAMILIAR_FROM_NOTHING = 30


class _Stored(msgspec.Struct):
    wording: Wording
    longest_text: int
    columns: Columns | None
    lexical: dict[str, Any]
    backbone: Backbone | None = None
    symbols: Symbols | None = None
    unspoken: dict[str, bool] = {}
    strays: bool = True
    seldom: dict[str, bool] = {}
    planner: ContentPlanner | None = msgspec.field(default=None, name="plan")
    phrasing: list[int] = []

    def tokenizer(self, pieces: bytes) -> SpelledTokenizer:
        if self.backbone:
            return BackbonePieces(pieces, self.backbone)
        return SlottedSubwords(pieces, self.symbols) if self.symbols else Subwords(pieces)


@dataclass(frozen=True)
class Assets:
    FILES = (_FILE, _SUBWORDS)

    tokenizer: SpelledTokenizer
    wording: Wording
    lexical: LexicalSupport
    longest_text: int
    """In subwords."""
    columns: Columns | None = None
    """The roles of the columns, if the corpus was a table."""
    backbone: Backbone | None = None
    """The pretrained model whose subwords these are."""
    unspoken: dict[str, bool] = field(default_factory=dict)
    """The columns that cleaning found unsaid, as `Demands` takes them."""
    strays: bool = True
    """False where cleaning found that the texts seldom state a triple that has no link to their subject."""
    seldom: dict[str, bool] = field(default_factory=dict)
    """The columns that many of the training texts left out, so that a text passes without them."""
    planner: ContentPlanner | None = None
    """Which facts to say, if the corpus's graphs held far more than its texts."""
    phrasing: Phrasing = field(default_factory=Phrasing)
    """How the texts go on from word to word, if the corpus was a table that was cleaned."""

    @classmethod
    def learn(cls, pairs: Sequence[Example], settings: DataSettings, columns: Columns | None = None) -> "Assets":
        """Learn from examples of one text each."""
        wording = Wording.learn(pairs)
        texts = [wording.text(pair.texts[0]) for pair in pairs]
        tokenizer: SpelledTokenizer
        if settings.backbone:
            backbone, pieces = Backbone.fetch(settings.backbone)
            tokenizer = BackbonePieces(pieces, backbone)
        else:
            names = [wording.node(pair.label(key)) for pair in pairs for key in pair.nodes()]
            relations = [relation_words(triple.relation) for pair in pairs for triple in pair.triples]
            backbone, words, size = None, texts + names + relations, settings.vocabulary_size
            if settings.slots:
                tokenizer = SlottedSubwords.learn_with(words, size, Symbols.learn(pairs, wording, settings.slots))
            else:
                tokenizer = Subwords.learn(words, size)
        longest = max(len(tokenizer.encode(text).ids) for text in texts)
        lexical = LexicalSupport.fit(pairs, strict=True)
        return cls(tokenizer, wording, lexical, longest, columns, backbone)

    @property
    def usable_planner(self) -> ContentPlanner | None:
        """The planner, which asks a model without a backbone only for kinds of sentence that it saw many times."""
        if not self.planner or self.backbone:
            return self.planner
        later = {name: count for name, count in self.planner.later.items() if count >= _FAMILIAR_FROM_NOTHING}
        return replace(self.planner, later=later, unaided=True)

    def demands(self, required: tuple[str, ...] = (), optional: tuple[str, ...] = ()) -> Demands:
        """A call's demands, with what the training texts left unsaid."""
        return Demands(required, optional, self.unspoken, self.strays, self.usable_planner, self.seldom)

    def save(self, folder: Path) -> None:
        (folder / _SUBWORDS).write_bytes(self.tokenizer.model)
        write_stored(folder / _FILE, self._stored(), _VERSION)

    @classmethod
    def load(cls, folder: Path) -> "Assets":
        if not cls.are_in(folder):
            raise DSGError(f"{folder} has no {_FILE}. Give a folder that `dsg prepare` or `dsg train` wrote.")
        stored = read_stored(folder / _FILE, _Stored, _VERSION)
        try:
            return cls._restored(stored, (folder / _SUBWORDS).read_bytes())
        except (RuntimeError, ValueError, FileNotFoundError) as error:
            raise DSGError(f"{folder / _SUBWORDS} is missing or damaged. Copy or make the folder again.") from error

    def digest(self) -> str:
        """Of all that `save` would write."""
        return hashlib.sha256(
            msgspec.json.encode(self._stored(), order="deterministic") + self.tokenizer.model
        ).hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._restored, (self._stored(), self.tokenizer.model)

    def _stored(self) -> _Stored:
        symbols = self.tokenizer.symbols if isinstance(self.tokenizer, SlottedSubwords) else None
        return _Stored(
            self.wording,
            self.longest_text,
            self.columns,
            self.lexical.to_json(),
            self.backbone,
            symbols,
            self.unspoken,
            self.strays,
            self.seldom,
            self.planner,
            sorted(self.phrasing.runs),
        )

    @classmethod
    def _restored(cls, stored: _Stored, pieces: bytes) -> "Assets":
        tokenizer, lexical = stored.tokenizer(pieces), LexicalSupport.from_json(stored.lexical)
        return cls(
            tokenizer,
            stored.wording,
            lexical,
            stored.longest_text,
            stored.columns,
            stored.backbone,
            stored.unspoken,
            stored.strays,
            stored.seldom,
            stored.planner,
            Phrasing(frozenset(stored.phrasing)),
        )

    @staticmethod
    def are_in(folder: Path) -> bool:
        return (folder / _FILE).is_file()
