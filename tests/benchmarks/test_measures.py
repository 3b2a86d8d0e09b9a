import pytest

from dsg.data import Example, Triple

HALL = Example("1", (Triple("Orra Hall", "country", "New South Wales"),), ("Orra Hall is a house.",))


@pytest.mark.parametrize(
    ("output", "invented", "covered", "repeating"),
    [
        ("Orra Hall is a house in the country of New South Wales.", 0, 100, 0),
        ("ORRA is a famous house.", 20, 0, 0),
        ("Orra Hall is a hall in South Wales.", 0, 100, 100),
        ("", 0, 0, 0),
    ],
)
def test_the_yardstick(load, output, invented, covered, repeating):
    assert load("yardstick").measure([HALL], [output]) == (invented, covered, repeating)
