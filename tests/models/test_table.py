import random

import pytest
import torch
from torch import nn

from benchmarks.generators.invented_tables import exact_share, routes
from dsg.data import Example, Triple
from dsg.features.batches import collate
from dsg.features.table import FIELD, SIGN
from dsg.generating.checks import Checks
from dsg.models.adaptors import adapted_loss
from dsg.models.table import lookahead_penalty, selector_penalty


def prices(count):
    """The cells come in any order, and the text keeps its own. `volume` is never said, nor is the sign."""
    chance, examples = random.Random(0), []
    for _ in range(count):
        first, last, change, volume = (f"{n / 100:.2f}" for n in chance.sample(range(101, 9999), 4))
        sign, verb = chance.choice([("", "rose"), ("-", "fell")])
        cells = [("open", first), ("close", last), ("change", sign + change), ("volume", volume)]
        triples = tuple(Triple("", *cell) for cell in chance.sample(cells, 4))
        examples.append(Example("", triples, (f"It {verb} {change}% : {first} {last}",)))
    return examples


def slow_losses(network, batch, target, settings):
    """Sha et al.'s equations with Mei et al.'s selector, for one table and one position at a time."""
    decoder, size = network.decoder, network.slots.start
    tokens, numbers = batch["tokens"][0].tolist(), batch["cells"][0, FIELD]
    known = torch.tensor([[token if token < size else network.unknown for token in tokens]])
    encoded = network.encoder(network.source_embedding(known), batch)
    f, h, chances = encoded["fields"][0], encoded["states"][0], encoded["selected"][0, 0].exp()
    assert bool((chances < 1).all()) == settings.selector
    places, s, cell, alpha = range(len(tokens)), h[-1], torch.zeros_like(h[-1]), torch.ones(len(h)) / len(h)
    for before, word in zip([network.first, *target], target, strict=False):
        y = network.target_embedding(torch.tensor(before if before < size else network.unknown))
        if holders := [i for i in places if tokens[i] == before]:
            y = y + encoded["traits"][0, holders].mean(0)
        query = decoder.query(torch.cat([y, s]) if settings.state_query else y)
        products = [(f[i] @ query[: len(y)]) * (h[i] @ query[len(y) :]) for i in places]
        content = (torch.stack(products) / (len(y) * len(s)) ** 0.5).softmax(0)
        fine = chances * content / (chances @ content)
        if settings.link:
            sums = [sum(alpha[j] * decoder.link[numbers[j], numbers[i]] for j in places) for i in places]
            link = torch.stack(sums).softmax(0)
            z = 0.2 * decoder.gate(torch.cat([s, link @ f, y])).sigmoid() + 0.5
            fine = z * fine + (1 - z) * link
        alpha = fine
        s, cell = decoder.cells[0](decoder.mix(torch.cat([alpha @ h, y])).tanh(), (s, cell))
        scores = dict(enumerate(network.output(s)))
        for i in places:
            scores[tokens[i]] = scores.get(tokens[i], 0) + network.copier(h[i]).sigmoid() @ s
        yield torch.stack([*scores.values()]).logsumexp(0) - scores[word]


@pytest.mark.parametrize("off", ["", "link", "selector", "state_query", "bidirectional"])
def test_the_network_equals_its_formula(small, off):
    examples = prices(30)
    model = small("table", examples, grid=False, width=8, **{off: False})
    for parameter in model.network.parameters():
        nn.init.normal_(parameter, std=0.4)
    example = Example("", (*examples[0].triples, Triple("", "high", examples[0].triples[0].tail)))
    batch = collate([model.featuriser(example)], model.network.pad)
    target = model.featuriser.target(example, examples[0].texts[0]).ids
    assert sum(index in model.featuriser.slots for index in target) == 3
    expected = torch.stack([*slow_losses(model.network, batch, target, model.settings)])
    torch.testing.assert_close(model.network(batch, torch.tensor([target])).nll[0], expected)


def test_the_selectors_penalty():
    chances = torch.tensor([[1.0, 1.0, 0.0], [0.5, 0.25, 0.25]])
    assert selector_penalty(chances, 2).tolist() == [0, 1.5]


def test_lookahead_wants_the_attention_on_the_next_number():
    attention, copies = torch.rand(1, 7, 3), torch.zeros(1, 7, 3, dtype=torch.bool)
    copies[0, 3, 2] = copies[0, 5, 0] = copies[0, 5, 1] = True
    expected = attention[0, 1:4, 2].log().sum() + attention[0, 4:6, :2].sum(1).log().sum()
    torch.testing.assert_close(lookahead_penalty(attention, copies, 3), -expected)


