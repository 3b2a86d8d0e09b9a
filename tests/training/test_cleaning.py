import logging
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsg
from dsg.auditing.opening import open_verifier
from dsg.data import Example, Triple
from dsg.generating.assets import Assets
from dsg.generating.cutting import cut_text
from dsg.settings import DataSettings
from dsg.support.lexical import LexicalSupport, match
from dsg.training.cleaning import Cleaner, Verifying, is_verified, verified_weights
from dsg.training.corpus import read_corpus
from dsg.training.curation import cleaned

KETTLE = ("Orra", "type", "kettle"), ("Orra", "price", "$49"), ("Orra", "colour", "red")


def pair(text, *triples):
    return Example("1", tuple(Triple(*triple) for triple in triples or KETTLE), (text,))


def cut(text):
    reading = match(pair(text), text)
    return cut_text(reading, LexicalSupport(strict=True).flag(reading))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Orra is a sleek red kettle. It costs $49.", "Orra is a red kettle. It costs $49."),
        ("Orra is a red kettle. It has a two-year warranty! It costs $49.", "Orra is a red kettle. It costs $49."),
        ("Made for busy mornings, the Orra is a red kettle.", "The Orra is a red kettle."),
        ("Orra is a kettle, perfect for picnics. It is red.", "Orra is a kettle. It is red."),
        ("Orra is a kettle. Order yours today!", "Orra is a kettle."),
        ("Orra is a kettle for just $49.", "Orra is a kettle for $49."),
        ("Say hello to Orra! It is a kettle.", "Say hello to Orra! It is a kettle."),
    ],
)
def test_what_is_cut(text, expected):
    assert cut(text) == expected


WORDS = ["Orra", "is", "a", "red", "kettle", "for", "$49", "sleek", "and", "the", "Made", "", *',.()"']


@given(st.lists(st.sampled_from(WORDS), max_size=14))
def test_cutting_adds_no_word_and_keeps_every_value(words):
    text = " ".join(words)
    assert set(cut(text).lower().split()) <= {*text.lower().split(), "a", "an"}
    assert all((value in cut(text)) == (value in text) for value in ("Orra", "red", "kettle", "$49"))


def test_both_sides_are_cleaned_and_counted(caplog):
    caplog.set_level(logging.INFO)
    pairs = [
        pair("Orra is a famous red kettle.", *KETTLE, ("Zanth", "colour", "red")),
        pair("Ben Tolby's Orra is a kettle."),
        pair("Nothing is said."),
        pair("Orra is a red kettle for $49. Its red gladdens grey mornings."),
    ]
    kept = Cleaner(pairs).clean(pairs, 0.0, "training")
    assert [(each.texts[0], len(each.triples)) for each in kept] == [
        ("Orra is a red kettle.", 2),
        ("Orra is a red kettle for $49.", 3),
    ]
    assert "kept 2 of 4 training pairs: 1 state none of their triples, and 1 have unbacked words" in caplog.text
    assert "7 triples it dropped 2: 1 about something that the text does not name, 1 whose value" in caplog.text
    assert len(Cleaner(pairs).clean(pairs, 0.75, "training")) == 3


def test_the_texts_show_whether_strays_are_to_be_said():
    for text, expected in [("Orra is a kettle.", False), ("Orra is a kettle. Zanth is red.", True)]:
        pairs = [pair(text, KETTLE[0], ("Zanth", "colour", "red"))] * 10
        cleaner = Cleaner(pairs)
        cleaner.clean(pairs, 0.0, "training")
        assert cleaner.says_strays == expected


def test_a_later_sentence_that_cannot_be_mended_goes_with_its_triples():
    pairs = [pair("Orra is a red kettle. Its price of $49 gladdens every miser.")]
    assert Cleaner(pairs).clean(pairs, 0.0, "training") == [pair("Orra is a red kettle.", KETTLE[0], KETTLE[2])]


def unweighted(kept):
    return [kept.texts[0][start:end] for start, end, weight in verified_weights(kept, kept.texts[0]) if not weight]


def test_the_verifier_drops_a_triple_and_spares_a_paraphrase():
    def answer(questions):
        return ["absent" if "birth place" in claim else "stated" for _, claim in questions]

    triples = ("Ann Tolby", "occupation", "baker"), ("Ann Tolby", "birthPlace", "Leith")
    pairs = [pair("Ann Tolby is a baker in Leith.", *triples), pair("Ann Tolby toils as a baker.", triples[0])]
    kept = Cleaner(pairs, Verifying(open_verifier(answer))).clean(pairs, 1.0, "training")
    assert [(len(each.triples), is_verified(each)) for each in kept] == [(1, True), (1, True)]
    assert [unweighted(each) for each in kept] == [["Leith"], []]


def test_what_the_verifier_marks_and_cannot_be_cut_has_no_weight(stand_in):
    pairs = [pair("Morning light fills Orra, a red kettle.", KETTLE[0], KETTLE[2])]
    (kept,) = Cleaner(pairs, Verifying(stand_in.marks("Morning light fills", absent=0.9))).clean(pairs, 1.0, "training")
    assert unweighted(kept) == ["Morning light fills Orra"]


