import pytest

from dsg.data import read_examples
from dsg.errors import DSGError
from dsg.realise.user_template import UserTemplate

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
        template = UserTemplate(tmp_path / "t.jinja")
        return list(map(template.render, template.checking_names(read_examples(tmp_path / name))))

    return render


def test_columns_are_variables_and_keep_their_spelling(texts):
    source = (
        "{{ subject }} ({{ sku }})\n  costs ${{ row['Price ($)'] }}{% if waterproof %} and is waterproof{% endif %}."
    )
    assert texts(source) == ["Orra (007) costs $1,299.50 and is waterproof.", "Tolby (008) costs $8."]


def test_a_misspelt_column_is_named_with_its_line(texts):
    with pytest.raises(DSGError, match=r"t\.jinja, line 2: .* 'color'\. Did you mean colour\?"):
        texts("{{ subject }}\n{% if color %}x{% endif %}")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{{ colour | default('plain') | article }}", ["an amber", "a plain"]),
        ("{% if colour %}{{ colour | title }}{% else %}-{% endif %}", ["Amber", "-"]),
        ("{{ waterproof }} {{ waterproof == true }} {{ waterproof is false }}", ["yes True False", "no False True"]),
        ("{{ rooms }} room{{ 's' if rooms != 1 }}", ["1 room", "2 rooms"]),
        ("{{ price | float * 2 }} {{ price | int }}", ["2599.0 1299", "16.0 8"]),
        ("{{ colour | float(0) }}", ["0", "0"]),
        ("{{ id }}:{% for t in triples if t.relation == 'Rooms' %}{{ t.tail }}{% endfor %}", ["007:1", "008:2"]),
        ("{% macro say(x) %}[{{ x }}]{% endmacro %}{{ say(row.name) | replace('r', 'l') }}", ["[Olla]", "[Tolby]"]),
    ],
)
def test_values(texts, source, expected):
    assert texts(source) == expected


def test_records_give_lists_and_dates(texts):
    data = (
        '{"triples": [["Dusk", "cast member", "Ana"], ["Dusk", "cast member", "Bo"], ["Dusk", "date", "1950-03-04"]]}\n'
        '{"triples": [["Dawn", "cast member", "{{ 1 + 1 }}"], ["Dawn", "date", "1951-00-00"]]}\n'
    )
    source = "{{ cast_member }}; {{ cast_member | list('or') }}; {{ cast_member | join('/') }}; {{ date | date }}"
    assert texts(source, data, "data.jsonl") == [
        "Ana and Bo; Ana or Bo; Ana/Bo; 4 March 1950",
        "{{ 1 + 1 }}; {{ 1 + 1 }}; {{ 1 + 1 }}; 1951",
    ]


def test_a_relation_that_no_record_has_is_refused_at_the_end(texts):
    with pytest.raises(DSGError, match=r"line 1: .*'autor'\. Did you mean author\?"):
        texts("{% if autor %}x{% endif %}", '{"triples": [["Dusk", "author", "Bo"]]}\n', "data.jsonl")


def test_a_template_as_notepad_saves_it(texts):
    assert texts("Café\r\n{{ subject }}\r\n", encoding="utf-8-sig") == ["Café Orra", "Café Tolby"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{% if subject %}", "Unexpected end of template"),
        ("{{ subject | shout }}", "No filter named 'shout'"),
        ("{{ colour }}", "row '008': this row has no 'Colour'"),
        ("{{ colour | float }}", "'amber' is no number"),
        ("{{ rooms * 2 }}", "Values are text"),
        ("{{ rooms > 1 }}", "Values are text"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{% include 'data.csv' %}", "cannot read other files"),
        ("{{ subject.__class__ }}", "unsafe"),
        ("{{ triples.clear() }}", "unsafe"),
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "200,000 steps"),
        ("{% for a in [1] recursive %}{{ loop(range(9999)) if loop.depth < 3 }}{% endfor %}", "200,000 steps"),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "calls itself"),
        ("{{ 'ab' * 10 ** 9 }}", "1,000,000 characters"),
        ("{% for a in range(9999) %}{{ 'ab' * 999 }}{% endfor %}", "1,000,000 characters"),
        ("{% set all %}{% for a in range(9999) %}{{ 'ab' * 999 }}{% endfor %}{% endset %}", "1,000,000 characters"),
        ("{{ range(9999) | join('ab' * 999) | length }}", "1,000,000 characters"),
        ("{{ ('a' * 9999) | replace('a', 'a' * 9999) | length }}", "1,000,000 characters"),
        ("{% set n = namespace(s='ab') %}{% for a in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}", "1,000,000"),
        ("{{ 9 ** (9 ** 9) }}", "thousands of digits"),
    ],
)
def test_a_fault_names_its_file_and_line(texts, source, message):
    with pytest.raises(DSGError, match=rf"t\.jinja, line 2\b.*{message}"):
        texts("{{ subject }}\n" + source)


def test_an_empty_or_missing_file_is_refused(texts, tmp_path):
    with pytest.raises(DSGError, match="is empty"):
        texts("\n")
    with pytest.raises(DSGError, match=r"none\.jinja"):
        UserTemplate(tmp_path / "none.jinja")
