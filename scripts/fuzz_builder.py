"""Fuzz the builder's parsers with atheris: no input raises, hangs, or gives offsets outside its text.

    python scripts/fuzz_builder.py lead -max_total_time=60

The targets are lead, template, literals and entity. The other arguments are libFuzzer's. A find is saved as crash-*;
turn it into a test in tests/wita_builder/.
"""

import json
import sys

import atheris

with atheris.instrument_imports(include=["wita_builder"]):
    from wita_builder.align.literals import find_dates, find_numbers
    from wita_builder.dates import Date
    from wita_builder.invented.dumps import entity
    from wita_builder.store.base import decode_claims
    from wita_builder.wikidata.entities import read_entities
    from wita_builder.wikipedia import templates
    from wita_builder.wikipedia.lead import Lead, read_lead
    from wita_builder.wikipedia.marks import ANY_MARK
    from wita_builder.wikipedia.pages import Page
    from wita_builder.wikipedia.site import Site

# Coverage does not see inside regular expressions, so bytes from 128 up stand for whole pieces of syntax.
PIECES = """{{ }} [[ ]] ''' '' {| |} <ref> </ref> <nowiki> </nowiki> <math> </math> <!-- --> <sup> </sup> <br> &nbsp; &#
&#xFDD0; &#983040; &#55296; [http://a File: wikt: %F3%B0%80%80 %ED%A0%80 {{nowrap| {{convert| {{IPA|x}} {{x}}
{{nihongo| Orra
km ft to adj=on df=y 1= 3= 1900 12 0 00 31 ² ٣ – − … May ſeptember fırst BC AD th -century million about c. O.S. ;
, . ( ) \U000f0000 \ufdd1 \u00a0 ß İ <a href=" "> </a> pronounced or""".split()  # noqa: SIM905
NAMES = [*templates._ANY_LANGUAGE, *templates._ENGLISH, "lang-fr"]


def spell(content: bytes) -> str:
    return "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in content)


def check_page(text: str) -> None:
    for page in (Page("Orra", text), Page("Orra", text, is_extracted=True)):
        lead = read_lead(page, Site(), whole_paragraph=True)
        if isinstance(lead, Lead):
            assert lead.text.encode() and lead.text == " ".join(lead.text.split()), lead
            assert not ANY_MARK.search(lead.text), lead
            spans = [*lead.bold, *((link.start, link.end) for link in lead.links)]
            assert all(0 <= start < end <= len(lead.text) for start, end in spans), lead
            assert all(link.target.encode() for link in lead.links), lead


def lead(content: bytes) -> None:
    """The text stands alone, and inside a sentence."""
    check_page(spell(content))
    check_page(f"'''Orra''' is {spell(content)} a lake.")


def template(content: bytes) -> None:
    """The first byte picks a template, and the rest are its arguments."""
    check_page(f"'''Orra''' is {{{{{NAMES[sum(content[:1]) % len(NAMES)]}|{spell(content[1:])}}}}} long.")


def literals(content: bytes) -> None:
    """Whatever is found can be spelled, and states itself."""
    text = spell(content)
    for language in ("en", "de", "ja"):
        for start, end, date in find_dates(text, language):
            assert text[start:end] and date.spell(language) and date.stated_by(date) == date
        for number in find_numbers(text, language):
            assert text[number.start : number.end] and number.states(str(number.value))
            number.states(text)
    if stored := Date.from_wikidata(text, len(content) % 15):
        assert stored.spell()


def entity_value(content: bytes) -> None:
    """Any value of a claim leaves the entity readable or counted."""
    numbers = {"precision": float("9" * len(content) or 0), "numeric-id": len(content) - 5}
    field = ["id", "time", "amount", "text", "entity-type", "unit"][sum(content[:1]) % 6]
    for value in ({field: spell(content[1:])}, {"time": "+1", **numbers}, {field: spell(content[1:]), **numbers}):
        shard = read_entities(json.dumps(entity("Q1", spell(content), [("P1", {"value": value})])).encode(), "en", "w")
        assert shard.counts["entities"] == 1
        for row in shard.rows:
            decode_claims(row[4])


if __name__ == "__main__":
    targets = {"lead": lead, "template": template, "literals": literals, "entity": entity_value}
    if sys.argv[1:2] not in ([name] for name in targets):
        raise SystemExit(__doc__)
    atheris.Setup([sys.argv[0], "-max_len=200", "-timeout=20", *sys.argv[2:]], targets[sys.argv[1]])
    atheris.Fuzz()