def test_the_verifier_reads_only_as_many_pairs_as_it_is_given(toy, stand_in):
    kept = Cleaner(toy[:40], Verifying(stand_in, pairs=5)).clean(toy[:40], 1.0, "training")
    assert len(stand_in.asked) == sum(map(is_verified, kept)) == 5 and len(kept) == 40


def test_a_no_that_many_texts_leave_out_is_optional(toy, tmp_path):
    def row(number, name):
        said = {0: "It is not waterproof.", 3: "It is waterproof.", 4: "It is waterproof."}.get(number % 5, "")
        text = f"{name} costs ${number + 20}. {said}".strip()
        return {"name": name, "price": f"${number + 20}", "waterproof": ["no", "yes"][number % 5 > 2], "text": text}

    rows = [row(number, each.triples[0].head) for number, each in enumerate(toy[:40])]
    dsg.prepare(rows, tmp_path / "data", clean=True, vocabulary_size=300)
    demands, (no, yes) = Assets.load(tmp_path / "data").demands(), dsg.read_examples(rows)[2:4]
    assert (demands.of(no)[1], demands.of(yes)[1]) == ([1], []) and demands.spoken(no) == no


def test_a_tables_habits_and_unsaid_columns_are_not_learned(toy, tmp_path):
    rows = [
        {
            "name": each.triples[0].head,
            "price": f"${number + 20}",
            "shelf": f"B{number + 1}x",
            "text": f"{each.triples[0].head} sells for an affordable ${number + 20}. It comes with free shipping.",
        }
        for number, each in enumerate(toy[:40])
    ]
    dsg.prepare(rows, tmp_path / "data", clean=True, vocabulary_size=300)
    texts = " ".join(each.texts[0] for each in dsg.read_examples(tmp_path / "data/train.jsonl"))
    assert texts.count("sells for") == 39 and "shipping" not in texts and "affordable" not in texts
    assert Assets.load(tmp_path / "data").unspoken == {"shelf": False}
    phrasing, new = Assets.load(tmp_path / "data").phrasing, pair("", ("Orra", "price", "$4,900"))
    assert phrasing.strangeness(new, "Orra sells for $4,900.") == 0 < phrasing.strangeness(new, "Orra sells $4,900.")


@pytest.mark.parametrize(("rest", "left"), [("", "in 1,000 sq ft."), (" loft", "in a 1,000 sq ft loft.")])
def test_an_article_goes_with_the_modifier_of_a_bare_measure(rest, left):
    text = f"Orra has 2 rooms in an efficient 1,000 sq ft{rest}."
    reading = match(pair(text, ("Orra", "rooms", "2"), ("Orra", "area", "1,000 sq ft"), ("Orra", "type", "loft")), text)
    assert cut_text(reading, [item.text == "efficient" for item in reading.words.items]).endswith(left)


def test_a_corpuss_class_noun_and_verbs_are_backed_and_its_claims_are_not():
    text = "Orra is a red gadget and is waterproof. It flaunts a $49 price and has a warranty."
    assert LexicalSupport.fit([pair(text)] * 5, strict=True).wordings.frame == ["flaunts", "gadget"]


def test_a_sample_is_counted(toy, tmp_path, caplog):
    dsg.prepare(toy[:100], tmp_path / "data", clean=True, most_pairs=30, vocabulary_size=300)
    assert len(dsg.read_examples(tmp_path / "data/train.jsonl")) == 30 and "sample of 30 of the 97" in caplog.text


def test_pairs_that_the_words_cannot_read_stay_as_they_are(toy, tmp_path, caplog):
    rows = [replace(each, texts=("Une personne qui travaille.",)) for each in toy[:20]]
    dsg.prepare(rows, tmp_path / "data", clean=True, vocabulary_size=300)
    assert len(dsg.read_examples(tmp_path / "data/train.jsonl")) == 19 and "not cleaned" in caplog.text


def test_texts_in_another_language_are_not_cut(tmp_path, caplog):
    endings = ["Er ist rot und für {} Euro zu haben.", "Er kostet nur {} Euro und wird in rot geliefert."]
    rows = [
        pair(f"In der Küche steht der Orra. {endings[n % 2].format(n)}", ("Orra", "Preis", f"{n} Euro"), KETTLE[2])
        for n in range(10, 30)
    ]
    corpus = read_corpus(rows, None, dsg.Columns())
    assert cleaned(corpus, DataSettings(clean=True, most_pairs=15)) == corpus
    assert "not in English" in caplog.text and "sample" not in caplog.text


def test_amr_graphs_keep_their_edges(tmp_path, caplog):
    graph = "# ::snt The {0} did not sleep.\n(s / sleep-01 :polarity - :ARG0 (b / {0}))\n\n"
    (tmp_path / "in.amr").write_text("".join(map(graph.format, ["boy", "girl", "fox", "king"])))
    corpus = read_corpus(tmp_path / "in.amr", None, dsg.Columns())
    assert cleaned(corpus, DataSettings(clean=True)) == corpus and "AMR" in caplog.text
