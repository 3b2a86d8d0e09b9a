import random

import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from dsg.data import Example, Triple
from dsg.models.lstm import LSTMDecoder, Recurrence
from dsg.settings import ModelSettings

REAL = torch.arange(5) < torch.tensor([[5], [2], [1]])


def test_both_directions_equal_torchs_packed_sequences():
    torch.manual_seed(0)
    ours, theirs, x = Recurrence(3, 8, True), nn.LSTM(3, 4, batch_first=True, bidirectional=True), torch.randn(3, 5, 3)
    ways = zip(ours.directions, ("", "_reverse"), strict=True)
    theirs.load_state_dict({name + end: value for way, end in ways for name, value in way.state_dict().items()})
    packed = pack_padded_sequence(x, REAL.sum(1), batch_first=True)
    expected, _ = pad_packed_sequence(theirs(packed)[0], batch_first=True)
    torch.testing.assert_close(ours(x, REAL)[REAL], expected[REAL])


def test_autocast_does_not_reach_the_lstm():
    torch.manual_seed(0)
    layer, x = Recurrence(3, 8, True), torch.randn(3, 5, 3).bfloat16()
    with torch.autocast("cpu", torch.bfloat16):
        mixed = layer(x, REAL)
    torch.testing.assert_close(mixed, layer(x.float(), REAL), atol=0, rtol=0)


@pytest.mark.parametrize("coverage", [True, False])
def test_the_decoder_equals_its_formula(coverage):
    torch.manual_seed(0)
    decoder = LSTMDecoder(ModelSettings(width=8, decoder_layers=1, coverage_attention=coverage)).eval()
    covered = nn.init.normal_(decoder.covered) if coverage else torch.zeros(8)
    words, memory, seen = torch.randn(3, 4, 8), torch.randn(3, 5, 8), []
    outputs = decoder(words, memory, REAL, seen)

    for row, real in enumerate(REAL):
        nodes = memory[row, real]
        state, cell = decoder.first(nodes[-1]).tanh().chunk(2)
        output, counts = torch.zeros(8), torch.zeros(len(nodes))
        for step, word in enumerate(words[row]):
            state, cell = decoder.cells[0](torch.cat([word, output]), (state, cell))
            inner = [decoder.query(state) + decoder.key(h) + n * covered for h, n in zip(nodes, counts, strict=True)]
            attention = torch.stack([decoder.score @ features.tanh() for features in inner]).softmax(0)
            output, counts = decoder.mix(torch.cat([state, attention @ nodes])).tanh(), counts + attention
            torch.testing.assert_close(seen[0][row, step, real], attention)
            torch.testing.assert_close(outputs[row, step], output * decoder.gain)


def test_s2s_learns_to_copy_new_names_in_the_order_of_the_edge(small):
    chance = random.Random(0)
    names = ["".join(chance.sample("bdgkpstvwz", 3)).title() for _ in range(1060)]
    examples = [
        Example("", (Triple(a, "teaches", b),), (f"{b} learns from {a}",))
        for a, b in zip(names[::2], names[1::2], strict=True)
    ]
    texts = small("s2s", examples[:500], 150, vocabulary_size=300).generate(examples[500:])
    assert sum(text == example.texts[0] for text, example in zip(texts, examples[500:], strict=True)) >= 27
