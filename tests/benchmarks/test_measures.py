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


def test_the_ten_line_template(load):
    facts = ("country", "Wales"), ("date of birth", "1901-00-00"), ("occupation", "baker"), ("employer", "Mill")
    example = Example("1", (Triple("Mill", "founder", "Orra"), *(Triple("Orra", *fact) for fact in facts)))
    assert load("baselines").one_sentence(example) == "Orra ( 1901 ) is a baker in Wales of the Mill."


@pytest.mark.parametrize(("reach", "flagged"), [(0, "big very lovely place"), (1, "a very lovely place")])
def test_the_window_flags_runs_of_unknown_words(load, reach, flagged):
    text = "Orra big Hall is a very lovely place."
    spans = load("baselines").window_spans(Example("1", HALL.triples, (text,)), reach)
    assert " ".join(text[start:end] for start, end in spans) == flagged


def test_the_speed_benchmark_refuses_a_key_that_it_lacks(script, capsys):
    with pytest.raises(SystemExit):
        script("speed", "--only", "request_ratio,decode_rate")
    assert "Did you mean 'decode_ratio'" in capsys.readouterr().err
