"""Our replacements for fairseq's parts, against the originals."""

import dataclasses
import math
from argparse import Namespace

import pytest
import torch
from fairseq.models import FairseqDecoder, FairseqEncoder, FairseqEncoderDecoderModel
from fairseq.optim.adam import Adam
from fairseq.sequence_generator import SequenceGenerator
from fairseq.utils import clip_grad_norm_

from dsg.features.batches import collate
from fairseq_plugins.dictionary import TokenizerDictionary
from fairseq_plugins.optimizer import FittedSchedule, TorchAdam


class PassOn(FairseqEncoder):
    def forward(self, src_tokens, batch):
        return batch

    def reorder_encoder_out(self, batch, order):
        return {key: value[order] for key, value in batch.items()}


class FromScratch(FairseqDecoder):
    def __init__(self, dictionary, network):
        super().__init__(dictionary)
        self.network = network

    def forward(self, tokens, encoder_out):
        state = self.network.start(encoder_out)
        scores = [self.network.step(state, column[:, None]) for column in tokens.T][-1]
        tokenizer = self.dictionary.tokenizer
        scores[..., [tokenizer.unk, tokenizer.entity, tokenizer.relation]] = -math.inf
        return scores, None

    def get_normalized_probs(self, net_output, log_probs, sample):
        return net_output[0]


@pytest.mark.parametrize(
    ("beam", "lenpen", "copy", "run"), [(1, 1.0, True, 0), (3, 1.0, True, 0), (4, 0.6, False, 0), (3, 2.0, True, 2)]
)
def test_without_rebalancing_our_search_finds_what_fairseqs_does(untrained, toy, beam, lenpen, copy, run):
    search = {"faithfulness": 0.0, "beam": beam, "lenpen": lenpen, "no_repeat_ngram_size": run, "max_length": 10}
    model = untrained(ends_early=True, copy=copy, **search)
    batch = collate([model.featuriser(example) for example in toy[:8]], model.network.pad)
    dictionary = TokenizerDictionary(model.assets.tokenizer)
    wrapped = FairseqEncoderDecoderModel(PassOn(dictionary), FromScratch(dictionary, model.network))
    stock = SequenceGenerator(
        [wrapped], dictionary, beam_size=beam, len_penalty=lenpen, max_len_b=10, no_repeat_ngram_size=run
    )

    theirs = stock.generate([wrapped], {"net_input": {"src_tokens": batch["tokens"], "batch": batch}})
    ours = model.search(toy[:8], batch, model.search_settings)
    assert [[h.tokens for h in found] for found in ours] == [[h["tokens"].tolist() for h in found] for found in theirs]
    assert [h.score for found in ours for h in found] == pytest.approx(
        [h["score"].item() for found in theirs for h in found], abs=1e-4
    )


def test_the_fused_optimiser_takes_fairseqs_steps():
    torch.manual_seed(0)
    ours = torch.nn.Parameter(torch.randn(4, 5))
    theirs = torch.nn.Parameter(ours.detach().clone())
    fused = TorchAdam(Namespace(lr=[0.01], weight_decay=0.1), [ours])
    stock = Adam([theirs], lr=0.01, betas=(0.9, 0.98), weight_decay=0.1)
    for scale in (3, 0.01, 1):
        ours.grad = scale * torch.randn(4, 5)
        theirs.grad = ours.grad.clone()
        assert fused.clip_grad_norm(1.0) == pytest.approx(clip_grad_norm_([theirs], 1.0))
        fused.step()
        stock.step()
    assert torch.allclose(ours, theirs, atol=1e-5)


def schedule(**flags):
    args = Namespace(**{"lr": [1.0], "weight_decay": 0, "max_update": 100, "warmup": 0.1, "stop_time_hours": 0} | flags)
    return FittedSchedule(args, TorchAdam(args, [torch.nn.Parameter(torch.zeros(1))]))


def test_the_rate_fits_the_length_of_the_run():
    assert [schedule(decay="linear").step_update(done) for done in (0, 9, 99)] == pytest.approx([0.1, 1, 1 / 91])
    assert schedule(decay="inverse-sqrt").step_update(39) == pytest.approx(0.5)


def test_a_late_run_lowers_its_rate_with_the_time_left():
    late = schedule(decay="linear", stop_time_hours=1)
    late.load_state_dict({"best": None, "seconds": 0.9 * 3600})
    assert late.step_update(9) == pytest.approx(0.3, abs=0.01)


def test_importing_fairseq_leaves_dataclasses_as_they_were():
    assert dataclasses.dataclass.__module__ == "dataclasses"
