from datetime import datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles.numbers import BUILTIN_FORMATS

from dsg.analysis.audit import audit
from dsg.data import read_examples
from dsg.data.cells import Formatted, cell_text

DAY = datetime(2021, 3, 4, 21, 30, 5)
ACCOUNTING = r'_-* #,##0.00\ [$€-407]_-;\-* #,##0.00\ [$€-407]_-;_-* "-"??\ [$€-407]_-;_-@_-'
SHOWN = [
    (7.5, '"$"#,##0.00', "$7.50"),
    (-1234.5, "£#,##0.00", "-£1,234.50"),
    (7.5, "[$€-407]0.00", "€7.50"),
    (7.5, r"0.00\ [$CHF]", "7.50 CHF"),
    (7.5, '"CHF"* 0.00', "CHF 7.50"),
    (1234.5, ACCOUNTING, "1,234.50 €"),
    (-7.5, ACCOUNTING, "-7.50 €"),
    (0, ACCOUNTING, "0.00 €"),
    ("as  typed", ACCOUNTING, "as  typed"),
    (7.5, BUILTIN_FORMATS[44], "$7.50"),
    (-7.5, BUILTIN_FORMATS[44], "-$7.50"),
    (-7.5, BUILTIN_FORMATS[8], "-$7.50"),
    (-7.5, "0.0;[Red]0.0", "-7.5"),
    (-7.5, '0.0;0.0 "below"', "7.5 below"),
    (0, '0.00;-0.00;"Free"', "Free"),
    (-0.01, "0.0", "0.0"),
    (-7.5, "0.0;;", "-7.5"),
    (0.4, '0.0 "kg"', "0.4 kg"),
    (0.4, r"#.##\ \k\g", "0.4 kg"),
    (12.25, 'General" m; net"', "12.25 m; net"),
    (0.12345, "0%", "12%"),
    (12, '0"%"', "12%"),
    (2.675, "0.00", "2.68"),
    (2500000, '0.0,,"M"', "2.5M"),
    (2500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "2.5K"),
    (-25, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "-25"),
    (7, "00000", "00007"),
    (5550123, "[<=9999999]###-####;(###) ###-####", "555-0123"),
    (1.5, "# ?/?", "1 1/2"),
    (0.3125, '# ??/16" in"', "5/16 in"),
    (1.99, "# ?/?", "2"),
    (1.5, "?/?", "3/2"),
    (99999, "0.00E+00", "1.00E+05"),
    (0.0123, "##0.0E+0", "12.3E-3"),
    (DAY, "mmm-yy", "Mar-21"),
    (DAY, "[$-409]mmmm yyyy;@", "March 2021"),
    (DAY, "mm/yyyy", "03/2021"),
    (DAY, "yyyy", "2021"),
    (DAY, "d mmmm", "4 March"),
    (DAY, "mm-dd-yy", "2021-03-04"),
    (DAY, "dddd, mmmm d, yyyy", "Thursday 2021-03-04"),
    (DAY, "m/d/yy h:mm", "2021-03-04 21:30"),
    (time(21, 30), "h:mm AM/PM", "9:30 PM"),
    (time(0, 3, 7, 450000), BUILTIN_FORMATS[47], "03:07.5"),
    (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
    (timedelta(minutes=-90), '[m]" min"', "-90 min"),
    (timedelta(hours=50), 'd" days "h" h"', "2 days 2 h"),
    ("XL", '"Size "@', "Size XL"),
    (12.5, "@", "12.5"),
    (True, "0.00", "true"),
]


def saved(path, header, rows):
    """A workbook whose cells are values, or (value, format)."""
    book = openpyxl.Workbook()
    book.active.append(header)
    for number, row in enumerate(rows, 2):
        for column, cell in enumerate(row, 1):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            book.active.cell(number, column, value).number_format = code
    book.save(path)
    return path


def test_cells_read_as_their_formats_show_them(tmp_path):
    path = saved(tmp_path / "a.xlsx", ["name", "value"], [["Mug", (value, code)] for value, code, _ in SHOWN])
    read = [example.triples[0].tail for example in read_examples(path)]
    assert [(*case[:2], text) for case, text in zip(SHOWN, read, strict=True)] == SHOWN


def test_another_currency_or_unit_than_the_format_s_is_found(tmp_path):
    cells = ["Mug", (7.5, '"$"0.00'), (0.4, '0.0 "kg"')]
    rows = [[*cells, "The Mug costs €7.50 and weighs 0.4 lb."], [*cells, "The Mug costs $7.50 and weighs 0.4 kg."]]
    wrong, right = audit(saved(tmp_path / "a.xlsx", ["name", "price", "weight", "text"], rows))
    assert [wrong.text[start:end] for start, end in wrong.unsupported] == ["€7.50", "0.4 lb"]
    assert not right.unsupported


@given(st.integers(-(10**12), 10**12).filter(bool))
def test_cents_show_as_python_writes_them(cents):
    assert cell_text(Formatted(cents / 100, "#,##0.00")) == f"{cents / 100:,.2f}"


PIECES = [*'0#?.,%/;@"\\_*8 ()[]dmyhs', "E+", "[h]", "[<0]", "[=1]", "General", "AM/PM", "[$€-1]"]


@pytest.mark.parametrize("values", [st.floats(allow_nan=False) | st.integers(), st.datetimes() | st.times()])
@given(st.data(), st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_format_hides_a_value_or_fails(values, data, code):
    assert cell_text(Formatted(data.draw(values), code))
