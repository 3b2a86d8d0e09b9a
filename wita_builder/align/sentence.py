"""A sentence with its mentions, and the search for names in it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from functools import cached_property
from itertools import accumulate, chain
from typing import TYPE_CHECKING

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from wita_builder.align.literals import NumberMention, find_dates, find_numbers
from wita_builder.align.mentions import Mention, detect, inside, overlap
from wita_builder.names import WORD, fold, name_key
from wita_builder.wikipedia.lead import Lead
from wita_builder.wikipedia.marks import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc

_MAX_NAME_WORDS = 10


def similar_keys(key: str, keys: Iterable[str], threshold: float) -> list[tuple[str, float]]:
    """The `keys` whose similarity to `key`, 2 LCS / (sum of lengths), reaches the threshold, best first.

    The shorter name's words must also recur in the longer, but for their endings, and the numbers must agree:
    "South Dakota" is not "North Dakota", nor "Austria" "Australia".
    """
    found = process.extract(key, keys, scorer=Indel.normalized_similarity, score_cutoff=threshold, limit=None)
    return [(other, score) for other, score, _ in found if _words_agree(key.split(), other.split())]


def _words_agree(words: list[str], others: list[str]) -> bool:
    if [word for word in words if word.isdecimal()] != [word for word in others if word.isdecimal()]:
        return False
    fewer, more = sorted([words, others], key=len)
    return all(any(same_word(word, other) for other in more) for word in fewer)


def same_word(word: str, other: str) -> bool:
    """Equal but for an ending or, in a long word, one letter."""
    short, long = sorted([word, other], key=len)
    if len(short) < 4:
        return short == long
    has_stem = long.startswith(short.removesuffix("y").removesuffix("e")) and len(long) - len(short) <= 3
    return has_stem or (len(short) > 5 and short[0] == long[0] and OSA.distance(short, long) <= 1)


class Sentence:
    """`links` maps the span of each link to its item, where the knowledge base has one. `mentions` needs `annotate`."""

    def __init__(self, lead: Lead, items: Mapping[str, str], language: str) -> None:
        self.lead, self.text, self._language = lead, lead.text, language
        self.links = {(link.start, link.end): items[link.target] for link in lead.links if link.target in items}
        self.dates = list(find_dates(self.text, language))
        self._words = list(WORD.finditer(self.text))
        folded = [fold(word[0]) for word in self._words]
        # For each word, the keys of the short runs of words that start with it
        spaced = [f" {word}" for word in folded]
        self._runs = [
            list(accumulate(spaced[first + 1 : first + _MAX_NAME_WORDS], initial=word))
            for first, word in enumerate(folded)
        ]
        self.run_keys = set(chain.from_iterable(self._runs))

    @cached_property
    def numbers(self) -> list[NumberMention]:
        """Those outside dates. They are read only if a head has an amount."""
        numbers = find_numbers(self.text, self._language)
        return [each for each in numbers if not any(inside(each[:2], date[:2]) for date in self.dates)]

    def annotate(self, doc: "Doc", counts: Counter[str]) -> None:
        """Take the mentions and adjectives from spaCy's reading of the text."""
        known = [Mention(link.start, link.end, "link") for link in self.lead.links]
        known += [Mention(date.start, date.end, "literal") for date in self.dates]
        self.mentions = detect(doc, known, counts)
        # "French" in "French composer", which may stand for France but not as a place
        self._adjectives = {
            token.idx + len(token)
            for token in doc
            if token.is_title and (token.ent_type_ == "NORP" or token.pos_ == "ADJ")
        }

    def is_adjective(self, span: Span) -> bool:
        """Whether a span is a nationality, religion or language in the role of an adjective."""
        return span[1] in self._adjectives

    def is_proper(self, span: Span | Mention) -> bool:
        """Whether a span's first and last words are capitalised."""
        words = WORD.findall(self.text[span[0] : span[1]])
        return bool(words) and not words[0][0].islower() and words[-1][0].isupper()

    def find(self, keys: Set[str]) -> list[tuple[str, Span]]:
        """The short runs of words that have one of `keys`, each after its key, in text order."""
        present = keys & self.run_keys
        return [
            (key, (self._words[first].start(), self._words[last].end()))
            for first, runs in enumerate(self._runs if present else ())
            if not present.isdisjoint(runs)
            for last, key in enumerate(runs, first)
            if key in present
        ]

    def may_name(self, keys: Set[str], threshold: float) -> bool:
        """Whether some run of words is so like one of `keys` that it would match if it were a mention."""
        names, runs = list(keys), list(self.run_keys)
        scores = process.cdist(names, runs, scorer=Indel.normalized_similarity, score_cutoff=threshold)
        near = zip(*scores.nonzero(), strict=True)
        return any(_words_agree(runs[run].split(), names[name].split()) for name, run in near)

    def key(self, span: Span | Mention) -> str:
        """The name key of a span."""
        return name_key(self.text[span[0] : span[1]])

    def cuts_a_name(self, span: Span) -> bool:
        """Whether a span is a mere piece of a name, as "York" is of "New York" and "Ohio" is not of "Kent, Ohio"."""
        for mention in self.mentions:
            if mention.source in ("link", "name") and inside(span, mention) and self.is_proper(mention):
                before, after = self.text[mention.start : span[0]], self.text[span[1] : mention.end]
                is_part = before.strip()[-1:] in ",(" and after.strip(".")[:1] in ",)'’"
                if not is_part and not self.is_adjective(span) and not self.is_adjective(mention[:2]):
                    return True
        return False

    def find_subject(self, names: Iterable[str], threshold: float) -> Span | None:
        """Where the article's own subject is named: in bold type, by one of its names, or by a part of one."""
        if self.lead.bold:
            return self.lead.bold[0]
        keys = {name_key(name) for name in [*names, self.lead.title.partition(" (")[0].partition(",")[0]]} - {""}
        found = [span for _, span in self.find(keys)]
        found += [each[:2] for each in self.mentions if similar_keys(self.key(each), keys, threshold)]
        # "Carl Rolf Ekéus" opens the article "Rolf Ekéus".
        words = {word for key in keys for word in key.split() if len(word) > 2}
        opening = [each[:2] for each in self.mentions if each.start <= 4 and self.is_proper(each)]
        found += [span for span in opening if words & set(self.key(span).split())]
        first = min(found, default=None)
        return first and max((span for span in found if overlap(span, first)), key=lambda span: span[1] - span[0])
