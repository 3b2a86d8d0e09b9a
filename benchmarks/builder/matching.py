"""Matching sentences to facts beside spaCy's full pipeline, and whether its short cuts or `--for` change any pair.

    python -m benchmarks.builder.matching [DATA]

The sides take turns on each batch, in one process, and the clock is CPU time. Matching gets every article and does its
own look-ups. spaCy gets only the first sentences of the articles that have an item or link to one.
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import spacy
from spacy.tokens import Doc

from benchmarks.command import run
from benchmarks.corpora import add_data_argument, find
from wita_builder.align.pairs import Aligner
from wita_builder.align.sentence import Sentence
from wita_builder.build import BATCH_LEADS
from wita_builder.index import index_wikidata
from wita_builder.pipeline.batching import batched
from wita_builder.pipeline.dump_file import Inputs
from wita_builder.pipeline.runner import Execution, open_runner
from wita_builder.settings import PairSettings
from wita_builder.spacy_model import MODEL
from wita_builder.store import Store, open_store
from wita_builder.wikipedia.lead import Lead
from wita_builder.wikipedia.leads import Leads

DUMPS = "enwiki-plain-paragraphs.xml.bz2", "enwiki-leads-multistream.xml.bz2"


class WithoutShortCuts(Aligner):
    """Gives every sentence to spaCy's pipeline as it is installed, and times that."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, "en", PairSettings(MODEL))
        self._nlp, self.seconds = spacy.load(MODEL), 0.0
        self._parse = self._parse_in_full  # type: ignore[assignment]

    def _may_name_a_tail(self, sentence: Sentence, items: Mapping[str, str]) -> bool:
        return True

    def _parse_in_full(self, texts: Sequence[str]) -> list[Doc]:
        start = time.process_time()
        docs = list(self._nlp.pipe(texts))
        self.seconds += time.process_time() - start
        return docs


def compare(leads: list[Lead], store: Store, subset: Store) -> list[str]:
    ours, from_subset = (Aligner(each, "en", PairSettings(MODEL)) for each in (store, subset))
    plain, seconds, counts = WithoutShortCuts(store), 0.0, Counter[str]()
    for batch in batched(leads, BATCH_LEADS):
        start = time.process_time()
        shard = ours(batch)
        seconds += time.process_time() - start
        counts["sentences"] += shard.counts["anchored_pages"]
        found = {pair.line for pair in shard.pairs}
        for name, other in {"plain": plain, "subset": from_subset}.items():
            wanted = {pair.line for pair in other(batch).pairs}
            counts.update({name: len(found & wanted), f"all {name}": max(len(found), len(wanted))})
    same = [f"{counts[name]:,} of {counts[f'all {name}']:,}" for name in ("plain", "subset")]
    sizes = " of ".join(f"{Path(each.location).stat().st_size / 1e6:.1f}" for each in (subset, store))
    times = [f"{seconds:.1f} s", f"{plain.seconds:.1f} s", f"{plain.seconds / seconds:.2f}"]
    return [f"{counts['sentences']:,}", *times, same[0], f"{sizes} MB", same[1]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        entities, whole, small = find(data, "wiki/joined/wikidata.json.gz"), Path(folder, "kb"), Path(folder, "small")
        index_wikidata([entities], whole)
        print("| Dump | Sentences | Matching | spaCy | Times as fast | Same records | `--for` | Same records |")
        print("|---" * 8 + "|")
        for name in DUMPS:
            index_wikidata([entities], small, for_wikipedia=[pages := find(data, f"wiki/joined/{name}")])
            leads = Leads(Inputs([pages], "pages", None), "en", for_entdesc=False)
            with open_runner(Path(folder, name), Execution()) as runner:
                leads.extract(runner)
                with closing(open_store(whole)) as store, closing(open_store(small)) as subset:
                    print("|", " | ".join([name, *compare(list(leads), store, subset)]), "|", flush=True)


if __name__ == "__main__":
    run(main)
