import pytest

from dsg.text.language import is_foreign


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Dusk was sang by Ann Tolby.", False),
        ("Orra (Italian: La notte al centro della terra) is a film by Ann Tolby.", False),
        ("Željko Ovčarević i Sinovi is a bakery.", False),
        ("Orra 12", False),
        ("Ann Tolby wurde in Leith geboren und ist dort aufgewachsen.", True),
        ("Orra is een gemeente in het noorden van het land.", True),
        ("欧拉是一家位于北京的公司。", True),
    ],
)
def test_only_a_text_that_is_clearly_foreign_counts(text, foreign):
    assert is_foreign(text) == foreign
