"""Findings, with their kinds and reasons, from scripted opinions."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsg
from dsg.auditing.verified import DOUBT, ERROR, LIKELY
from dsg.auditing.verifier.seam import Opinion
from tests.stand_ins import StandInVerifier

NOTE = "After a long day on the trail we warmed up with a cup of tea, which was a real treat for all of us."
KETTLE = {"name": "Orra", "colour": "red", "price": "$68", "old_price": "$80", "maker": "Zanth", "cordless": False}
KETTLE = {"data": KETTLE | {"timer": None, "note": NOTE}}


def check(text, **options):
    return dsg.Auditor(**options).check(KETTLE, text)


def found(pair):
    return [(pair.text[each.start : each.end], each.kind, each.severity) for each in pair.findings]


@pytest.mark.parametrize(
    ("marked", "meant", "kind", "feedback"),
    [
        ("Orra is [green].", "colour", "word", "is wrong: colour is red for Orra"),
        ("Orra is [cordless].", "cordless", "polarity", "contradicts the data: cordless is false for Orra"),
        ("Orra is [not red].", "colour", "polarity", "contradicts the data: colour is red for Orra"),
        ("Orra costs [$80].", "price", "field", "mixes up two fields: price is $68 for Orra"),
        ("Orra costs [$999].", "price", "number", "is wrong: price is $68 for Orra"),
        ("Orra is [sold] by Zanth.", "maker", "relation", "is not what the data says: maker is Zanth for Orra"),
        ("Orra is from [Tolby].", "maker", "name", "is wrong: maker is Zanth for Orra"),
        ("The tea was [vile].", "note", "word", "is not what the data says: note says otherwise"),
        ("Orra is red and [boils quickly].", None, "phrase", "is not in the data"),
    ],
)
def test_an_error_has_its_kind_its_field_and_a_reason(stand_in, marked, meant, kind, feedback):
    words = marked[marked.index("[") + 1 : marked.index("]")]
    stand_in.marks(words, contradicted=0.9, meant=meant)
    pair = check(marked.replace("[", "").replace("]", ""))
    assert found(pair) == [(words, kind, "error")]
    assert (pair.findings[0].path, pair.feedback) == (meant, f'"{words}" {feedback}.')


@pytest.mark.parametrize(
    ("chances", "feedback"),
    [({"absent": 0.9}, "cannot be said either way: timer is unknown"), ({"contradicted": 0.9}, "is not in the data")],
)
def test_an_unknown_field_is_blamed_only_for_what_the_data_lacks(stand_in, chances, feedback):
    stand_in.marks("timer", meant="timer", **chances)
    assert check("Orra has a timer.").feedback == f'"timer" {feedback}.'


def test_an_unknown_field_is_not_blamed_for_words_that_do_not_name_it(stand_in):
    stand_in.marks("glossy", absent=0.9, meant="timer")
    assert check("Orra is glossy red.").feedback == '"glossy" is not in the data.'


def test_a_claim_that_is_only_absent_blames_no_field(stand_in):
    stand_in.marks("glossy", absent=0.9, meant="colour")
    assert check("Orra is glossy red.").feedback == '"glossy" is not in the data.'


@pytest.mark.parametrize(
    ("chance", "verdict", "unsupported"),
    [(DOUBT - 0.01, "pass", 0), (DOUBT, "review", 0), (LIKELY, "review", 1), (ERROR - 0.01, "review", 1)],
)
def test_a_lesser_chance_is_a_doubt(stand_in, chance, verdict, unsupported):
    stand_in.marks("glossy", absent=chance)
    pair = check("Orra is glossy red.")
    assert (pair.verdict, pair.unsupported_words) == (verdict, unsupported)


def test_the_two_chances_add_up(stand_in):
    stand_in.marks("glossy", contradicted=0.55 * ERROR, absent=0.55 * ERROR)
    assert check("Orra is glossy red.").verdict == "fail"


def test_a_claim_bridges_a_function_word_and_ends_with_its_sentence(stand_in):
    stand_in.marks("and", absent=0).marks("glossy", absent=0.9).marks("light. Cooks agree", absent=0.9)
    assert [words for words, *_ in found(check("Orra is red, glossy and light. Cooks agree."))] == [
        "glossy and light",
        "Cooks agree",
    ]


@pytest.mark.parametrize(
    ("figure", "chance", "severity"),
    [
        ("$999", 0, "doubt"),  # Nothing equals or yields it.
        ("$999", LIKELY, "error"),
        ("€68", 0, "error"),  # The right number, with a wrong unit.
        ("15%", 0, None),  # It follows from the two prices.
        ("15%", DOUBT, "doubt"),
        ("15%", ERROR, "error"),
    ],
)
def test_the_verifier_clears_only_a_figure_that_can_be_computed(stand_in, figure, chance, severity):
    stand_in.marks(text := f"Orra is red, at {figure}.").marks(figure, absent=chance)
    assert [(words, level) for words, _, level in found(check(text))] == [(figure, severity)] * bool(severity)


def test_a_claim_that_falls_with_its_figure_is_one_finding(stand_in):
    stand_in.marks("costs $999", contradicted=0.9, meant="price")
    assert found(check("Orra costs $999.")) == [("$999", "number", "error")]


def test_an_invention_beside_a_wrong_figure_does_not_mark_it_again(stand_in):
    stand_in.marks("costs $999 and boils water quickly", absent=0.9)
    assert [words for words, *_ in found(check("Orra costs $999 and boils water quickly."))] == [
        "$999",
        "and boils water quickly",
    ]


@pytest.mark.parametrize(
    ("words", "opinion", "path"),
    [
        ("and has a guarantee", {"absent": 0.9}, None),
        ("and is green", {"contradicted": 0.9, "meant": "colour"}, "colour"),
        ("and is cordless", {"contradicted": 0.9, "meant": "price"}, "cordless"),
    ],
)
def test_a_wrong_figure_hides_no_second_fault(stand_in, words, opinion, path):
    stand_in.marks("costs $999", contradicted=0.9, meant="price").marks(words, **opinion)
    pair = check(f"Orra costs $999 {words}.")
    assert [(pair.text[each.start : each.end], each.path) for each in pair.errors] == [("$999", "price"), (words, path)]


def test_a_wrong_figure_hides_no_invented_name_beside_it(stand_in):
    stand_in.marks("with")
    assert [words for words, *_ in found(check("Orra costs $999, with Tolby Care."))] == ["$999", "Tolby Care"]


def test_the_verifier_decides_what_is_said(stand_in):
    row, check = {"name": "Orra", "colour": "red", "price": "$5"}, dsg.Auditor(required="colour").check
    stand_in.says("colour", 0.8).marks("scarlet", meant="colour")
    pair = check(row, "Orra is scarlet.")
    assert (pair.omitted, pair.chances, pair.verdict) == ([1], {0: 0.8}, "review")
    assert (8, 15, 0) in pair.backing
    stand_in.says("colour", 0.2)
    pair = check(row, "Orra is $5, to get us out of the red.")
    assert (pair.omitted, pair.refused, pair.verdict) == ([0], [0], "fail")


def test_a_triple_that_is_given_twice_needs_saying_once(stand_in, monkeypatch):
    whole = stand_in._opinion
    monkeypatch.setattr(stand_in, "_opinion", lambda data: msgspec.structs.replace(whole(data), said=[0.1, 0.1, 0.9]))
    triples = [["Orra", "genre", "novel"], ["Orra", "author", "Ann Tolby"], ["Orra", "genre", "novel"]]
    pair = dsg.Auditor().check({"triples": triples}, "Orra is a novel.")
    assert (pair.omitted, pair.chances) == ([1], {0: 0.9, 2: 0.9})


def test_strict_doubts_what_the_verifier_clears():
    assert (check("Orra is glossy red.").verdict, check("Orra is glossy red.", strict=True).verdict) == (
        "pass",
        "review",
    )


class Fixed(StandInVerifier):
    def __init__(self, opinion):
        self._opinion, self.asked = opinion, []


def test_words_without_an_answer_never_pass():
    pair = check("Orra is red.", verifier=Fixed(lambda _: Opinion([0] * 3, [0] * 3, [None] * 3, [0] * 7, [(0, 3)])))
    assert (
        pair.verdict == "review" and pair.explain(*pair.findings) == "Orra is red (the verifier gave no answer on this)"
    )


PIECES = [
    "Orra",
    "Zanth",
    "Tolby",
    "is",
    "not",
    "red",
    "cordless",
    "timer",
    "$68",
    "€80",
    "15%",
    "two",
    "9:30",
    ".",
    ",",
]


@given(st.lists(st.sampled_from(PIECES), max_size=15).map(" ".join), st.randoms(use_true_random=True), st.booleans())
def test_any_opinion_gives_findings_inside_the_text(text, chance, strict):
    def opinion(evidence):
        words, facts = evidence.words.items, range(len(evidence.facts))
        chances = [[chance.choice((0, 0, 0.1, 0.3, 0.5)) for _ in words] for _ in range(2)]
        return Opinion(*chances, [chance.choice([None, *facts]) for _ in words], [chance.random() for _ in facts])

    pair = check(text, verifier=Fixed(opinion), strict=strict)
    cuts = [0, *(cut for span in pair.unsupported for cut in span), len(text)]
    assert cuts == sorted(cuts) and all(0 <= each.start < each.end <= len(text) for each in pair.findings)
    assert all(any(a <= each.start and each.end <= b for a, b in pair.unsupported) for each in pair.errors)
    assert bool(pair.unsupported) <= bool(pair.findings)
    assert pair.to_record()["verdict"] == pair.to_cells()["verdict"]


def test_a_figure_is_not_blamed_on_the_field_of_the_fault_beside_it(stand_in):
    stand_in.marks("is purple and costs $959", contradicted=0.9, meant="colour")
    pair = dsg.Auditor().check({"name": "Iris", "colour": "yellow", "price": "$9"}, "Iris is purple and costs $959.")
    assert [(pair.text[each.start : each.end], each.triple) for each in pair.errors] == [
        ("is purple and costs", 0),
        ("$959", 1),
    ]
