import pytest

from dsg.data import Example, Triple
from dsg.generating.readability import garbled
from dsg.search.fluency import Fluency

PARTY = Example("1", (Triple("Orra Party", "inception", "1958"), Triple("Orra Party", "credit rating", "AA-")))


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("was founded in 1958.", ["was"]),
        ("The Orra Party is a 1958-", ["1958-"]),
        ("The Orra Party was founded in 1958,", ["1958,"]),
        ("The Orra Party is rated AA-", []),
        ("It was founded in 1958.", []),
        ("the orra party was founded in 1958 .", []),
        ("", []),
    ],
)
def test_a_text_that_has_lost_its_start_or_end_is_garbled(text, marked):
    assert [text[each.start : each.end] for each in garbled(PARTY, text, Fluency())] == marked
