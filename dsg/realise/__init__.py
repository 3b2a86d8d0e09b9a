"""Words triples as English, by rule.

`frames` chooses each fact's wording, from `relations.txt` or by the `shapes` of its relation's name. `facts` gathers
the facts of each head, `referents` finds its pronouns, `opening` says what it is, and `sentences` joins the rest.
"""

from dsg.realise.sentences import Subject, realise

__all__ = ["Subject", "realise"]
