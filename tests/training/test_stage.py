import pytest

from dsg.training.stage import has_turned


@pytest.mark.parametrize(
    ("losses", "rows", "expected"),
    [([2.0, 1.0, 1.5], 10, True), ([2.0, 1.0, 1.5], 2, False), ([2.0, 1.0, 1.1], 10, False), ([], 10, False)],
)
def test_memorising_is_a_clear_rise_on_enough_rows(tmp_path, losses, rows, expected):
    (tmp_path / "valid.jsonl").write_text("{}\n" * rows)
    assert has_turned(losses, tmp_path) == expected
