"""What a few lines of code score, to set beside the figures of the generators and the audit."""

import re
from collections import Counter

from benchmarks.yardstick import content_words, count_words
from dsg.data import Example

# Chosen on the development split of writing.wita, as is the template's shape.
_LINKS = {
    **dict.fromkeys(("instance of", "genre", "occupation", "subclass of", "position held"), ""),
    **dict.fromkeys(("author", "performer", "director", "creator", "screenwriter"), "by"),
    **dict.fromkeys(("country", "location", "located in the administrative territorial entity"), "in"),
    **dict.fromkeys(("publication date", "inception"), "in"),
}


def copied(example: Example) -> str:
    """Each triple's three parts, and a full stop."""
    return " ".join(f"{' '.join(triple)}." for triple in example.labelled_triples())


def one_sentence(example: Example) -> str:
    """The commonest head, "is a", and every tail. It knows WITA's commonest relations, and no grammar."""
    triples = example.labelled_triples()
    [(subject, _)] = Counter(triple.head for triple in triples).most_common(1)
    relations = {tail.removesuffix("-00-00"): relation for _, relation, tail in triples if tail != subject}
    life = [tail for tail, relation in relations.items() if relation.startswith("date of")]
    links = {tail: _LINKS.get(relation, "of the") for tail, relation in relations.items() if tail not in life}
    phrases = [f"{links[tail]} {tail}".strip() for tail in sorted(links, key=lambda tail: bool(links[tail]))]
    return " ".join([subject, *([f"( {' -- '.join(life)} )"] if life else []), "is a", *phrases]) + "."


def window_spans(example: Example, reach: int) -> list[tuple[int, int]]:
    """Each word for which most content words within `reach` places are not in the triples."""
    known = count_words(*(part for triple in example.labelled_triples() for part in triple))
    words = list(re.finditer(r"[^\W_]+", example.texts[0]))
    votes = [sum(-1 if word in known else 1 for word in content_words(match[0])) for match in words]
    return [word.span() for at, word in enumerate(words) if sum(votes[max(0, at - reach) : at + reach + 1]) > 0]
