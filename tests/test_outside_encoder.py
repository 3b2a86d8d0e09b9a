import os
from pathlib import Path

import pytest

import dsg
from dsg.errors import DSGError

EXAMPLE = Path(__file__).parents[1] / "examples/convolution"
SMALL = {"width": 32, "feed_forward": 32, "encoder_layers": 1, "decoder_layers": 1, "vocabulary_size": 400}


def test_the_example_trains_exports_and_generates(toy, tmp_path, monkeypatch):
    project = pytest.importorskip("tomllib").loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    ((group, points),) = project["entry-points"].items()
    # What pip would leave in site-packages.
    (record := tmp_path / "site/dsg_convolution-1.0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("\n".join([f"[{group}]", *map(" = ".join, points.items())]))

    with monkeypatch.context() as installed:
        for folder in (EXAMPLE, record.parent):
            installed.syspath_prepend(folder)
            installed.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        options = {"preset": "s2st", "encoder": "convolution", "updates": 120, "lr": 0.01, "max_tokens": 512}
        model = dsg.train(toy[:400], tmp_path / "model", threads=1, **options, **SMALL)
    texts = model.generate(toy[400:])

    assert type(model.network.encoder).__module__ == "dsg_convolution"
    assert sum(all(node in text for node in row.nodes()) for row, text in zip(toy[400:], texts, strict=True)) >= 30
    assert model.generate(toy[400:410], batch_size=1) == texts[:10]
    with pytest.raises(DSGError, match="install the package that adds it"):
        dsg.load(tmp_path / "model")
