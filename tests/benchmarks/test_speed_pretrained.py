import dsg
from tests.models.test_pretrained import save_backbone


def test_both_sides_write_texts_of_the_given_lengths(load, toy, tmp_path):
    speed = load("timing.pretrained")
    save_backbone("t5", tmp_path / "backbone")
    model = dsg.load(speed.untuned(toy, tmp_path / "model", str(tmp_path / "backbone")), "cpu")
    lengths, peer = [5, 2, 9, 5], speed.Generate(model)
    assert speed.generate_to_lengths(model, toy[:4], lengths) == lengths
    sources = sorted(speed._sources(model, toy[:4], peer.tokenizer), key=len)
    assert [output.index(peer.eos) - 1 for output in peer(sources, lengths, 3)] == lengths
