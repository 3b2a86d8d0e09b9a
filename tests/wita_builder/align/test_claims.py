import pytest

from wita_builder.align.claims import claim


@pytest.mark.parametrize(
    ("triple", "expected"),
    [
        (("Orra", "birthPlace", "Leith"), "The birth place of Orra is Leith."),
        (("Orra", "instance of", "island"), "Orra is an island."),
        (("Orra", "owned_by", "Zanth"), "Orra is owned by Zanth."),
        (("", "price", "$4"), "The price is $4."),
    ],
)
def test_a_triple_is_one_plain_claim(triple, expected):
    assert claim(*triple) == expected
