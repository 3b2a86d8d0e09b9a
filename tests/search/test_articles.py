import pytest

from dsg.data import Example
from dsg.realise.wording import Wording, article_before
from dsg.search.articles import Articles


@pytest.mark.parametrize(
    ("article", "words"),
    [
        ("an", "album epic Italian old urban unknown hour honest 1829 8th 80s ABC"),
        ("a", "film Swedish European one-act union useful horror 1961 2005 BBC TV"),
        (None, "NHL UK herb x 11 18-hole (small)"),
    ],
)
def test_the_article_follows_the_sound_where_spelling_tells(article, words):
    assert {word: article_before(word) for word in words.split()} == dict.fromkeys(words.split(), article)


@pytest.mark.parametrize(
    ("text", "source", "mended"),
    [
        ("It is an romance and a epic.", "romance", "It is a romance and an epic."),
        ("Frankfurt an der Oder is a old town.", "Frankfurt an der Oder", "Frankfurt an der Oder is an old town."),
        ("Type a is an NHL rule", "Type a", "Type a is an NHL rule"),
        ("as ever, at once, and an", "x", "as ever, at once, and an"),
    ],
)
def test_only_the_texts_own_wrong_articles_are_mended(toy_assets, text, source, mended):
    tokenizer = toy_assets.tokenizer
    tokens = Articles(tokenizer).agreed([*tokenizer.encode(text).ids, tokenizer.eos], tokenizer.encode(source).ids)
    assert (tokenizer.decode(tokens), tokens[-1]) == (mended, tokenizer.eos)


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
