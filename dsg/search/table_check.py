"""Holds a text to its table: no other numbers during the search, and no false sentence after it."""

from torch import Tensor, tensor

from dsg.data import Example
from dsg.features.slots import SlottedSubwords, data_numbers, unbacked_numbers
from dsg.models.layers import additive
from dsg.search.beam import Hypothesis
from dsg.search.grid_claims import GridClaims, sentences
from dsg.search.seams import Scorer, Selection


class OwnNumbers:
    """Forbids the subwords with digits that an input lacks."""

    def __init__(self, sources: Tensor, has_digit: Tensor) -> None:
        self.mask = additive((~has_digit).repeat(len(sources), 1).scatter_(1, sources, True))[:, None]

    def step(self, tokens: Tensor, scores: Tensor) -> None:
        scores += self.mask

    def select(self, selection: Selection) -> None:
        self.mask = selection.kept(self.mask)


class TableCheck:
    """Numbers are checked if the training texts took theirs from the data, and claims if they were English."""

    def __init__(self, tokenizer: SlottedSubwords, english: bool) -> None:
        self.tokenizer, self.exact, self.english = tokenizer, tokenizer.symbols.exact, english
        self.has_digit = tensor([any(map(str.isdecimal, piece)) for piece in tokenizer.pieces])

    def scorers(self, sources: Tensor) -> list[Scorer]:
        """What steers the search of a batch."""
        return [OwnNumbers(sources, self.has_digit.to(sources.device))] if self.exact else []

    def ranked(self, example: Example, hypotheses: list[Hypothesis]) -> list[Hypothesis]:
        """The best that is all true comes first, or else the best that has a true sentence, without its others."""
        claims, known, mended = GridClaims(example), data_numbers(example), list[tuple[int, str]]()
        for at, hypothesis in enumerate(hypotheses):
            text = self.tokenizer.decode(hypothesis.tokens)
            judged = list(claims.true_sentences(text)) if self.english else [(each, True) for each in sentences(text)]
            kept = [each for each, true in judged if true and not (self.exact and unbacked_numbers(each, known))]
            if len(kept) == len(judged):
                return [hypothesis, *hypotheses[:at], *hypotheses[at + 1 :]]
            mended += [(at, "".join(kept))] if kept else []
        if not mended:
            return hypotheses
        at, text = mended[0]
        first = hypotheses[at].respelled([*self.tokenizer.encode(text).ids, self.tokenizer.eos])
        return [first, *hypotheses[:at], *hypotheses[at + 1 :]]
