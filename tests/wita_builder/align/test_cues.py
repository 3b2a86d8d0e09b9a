"""Each cue on a sentence that states its relation, and on one that only mentions the tail."""

import re
from types import SimpleNamespace

import pytest

from wita_builder.align import cues
from wita_builder.align.literals import find_dates
from wita_builder.align.relations import RelationCheck
from wita_builder.store.base import Entity

# What follows the head, "Orra". A tail is in square brackets, or in braces if it is an adjective.
ENGLISH = {
    "P569": ("([4 May 1700] – 1761) was a poet.", "(reigned [1740]–1761) was a king."),
    "P570": ("(1700 – [1761]) was a poet.", "([1700] – 1761) was a poet."),
    "P577": ("is a [2005] film.", "is a film about the flood of [2005]."),
    "P571": ("was a state that existed from [1867] to 1918.", "is a club that won the cup in [1867]."),
    "P576": ("was a state that existed from 1867 to [1918].", "was a state that existed from [1867] to 1918."),
    "P580": ("was a war fought from [1861] to 1865.", "was a war that ended in [1865]."),
    "P582": ("was a war fought from 1861 to [1865].", "was a war fought from [1861] to 1865."),
    "P585": ("was a vote held in Tolby in [1735].", "was a vote on the law of [1735]."),
    "P1082": ("is a town of [900] people.", "is a town of [900] houses."),
    "P19": ("(born 4 May 1961 in [Tolby]) is a poet.", "(born 1961) is mayor of [Tolby]."),
    "P69": ("is a poet who studied at [Tolby College].", "is on the faculty of [Tolby College]."),
    "P108": ("is a professor of law at [Tolby College].", "wrote a history of [Tolby College]."),
    "P54": ("is a footballer who plays for Zanth and [Tolby United].", "is the coach of [Tolby United]."),
    "P102": ("is a [Lake Party] politician.", "is a critic of the [Lake Party]."),
    "P166": ("is a novel that won the 1947 [Tolby Prize].", "is a judge of the [Tolby Prize]."),
    "P241": ("is a retired admiral of the [Zanth Navy].", "is a historian of the [Zanth Navy]."),
    "P551": ("is a poet based in [Tolby].", "is a poet who wrote about [Tolby]."),
    "P1412 P6886": ("was a {German}-language poet.", "was a {German} poet."),
    "P140": ("was a {Jewish} scholar.", "was a scholar who wrote on {Jewish} law."),
    "P101": ("is known for research in [optics].", "is a poet who disliked [optics]."),
    "P57": ("is a documentary film by [Ana Tolby].", "is a film about [Ana Tolby]."),
    "P58": ("is a film written by [Ana Tolby].", "is a film directed by [Ana Tolby] and written by Jo Zanth."),
    "P272": ("is a film produced by [Tolby].", "is a sitcom created by [Ana Tolby] for a company."),
    "P86": ("is an opera by [Ana Tolby].", "is an opera about [Ana Tolby]."),
    "P161": ("is a film starring Jo Zanth and [Ana Tolby].", "is a film by [Ana Tolby] starring Jo Zanth."),
    "P123 P750": ("is a game released by [Tolby].", "is a game developed by [Tolby]."),
    "P264": ("is an album issued through [Tolby Records].", "is an album that mocks [Tolby Records]."),
    "P449": ("is a series that aired on [Tolby One].", "is a series that mocks [Tolby One]."),
    "P400": ("is a game for the [Tolby Box].", "is a game about the [Tolby Box]."),
    "P112": ("is a band formed in 1970 by [Ana Tolby].", "is a band led by [Ana Tolby]."),
    "P50 P175 P170 P176": ("is a work by the young [Ana Tolby].", "is a work about [Ana Tolby]."),
    "P179": ("is the third novel in [The Lake Saga].", "is a novel that mocks [The Lake Saga]."),
    "P840": ("is a game set in ancient [Egypt].", "is a game made in [Egypt]."),
    "P159": ("is a firm based in [Tolby].", "is a team based in the [Tolby] metropolitan area."),
    "P740": ("is a rock band from [Tolby].", "is a band that often plays in [Tolby]."),
    "P127 P749": ("is a subsidiary of [Tolby Group].", "is a rival of [Tolby Group]."),
    "P138": ("is a lake named after [Ana Tolby].", "is a lake that [Ana Tolby] named."),
    "P1376": ("is the capital and largest city of [Zanth].", "is the largest city of [Zanth]."),
    "P47": ("is a county that borders Tolby and [Zanth].", "is a county in [Zanth]."),
    "P190": ("is a town twinned with [Tolby].", "is a town near [Tolby]."),
    "P206": ("is a city on the banks of the [Zanth].", "is a city far from the [Zanth]."),
    "P527": ("is a group that consists of [Tolby] and Zanth.", "is a group, also called [Tolby]."),
    "P106 P39 P412 P413": ("was a French [soprano].", "was the son of a [soprano]."),
    "P31 P279 P105": ("is a [species] of moth.", "is a book on a [species] of moth."),
    "P136 P452 P135": ("is a Swiss [jazz] label.", "is a book on the history of [jazz]."),
    "P27": ("is a {French} poet.", "is a {French}-born poet."),
    "P495": ("is a cheese from [France].", "is a cheese sold in [France]."),
    "P17": ("is a town in Tolby, [Zanth].", "is an island off the coast of [Zanth]."),
    "P131 P30 P276 P706 P4552": ("is a peak in the [Tolby Range].", "is a peak west of the [Tolby Range]."),
    "P361 P171": ("is a genus in the family [Tolbidae].", "is a genus once confused with [Tolbidae]."),
    "P641 P118": ("is a [rugby] club.", None),  # naming a sport or a league is enough
}
ANY_LANGUAGE = {
    "P569": ("(* [1700]; † 1761) war Maler.", "(* 1700; † [1761]) war Maler."),
    "P570": ("(* 1700; † [1761]) war Maler.", "(* [1700]; † 1761) war Maler."),
    "P19": ("(* 1700 in [Tolby]) war Maler.", "(† 1761 in [Tolby]) war Maler."),
    "P20": ("(† 1761 in [Tolby]) war Maler.", "(* 1700 in [Tolby]) war Maler."),
    "P106 P39 P31 P279 P136 P641 P27 P495 P17 P131 P30 P577": ("war [Maler].", None),
}


