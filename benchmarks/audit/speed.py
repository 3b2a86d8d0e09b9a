"""How fast the audit is, and how its time grows. The verifier has all cores; other times are process CPU seconds.

python -m benchmarks.audit.speed [DATA]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.command import run
from benchmarks.corpora import add_data_argument, wita_noisy
from dsg.analysis.audit import audit
from dsg.auditing.auditor import Auditor
from dsg.auditing.concluding import audit_pair
from dsg.data import Example, Triple, read_examples, write_records
from dsg.support.facts import labels
from dsg.text import words

_RUNS, _VERIFIED = 3, 300


def seconds(work: Callable[[], object]) -> float:
    """The best of a few runs, each with the caches emptied."""
    times = []
    for _ in range(_RUNS):
        for cache in (labels.name_of, labels.field_of, words.word):
            cache.cache_clear()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def command(source: Path, count: int) -> str:
    """The whole command: start-up, reading, the audit, writing and the summary."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "dsg.cli", "audit", "--no-verify", source], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    spent = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"--no-verify, {count:,} pairs: {spent:.1f} s, {count / spent:,.0f} a second, {after.ru_maxrss // 1024} MB"


def joined(examples: list[Example]) -> Example:
    """Many pairs as one."""
    triples = tuple(triple for example in examples for triple in example.triples)
    return Example("1", triples, (" ".join(example.texts[0] for example in examples),))


def table(rows: int) -> Example:
    """One long table of figures, each of which the text states."""
    triples = tuple(Triple("Shop", f"sales {1000 + row}", f"{17 * row + 5000} kg") for row in range(rows))
    return Example("1", triples, (" ".join(f"The {relation} were {tail}." for _, relation, tail in triples),))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    source = wita_noisy(parser.parse_args().data)
    wita = read_examples(source)
    auditor = Auditor(verify=True)
    started = time.perf_counter()
    auditor.rows(wita[:_VERIFIED])
    print(f"With the verifier, {_VERIFIED} WITA pairs: {_VERIFIED / (time.perf_counter() - started):.1f} a second")
    spent = seconds(lambda: audit(wita, verify=False))
    print(f"Without it, {len(wita):,} WITA pairs: {len(wita) / spent:,.0f} a second")
    print(command(source, len(wita)))
    with tempfile.TemporaryDirectory() as folder:
        print(command(path := Path(folder, "tenfold.jsonl"), write_records(wita * 10, path)))
    for name, make in {"WITA pairs joined into one": lambda n: joined(wita[:n]), "figures in one row": table}.items():
        for size in (100, 2000):
            example = make(size)
            spent = seconds(lambda example=example: audit_pair(example, example.texts[0]))  # type: ignore[misc]
            print(f"{size:,} {name}: {1000 * spent:,.0f} ms")


if __name__ == "__main__":
    run(main)
