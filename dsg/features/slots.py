"""Slots: ids beyond the subwords, each of which stands for a whole name or number of one input."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from dsg.data import Example
from dsg.features.subwords import Subwords
from dsg.features.tokenizer import Encoding
from dsg.realise.wording import Wording
from dsg.text.camel import relation_words
from dsg.text.chinese import HAN, chinese_words, is_chinese

Whole = Mapping[str, int]
"""Names and numbers, each with the one id that stands for it."""

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
EXACT_SHARE = 0.75
"""With fewer of their numbers in the data than this, texts are taken to work theirs out."""

_FRACTION = re.compile(r"\d+(?:[.,]\d+)+")
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_INSIDE_WORD = re.compile(rf"(?<=[^\W_{HAN}])[^\W_{HAN}]|(?<=\d)[.,]\d|(?<=\d[.,])\d")
_HAN_RUN = re.compile(f"[{HAN}]+")
# Stands where a slot was cut out of a word. No subword holds it, so what follows splits as it does inside a word.
_STUMP = "\x01"
_COMMON_FIELD = 100


def plain_number(number: str) -> str:
    """What `1,200.50` and `1200.5` share."""
    number = number.replace(",", "") if _THOUSANDS.fullmatch(number) else number
    return number.rstrip("0").rstrip(".") if number.count(".") == 1 else number


def data_numbers(example: Example) -> set[str]:
    """The numbers in an example's data, as `unbacked_numbers` compares them."""
    data = " ".join(part for triple in example.labelled_triples() for part in triple)
    return {plain_number(number).lstrip("0") for number in NUMBER.findall(" ".join([data, *example.labels.values()]))}


def unbacked_numbers(text: str, known: Collection[str]) -> list[str]:
    """The numbers of a text that are not among `data_numbers`."""
    return [number for number in NUMBER.findall(text) if plain_number(number).lstrip("0") not in known]


def backed_share(pairs: Sequence[Example]) -> float:
    """The share of the texts' numbers that stand in their data."""
    unbacked = sum(len(unbacked_numbers(pair.texts[0], data_numbers(pair))) for pair in pairs)
    return 1 - unbacked / max(sum(len(NUMBER.findall(pair.texts[0])) for pair in pairs), 1)


def mentions(text: str, whole: Whole) -> list[tuple[int, int, int]]:
    """The start, end and id of each name and number of `whole` in a text. The longer of two that overlap is kept."""
    if not whole:
        return []
    numbers = {plain_number(words): index for words, index in whole.items() if NUMBER.fullmatch(words)}
    found = [
        (*match.span(), whole.get(match[0], index))
        for match in NUMBER.finditer(text)
        if (index := numbers.get(plain_number(match[0]))) is not None
    ]
    for words, index in whole.items():
        start = -1
        while (start := text.find(words, start + 1)) >= 0:
            if not (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, start + len(words))):
                found.append((start, start + len(words), index))
    kept: list[tuple[int, int, int]] = []
    for start, end, index in sorted(found, key=lambda mention: mention[0] - mention[1]):
        if all(end <= first or last <= start for first, last, _ in kept):
            kept.append((start, end, index))
    return sorted(kept)


@dataclass(frozen=True)
class Symbols:
    """What a vocabulary with slots holds beside its subwords."""

    slots: int
    fields: list[str]
    """The relations that are common enough for a table model to give each an embedding."""
    values_said: float
    """How many values of its data a training text gives, on average."""
    chinese: bool
    exact: bool = False
    """Whether the texts take their numbers from the data, and do not work them out."""

    @classmethod
    def learn(cls, pairs: Sequence[Example], wording: Wording, slots: int) -> "Symbols":
        counts = Counter(name for pair in pairs for name in {relation_words(t.relation) for t in pair.triples})
        least = min(max(len(pairs) // 50, 2), _COMMON_FIELD)
        said = 0
        for pair in pairs:
            values = {wording.node(pair.label(triple.tail)).lstrip("+-−").rstrip("%") for triple in pair.triples}
            whole = {value: index for index, value in enumerate(sorted(values - {""}))}
            said += len({index for _, _, index in mentions(pair.texts[0], whole)})
        common = sorted(name for name, count in counts.items() if count >= least)
        chinese = is_chinese(pair.texts[0] for pair in pairs)
        return cls(slots, common, said / len(pairs), chinese, backed_share(pairs) >= EXACT_SHARE)


class SlottedSubwords(Subwords):
    """Subwords, and then the slots. A slot reads as nothing until `restore` fills it."""

    def __init__(self, model: bytes, symbols: Symbols) -> None:
        super().__init__(model)
        self.symbols, self.slots = symbols, range(len(self.pieces), len(self.pieces) + symbols.slots)
        self.spellings = [*self.spellings, *[b""] * symbols.slots]
        self.pieces = [*self.pieces, *[""] * symbols.slots]
        self.digest += f"+{symbols.slots}+{len(symbols.fields)}"

    @classmethod
    def learn_with(cls, texts: Iterable[str], size: int, symbols: Symbols) -> "SlottedSubwords":
        """Learn subwords that hold no fraction, which slots are for, and no more than one Chinese word."""
        # SentencePiece never joins a Latin letter to a Chinese character, a digit or a sign.
        texts = (_FRACTION.sub("x", text).replace(_STUMP, "x") for text in texts)
        if symbols.chinese:
            texts = (_HAN_RUN.sub(lambda run: "x".join(chinese_words(run[0])), text) for text in texts)
        return cls(Subwords.learn(texts, size).model, symbols)

    def encode_whole(self, text: str, whole: Whole) -> Encoding:
        """`encode`, with one id for each mention of `whole`."""
        tokens, at = [], 0
        for start, end, index in [*mentions(text, whole), (len(text), len(text), self.eos)]:
            stump = _STUMP if at else ""
            shift = at - len(stump)
            pieces = zip(*self.encode(stump + text[at:start]), strict=True)
            tokens += [(piece, (first + shift, last + shift)) for piece, (first, last) in pieces if last > len(stump)]
            if start < end and text[start - 1 : start].strip():
                tokens.append((self._glue, (start, end)))
            tokens.append((index, (start, end)))
            at = end
        return Encoding([index for index, _ in tokens[:-1]], [span for _, span in tokens[:-1]])

    def restore(self, ids: Sequence[int], whole: Whole) -> list[int]:
        """Spell each slot out in subwords."""
        filled = {index: words for words, index in whole.items()}
        return [piece for index in ids for piece in (self.encode(filled[index]).ids if index in filled else [index])]
