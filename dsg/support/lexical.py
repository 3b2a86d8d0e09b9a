"""Support from the words themselves. It needs no training."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from tqdm import tqdm

from dsg.data.example import Example
from dsg.errors import DSGError
from dsg.support.base import WeightedSpan
from dsg.support.facts.index import DataIndex
from dsg.support.matching.addresses import check_addresses
from dsg.support.matching.cooccurrence import Wordings, learn_wordings, sampled_places
from dsg.support.matching.figures import check_figures
from dsg.support.matching.frame_words import FrameWords
from dsg.support.matching.mentions import find_answers, find_mentions, find_stated
from dsg.support.matching.names import check_names
from dsg.support.matching.respelling import find_language
from dsg.support.matching.shares import check_shares
from dsg.support.matching.shortened import check_shortened
from dsg.support.matching.times import check_times
from dsg.support.phrases import unsupported_words
from dsg.support.reading import NOVEL, Reading
from dsg.text.inflection import inflections
from dsg.text.values import find_values
from dsg.text.values.eras import with_eras

FORMAT_VERSION = 1
# The weight of a lone ordinary word that nothing backs, which may be a paraphrase.
DOUBTFUL = 0.5


def match(example: Example, text: str) -> Reading:
    """Read a text against its data, as far as that needs nothing from a corpus."""
    reading = Reading(DataIndex(example), text)
    find_language(reading)
    find_mentions(reading)  # Names first, so that the figures inside them are not read alone.
    reading.values = check_addresses(reading, with_eras(reading.words, find_values(reading.words)))
    check_figures(reading, check_shares(reading, check_times(reading, reading.values)))
    find_answers(reading)
    check_names(reading)
    check_shortened(reading)
    find_stated(reading)
    return reading


class LexicalSupport:
    """Backs a word by the data's names, values and relations, and by what a corpus has shown them to license.

    With `strict`, every content word that nothing backs is unsupported. Otherwise a lone ordinary word passes.
    """

    def __init__(self, wordings: Wordings | None = None, *, strict: bool = False) -> None:
        self.wordings = wordings or Wordings()
        self.strict = strict

    @classmethod
    def fit(cls, examples: Iterable[Example], *, strict: bool = False) -> "LexicalSupport":
        """Also learn a corpus's wordings."""
        texts = [(example, text) for example in examples for text in example.texts]
        places = sampled_places(len(texts))
        shown = tqdm(places, "Reading", unit=" texts", leave=False, delay=2, disable=None) if places else places
        frame, readings = FrameWords(), (match(*texts[at]) for at in shown)
        wordings = learn_wordings(map(frame.add, readings) if strict else readings)
        wordings.frame = frame.learned()
        return cls(wordings, strict=strict)

    def flag(self, reading: Reading) -> list[bool]:
        """Finish a reading that `match` began, and say whether each word is unsupported."""
        self.wordings.apply(reading)
        return unsupported_words(reading, self.strict)

    def weigh(self, example: Example, text: str) -> list[WeightedSpan]:
        """A weight for each word: 0 in an unsupported phrase, 0.5 if doubtful, and otherwise 1."""
        reading = match(example, text)
        flags = self.flag(reading)
        words = zip(reading.words.starts, reading.words.ends, flags, reading.roles, strict=True)
        return [
            WeightedSpan(start, end, 0.0 if flag else DOUBTFUL if role == NOVEL else 1.0)
            for start, end, flag, role in words
        ]

    def licensed_words(self, example: Example) -> set[str]:
        """The words that this input allows beyond function words, in their usual letter case."""
        data = DataIndex(example)
        found = set(self.wordings.frame)
        for label, name in zip(data.labels, data.names, strict=True):
            found.update(label.replace("_", " ").split(), *(inflections(item.text) for item in name.surface))
        for relation, tail, field in zip(data.relations, data.tails, data.fields, strict=True):
            found.update(*(inflections(item.text.lower()) for item in field.surface))
            found.update(*self.wordings.of(relation, data.labels[tail]))
        return found

    def to_json(self) -> dict[str, Any]:
        """What `from_json` reads."""
        return {"version": FORMAT_VERSION, "strict": self.strict, **asdict(self.wordings)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "LexicalSupport":
        """Restore what `to_json` gave."""
        if stored.get("version") != FORMAT_VERSION:
            raise DSGError(
                f"The lexical support has format version {stored.get('version')}, and this DSG reads {FORMAT_VERSION}. "
                "Upgrade DSG, or train the model again."
            )
        wordings = Wordings(stored["relations"], stored["values"], stored.get("frame", []))
        return cls(wordings, strict=stored["strict"])