@pytest.mark.parametrize("grid", [False, True])
def test_the_penalty_joins_the_training_loss_and_expects_what_the_texts_say(small, grid):
    examples = prices(30)
    model = small("table", examples, grid=grid, selector_penalty=2.0, lookahead=0)
    network, featuriser = model.network.train(), model.featuriser
    batch = collate([featuriser(examples[0])], network.pad) | {"target": torch.tensor([[featuriser.tokenizer.eos]])}
    loss, chances = (
        adapted_loss(network, batch, "none", 0.0, network.pad),
        network.start(batch).source["selected"].exp(),
    )
    chances = chances[0, 0, batch["cells"][0, SIGN] > 0] if grid else chances
    torch.testing.assert_close(loss.loss - loss.nll, 2 * ((chances.sum() - 3) ** 2 + 1 - chances.max()))


@pytest.mark.parametrize(("grid", "updates"), [(False, 200), (True, 80)])
def test_it_learns_the_order_of_fields_and_a_rise_from_a_fall_with_new_numbers(small, grid, updates):
    examples = prices(550)
    texts = small("table", examples[:500], updates, grid=grid, state_width=48).generate(examples[500:])
    assert sum(text == example.texts[0] for text, example in zip(texts, examples[500:], strict=True)) >= 48


@pytest.mark.parametrize("grid", [False, True])
@pytest.mark.parametrize("part", ["link", "selector"])
def test_each_part_moves_the_chances_of_the_numbers(small, part, grid):
    examples = prices(30)
    model = small("table", examples, grid=grid)
    batch = collate([model.featuriser(examples[0])], model.network.pad)
    target = torch.tensor([model.featuriser.target(examples[0], examples[0].texts[0]).ids])
    before = model.network(batch, target).nll
    for name, parameter in model.network.named_parameters():
        if part in name:
            nn.init.normal_(parameter, std=2)
    assert (model.network(batch, target).nll - before)[0, -1].abs() > 1e-3


def test_the_link_learns_a_route_sooner_than_content_alone(small):
    examples, own = routes(700, fields=100), {"width": 16, "selector": False, "beam": 1}
    without, with_it = (
        exact_share(examples[:100], small("table", examples[100:], 50, link=link, **own).generate(examples[:100]))
        for link in (False, True)
    )
    assert with_it > without + 0.25, (with_it, without)


def test_a_grid_copies_a_new_title_and_finds_the_highest_row(small):
    chance, examples = random.Random(0), []
    for _ in range(440):
        title, *names = ("".join(chance.choices("bdfgklmnprstaeiou", k=4)).title() for _ in range(5))
        cells = dict(zip(names, chance.sample(range(5000, 5600), 4), strict=True))
        triples = [Triple("", "title", title), *(Triple(name, "sales", str(value)) for name, value in cells.items())]
        best = max(cells, key=cells.get)
        examples.append(Example("", tuple(triples), (f"{title} : {best} sold {cells[best]:,}",)))
    model = small("table", examples[40:], 100, width=32, state_width=32, vocabulary_size=300, beam=1)
    assert exact_share(examples[:40], model.generate(examples[:40])) >= 0.85


def test_a_caption_may_leave_out_cells_and_is_replaced_only_on_request(small, stand_in):
    rows = prices(60)
    model = small("table", rows, max_length=8)

    def written(**checks):
        return next(model.write(rows[:1], Checks(**checks), audited=True, verify=True))

    assert (written().audit.optional, written().fallback) == ([0, 1, 2, 3], None)
    assert len(written(required=("volume",)).audit.optional) == 3 and not written(required=("*",)).audit.optional
    assert written(fallback="template").fallback


def test_the_verifier_chooses_among_captions_of_the_whole_table(small, stand_in):
    model = small("table", prices(60), max_length=8)
    table = Example("", (Triple("2018", "close", "4.10"), Triple("2019", "close", "5.20")))
    wide = model.search_settings.updated({"beam": 2 * model.search_settings.beam})
    found = [each for own in (model.search_settings, wide) for each in next(model.candidates([table], own))]
    assert model.generate([table], verify=True)[0].rstrip(".") in {each.text.rstrip(".") for each in found}
