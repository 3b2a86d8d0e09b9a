"""Prunes a parsed clause down to the branches that lead to facts.

`dsg.generating.trim` cuts a few phrases from a sentence that is mostly backed. This keeps a few from one that is mostly
not, which takes a parse.
"""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from dsg.realise.wording import article_before
from dsg.support.reading import NOVEL, VALUE, WRONG, Reading
from dsg.text.words import Span

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

_MODEL = "en_core_web_sm"
# A word is nothing without these, and they need no fact of their own.
_COMPLEMENTS = {"attr", "dobj", "pobj", "acomp", "oprd", "xcomp", "ccomp", "pcomp"}
_ARTICLES = ("a ", "an ", "the ")
_GRAMMAR = {"det", "aux", "auxpass", "prt", "nsubj", "nsubjpass"}
_MODIFIERS = {"amod", "compound", "nmod", "nummod", "poss"}
_PHRASES = {"prep", "agent", "acl", "relcl", "advcl"}


@cache
def parser() -> "Language | None":
    """spaCy's small English model, if it is installed."""
    import spacy

    try:
        return spacy.load(_MODEL, exclude=["lemmatizer", "senter", "ner"])
    except OSError:
        return None


class Pruner:
    """`reading` is of the text of `doc`, and `values` are the characters of its facts."""

    def __init__(self, doc: "Doc", reading: Reading, values: Sequence[Span]) -> None:
        from spacy.util import filter_spans

        spans = [span for each in values if (span := doc.char_span(*each, alignment_mode="expand"))]
        with doc.retokenize() as retokenizer:
            for span in filter_spans(spans):
                retokenizer.merge(span)
        touched = [reading.words.touching(token.idx, token.idx + len(token)) for token in doc]
        self._roles = [reading.roles[slice(*words)] for words in touched]
        self._facts = {t.i for t in doc if any(t.idx < end and start < t.idx + len(t) for start, end in values)}

    def predicate(self, verb: "Token") -> str:
        """A clause from its verb on, or nothing if no fact can be kept."""
        auxiliaries = [each.text for each in verb.lefts if each.dep_ in ("aux", "auxpass")]
        rest = self._rest(verb, list(verb.rights))
        # Where an article is lost, the parse was wrong.
        if verb.doc[verb.i + 1 :].text.startswith(_ARTICLES) and not rest.lstrip().startswith(_ARTICLES):
            return ""
        own = " ".join([*auxiliaries, verb.text]) + rest if rest and not _is_denied(verb) else ""
        others = [self._phrase(each) for each in _conjuncts(verb)[1:] if _is_finite(each) and not subject_of(each)]
        return _listed(list(filter(None, [own, *others])))

    def _is_backed(self, token: "Token") -> bool:
        """A piece of a value backs nothing."""
        return token.i in self._facts or not {NOVEL, WRONG, VALUE} & set(self._roles[token.i])

    def _list(self, first: "Token") -> str:
        """A word and those that are coordinated with it. What stands before the first or after the last is shared."""
        members = _conjuncts(first)
        alone = {each: self._phrase(each) for each in members}
        kept = [each for each in members if alone[each] or each.i in self._facts]
        kept = [each for each in kept if not _is_ranked(each)] or kept[:1]
        phrases = []
        for each in kept:
            lefts, rights = list(each.lefts), list(each.rights)
            if each == kept[0] and each != first and not any(left.dep_ in _GRAMMAR for left in lefts):
                shared = [left for left in first.lefts if left.dep_ in ("det", "amod", "aux", "auxpass")]
                lefts = shared + lefts
            if each == kept[-1] and each != members[-1] and not any(right.dep_ in _PHRASES for right in rights):
                rights += [right for right in members[-1].rights if right.dep_ == "prep"]
            shares = len(lefts) + len(rights) > each.n_lefts + each.n_rights
            phrases.append(self._phrase(each, lefts, rights) if shares else alone[each])
        joiners = [child.lower_ for each in members for child in each.rights if child.dep_ == "cc"]
        return _listed(list(dict.fromkeys(filter(None, phrases))), "or" if joiners == ["or"] else "and")

    def _phrase(self, token: "Token", lefts: "list[Token] | None" = None, rights: "list[Token] | None" = None) -> str:
        """A word with the dependants that can stay, or nothing if it has to go."""
        lefts, rights = list(token.lefts) if lefts is None else lefts, list(token.rights) if rights is None else rights
        is_fact = token.i in self._facts
        if not self._is_backed(token) or _is_denied(token):
            return ""
        grammar = [each for each in lefts if each.dep_ in _GRAMMAR]
        if token.dep_ == "relcl" and not subject_of(token):
            return ""
        if any(not self._is_backed(each) or each.n_lefts or each.n_rights for each in grammar):
            return ""
        modifiers = {each: self._modifier(each) for each in lefts if each.dep_ in _MODIFIERS}
        rest, whole = self._rest(token, rights), all(modifiers.values())
        words = [*filter(None, (each.text if each in grammar else modifiers.get(each) for each in lefts)), token.text]
        if not is_fact:
            # "the [northern] part of Europe" and "a [famous] name" would say something else, or nothing.
            vague = not whole and any(each.lower_ == "the" for each in grammar)
            leads = rest or (whole and modifiers and token.dep_ == "attr")
            if vague or not leads or token.tag_ in ("NNP", "NNPS", "CD"):
                return ""
        elif token.dep_ != "pobj" and words[0] == "the" and token.text[0].islower():
            # Without "largest", it is no longer the city.
            if _is_ranked(token) or (not rest.startswith(" of ") and token.head.dep_ != "pobj"):
                words[0] = "a" if token.tag_ == "NN" else ""
        elif words[0] == "the" and not whole and token.text.istitle() and " " not in token.text:
            words[0] = ""  # "the [Canadian] Yukon"
        if words[0] in ("a", "an") and words[1:]:
            words[0] = article_before(words[1]) or words[0]
        return " ".join(filter(None, words)) + rest

    def _modifier(self, token: "Token") -> str:
        hyphenated = not token.whitespace_ and token.nbor().text == "-"
        if hyphenated or token.dep_ == "poss" or token.i not in self._facts:
            # "an [American] [film] director", where the first word hangs on the second.
            return " ".join(filter(None, map(self._modifier, token.lefts))) if token.dep_ == "compound" else ""
        listed = token.nbor().text == "," and token.pos_ == "NOUN" and token.text.islower()
        return " ".join(filter(None, [*map(self._modifier, token.lefts), token.text + "," * listed]))

    def _rest(self, token: "Token", rights: "list[Token]") -> str:
        """What follows a word. It is nothing if a complement has to go."""
        parts = []
        if sum(each.dep_ in _COMPLEMENTS for each in rights) > 1:
            return ""
        for each in rights:
            if each.dep_ in _COMPLEMENTS:
                if not (phrase := self._list(each)) or (token.lower_ == "between" and " and " not in phrase):
                    return ""
                parts.append(f" {phrase}")
            elif each.dep_ == "appos" and token.i in self._facts and each.i in self._facts and each.i == token.i + 2:
                parts += [f", {phrase}"] if each.text.istitle() and (phrase := self._list(each)) else []
            elif each.dep_ in _PHRASES and (each.dep_ != "advcl" or each.tag_ == "VBN"):
                phrase = self._list(each) or self._place(each)
                comma = each.dep_ != "prep" and each.left_edge.i and each.left_edge.nbor(-1).text == ","
                parts += [f"{',' * bool(comma)} {phrase}"] if phrase else []
            elif each.dep_ == "prt":
                parts.append(f" {each.text}")
        return "".join(parts)

    def _place(self, preposition: "Token") -> str:
        """Of "in the north of Peru" or "on a lake in Peru", "in Peru" is left."""
        for noun in (each for each in preposition.rights if each.dep_ == "pobj" and preposition.dep_ == "prep"):
            for link in noun.rights:
                inside = link.lower_ == "in" or (
                    preposition.lower_ == "in" and (link.lower_ == "of" or link.dep_ == "appos")
                )
                for name in [link] if link.dep_ == "appos" else link.rights:
                    if inside and name.i in self._facts and name.text[0].isupper() and (phrase := self._list(name)):
                        return f"in {phrase}"
                if inside and link.lower_ == "in" and (phrase := self._place(link)):
                    return phrase
        return ""


def subject_of(verb: "Token") -> "Token | None":
    """The head of a verb's subject."""
    return next((each for each in verb.lefts if each.dep_ in ("nsubj", "nsubjpass")), None)


def _conjuncts(token: "Token") -> "list[Token]":
    """The parser often takes the members of a list of common nouns for appositions."""
    listed = (each for each in token.rights if each.dep_ == "conj" or (each.dep_ == "appos" and each.text.islower()))
    return [token, *(member for each in listed for member in _conjuncts(each))]


def _is_finite(verb: "Token") -> bool:
    return any(each.tag_ in ("VBZ", "VBP", "VBD") for each in (verb, *verb.lefts))


def _is_denied(token: "Token") -> bool:
    return any(each.dep_ == "neg" or each.tag_ == "MD" or each.lower_ == "no" for each in token.children)


def _is_ranked(token: "Token") -> bool:
    """Whether a superlative singles it out."""
    return any(each.tag_ in ("JJS", "RBS") for left in token.lefts for each in left.subtree)


def _listed(phrases: list[str], joiner: str = "and") -> str:
    return f" {joiner} ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
