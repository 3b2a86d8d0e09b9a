"""The short cuts in parsing change nothing that a pair depends on."""

import spacy

from wita_builder.align import pairs
from wita_builder.align.parsing import Parser
from wita_builder.invented.dumps import WikiPage, entity, item_value
from wita_builder.spacy_model import MODEL

TEXTS = [
    "Orra Velt (born 4 May 1961) is a French poet who has won $2 million, and everyone knows that it was hers.",
    "This is something that nobody in New York City,  or in Kent, Ohio, could have done.\nIt ended in 1990.",
    "Tolby",
    "",
    "The 1984–85 season of the Gefel\N{NO-BREAK SPACE}League was its 3rd; all those clubs didn't play.",
]


def annotations(doc):
    return (
        [(token.text, token.pos_, token.dep_, token.head.i) for token in doc],
        [(span.start, span.end, span.label_) for span in doc.ents],
    )


def test_the_annotations_are_those_of_the_whole_pipeline():
    parse, wanted = pairs.Parser(MODEL), [annotations(doc) for doc in spacy.load(MODEL).pipe(TEXTS)]
    assert (0, 2, "PERSON") in wanted[0][1]
    assert [annotations(doc) for doc in parse(TEXTS * 14)] == wanted * 14
    assert parse([]) == []


def test_only_a_sentence_that_may_name_a_tail_is_parsed(harvest, monkeypatch):
    parsed, parse = [], Parser.__call__
    monkeypatch.setattr(Parser, "__call__", lambda self, texts: parsed.extend(texts) or parse(self, texts))
    texts = {
        "Orra": "'''Orra''' is a village in Gefelland.",
        "Tolby": "'''Tolby''' is a village in Gefeland.",
        "Velt": "'''Velt''' is a village by the sea.",
    }
    villages = [entity(f"Q{n}", name, [("P17", item_value("Q9"))], title=name) for n, name in enumerate(texts, 1)]
    found = harvest(
        [WikiPage(*page) for page in texts.items()], [*villages, entity("Q9", "Gefelland"), entity("P17", "country")]
    )
    assert found["Tolby"]["triples"] == [["Tolby", "country", "Gefelland"]] and set(found) == {"Orra", "Tolby"}
    assert [text.split()[0] for text in parsed] == ["Orra", "Tolby"]
