"""Numbers, units and dates, in a text or in a value of the data."""

from dsg.text.locales import MONTHS
from dsg.text.values.dates import Date, find_dates
from dsg.text.values.ideographs import is_word
from dsg.text.values.number_words import find_number_words
from dsg.text.values.numerals import NUMERAL_STARTS
from dsg.text.values.quantities import Quantity, find_quantities
from dsg.text.words import Words

__all__ = ["MONTHS", "Date", "Quantity", "Value", "find_values"]

Value = Date | Quantity


def find_values(words: Words) -> list[Value]:
    """The dates and quantities of a text, in order and disjoint."""
    numerals = [
        index
        for index, word in enumerate(words.items)
        if word.digits or (word.folded in NUMERAL_STARTS and not is_word(words, index))
    ]
    if words.language != "en":
        numerals = sorted({*numerals, *(first for first, _, _ in find_number_words(words, 0, len(words)))})
    if not numerals:
        return []
    words = words.unmarked()
    dates = find_dates(words, numerals)
    dated = {index for date in dates for index in range(date.first, date.stop)}
    quantities = find_quantities(words, [index for index in numerals if index not in dated], dated)
    return sorted([*dates, *quantities], key=lambda value: value.first) if dates else [*quantities]
