"""What sets the slim install apart from the full one. slim/setup.py runs this file, so it imports no dependency."""

#: The dependencies that the slim install leaves out, each with the name that imports it.
FULL_ONLY = {
    "elastic-transport": "elastic_transport",
    "fairseq": "fairseq",
    "indexed-bzip2": "indexed_bzip2",
    "isal": "isal",
    "peft": "peft",
    "py-rattler": "rattler",
    "scipy": "scipy",
    "sentencepiece": "sentencepiece",
    "spacy": "spacy",
    "torch": "torch",
    "transformers": "transformers",
}
SLIM_EXTRAS = ("chinese", "meteor", "parquet")
SLIM_SUFFIX = "+slim"


def is_slim() -> bool:
    """Whether DSG was installed by `pip install ./slim`."""
    from importlib import metadata  # It is slow to import.

    return any(each.version.endswith(SLIM_SUFFIX) for each in metadata.distributions(name="dsg"))
