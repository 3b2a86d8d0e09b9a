"""`wita build --verify`: asks the verifier whether a sentence states each triple that the matcher found in it."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from dsg.auditing.verifier.entailment import EntailmentModel
from dsg.auditing.verifier.questions import Question, Questioner
from dsg.chat.pretrained import Pretrained
from dsg.files.hub import fetched_folder
from dsg.text.stems import stem
from wita_builder.align.claims import claim
from wita_builder.align.sentence import Sentence
from wita_builder.names import name_key
from wita_builder.records import Fact
from wita_builder.wikipedia.marks import Span

DEFAULT_VERIFIER, _REVISION = "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"
# The least chances that keep a triple, chosen on the development half of benchmarks/builder_labels.tsv.
# The matcher seldom errs on the relation. Most of its errors are an alias that means less than the tail's label.
RELATION_STATED, LABEL_STATED = 0.05, 0.98


class Found(NamedTuple):
    """A triple, and where its sentence names its ends."""

    head_span: Span
    tail_span: Span
    fact: Fact


def open_verifier(name: str, device: str = "auto") -> Questioner:
    """An entailment model. The default one is pinned, and asks the hub nothing once it has been downloaded."""
    revision = _REVISION if name == DEFAULT_VERIFIER else None
    files = Pretrained((revision and fetched_folder(name, revision)) or name, revision)
    return Questioner(EntailmentModel(files, device, fast=True))


def is_reworded(said: str, label: str) -> bool:
    """Whether a mention differs from a label by more than case, punctuation and endings."""
    return [*map(stem, name_key(said).split())] != [*map(stem, name_key(label).split())]


def _tests(sentence: Sentence, found: Found) -> list[tuple[Question, float]]:
    """The relation is asked in the sentence's own words, since to a small model each other wording is a denial."""
    text, (start, end), (_, relation, tail) = sentence.text, found.tail_span, found.fact
    head, said = text[slice(*found.head_span)], text[start:end]
    reworded = bool(tail.id) and is_reworded(said, tail.label)
    if reworded and sentence.is_adjective(found.tail_span):
        return [(Question(text, f"{head} is {said}."), RELATION_STATED)]
    tests = [(Question(text, claim(head, relation.label, said)), RELATION_STATED)]
    return tests + [(Question(text, text[:start] + tail.label + text[end:]), LABEL_STATED)] * reworded


def verified(batch: Sequence[tuple[Sentence, list[Found]]], verifier: Questioner) -> list[list[Found]]:
    """For each sentence, the triples that pass. One on which the verifier has no opinion stays."""
    tests = [[_tests(sentence, each) for each in found] for sentence, found in batch]
    flat = [test for of_sentence in tests for of_triple in of_sentence for test in of_triple]
    answers = verifier([question for question, _ in flat])
    passes = (not chances or chances.stated >= least for chances, (_, least) in zip(answers, flat, strict=True))
    return [
        [each for each, own in zip(found, of_sentence, strict=True) if False not in list(islice(passes, len(own)))]
        for (_, found), of_sentence in zip(batch, tests, strict=True)
    ]
