import pytest

from dsg.data import read_examples
from dsg.errors import DSGError
from dsg.inference.user_template import UserTemplate

TABLE = """\
SKU,Name,Colour,Price ($),Waterproof,Rooms
007,Orra,amber,"1,299.50",yes,1
008,Tolby,,8,no,2
"""


@pytest.fixture
def texts(tmp_path):
    def render(source, data=TABLE, name="data.csv", encoding="utf-8"):
        (tmp_path / "t.jinja").write_text(source, encoding=encoding)
        (tmp_path / name).write_text(data, encoding="utf-8")
        return list(UserTemplate(tmp_path / "t.jinja").render_all(read_examples(tmp_path / name)))

    return render


def test_columns_are_variables_and_keep_their_spelling(texts):
    source = (
        "{{ subject }} ({{ sku }})\n  costs ${{ row['Price ($)'] }}{% if waterproof %} and is waterproof{% endif %}."
    )
    assert texts(source) == ["Orra (007) costs $1,299.50 and is waterproof.", "Tolby (008) costs $8."]


def test_a_misspelt_column_is_named_with_its_line(texts):
    with pytest.raises(DSGError, match=r"t\.jinja, line 2: .* 'color'\. Did you mean colour\?"):
        texts("{{ subject }}\n{% if color %}x{% endif %}")