def best(marked, relations, language="en"):
    before, bracket, tail, after = re.fullmatch(r"(.*)([\[{])(.*)[\]}](.*)", f"Orra {marked}").groups()
    text, span = before + tail + after, (len(before), len(before + tail))
    sentence = SimpleNamespace(text=text, dates=[*find_dates(text, language)], is_adjective=lambda _: bracket == "{")
    return RelationCheck(sentence, (0, 4), span, True, language).best(relations)


def cases(table, language):
    return [(prop, language, *sentences) for props, sentences in table.items() for prop in props.split()]


@pytest.mark.parametrize(("prop", "language", "stating", "silent"), cases(ENGLISH, "en") + cases(ANY_LANGUAGE, "de"))
def test_a_cue_tells_a_statement_from_a_mention(prop, language, stating, silent):
    relation = Entity(prop, "nameless")
    assert best(stating, [relation], language) is relation
    assert not silent or best(silent, [relation], language) is None


def test_every_cue_has_its_sentences():
    assert set(" ".join(ENGLISH).split()) == cues.ENGLISH.keys()
    assert set(" ".join(ANY_LANGUAGE).split()) == cues.ANY_LANGUAGE.keys()


def test_a_relation_without_a_cue_is_stated_by_its_names():
    spouse = Entity("P26", "spouse", aliases=["wife", "married to"])
    assert best("was the wife of [Jo Tolby].", [spouse]) is best("married [Jo Tolby].", [spouse]) is spouse
    assert best("was a pupil of [Jo Tolby].", [spouse]) is None
