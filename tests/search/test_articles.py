from types import SimpleNamespace

import pytest
import torch

from dsg.data import Example
from dsg.features.wording import Wording
from dsg.search.articles import Articles, ArticleTable

PIECES = [" a", " an", " the", " epic", " film", " Europe", " hour", " M", " Swed", "lbum", " one"]


def test_only_a_word_of_the_wrong_sound_is_penalised():
    scores = torch.zeros(1, 3, len(PIECES))
    Articles(ArticleTable(SimpleNamespace(pieces=PIECES)), 4, "cpu").step(torch.tensor([[0, 1, 2]]), scores)
    penalised = [[piece for piece, score in zip(PIECES, row, strict=True) if score == -4] for row in scores[0]]
    assert penalised == [[" a", " an", " epic"], [" the", " film", " Swed"], []]


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("It is an epic and a film.", True),
        ("Va a Madrid a vivir.", False),
        ("Es liegt an der Elbe, an einem See.", False),
    ],
)
def test_the_rule_holds_only_for_a_corpus_that_follows_it(text, english):
    assert Wording.learn([Example("1", (), (text,))]).english_articles is english
