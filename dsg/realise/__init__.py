"""Words triples as English, by rule.

`frames` chooses each fact's wording, from `relations.txt` or by the `shapes` of its relation's name. `facts` gathers
the facts of each head, `referents` finds its pronouns, and `recasting` fits the wordings to it. `opening` says what it
is, `predicates` and `attributes` say the rest, and `sentences` joins them.
"""

from dsg.realise.sentences import Subject, realise

__all__ = ["Subject", "realise"]
