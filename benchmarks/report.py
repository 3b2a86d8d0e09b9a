"""How long a large report takes to write, open and search.

    python benchmarks/report.py DATA [--pairs 50000]

WITA's pairs are repeated up to the size. Two stand-in systems write each text's first half and its words reversed.
Needs playwright, and chromium on the PATH.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

from dsg.analysis.report import write_report
from dsg.data import Triple, read_examples

NEXT_PAINT = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def write(data: Path, pairs: int, path: Path) -> None:
    source = islice(cycle(read_examples(data / "wita" / "noisy.src")), pairs)
    # A triple of its own keeps each copy a distinct input.
    examples = [
        replace(example, id=str(row), triples=(*example.triples, Triple(example.triples[0].head, "copy", str(row))))
        for row, example in enumerate(source)
    ]
    words = [example.texts[0].split() for example in examples]
    systems = {
        "half": [" ".join(text[: len(text) // 2]) for text in words],
        "reversed": [" ".join(reversed(text)) for text in words],
    }
    start = time.process_time()
    write_report(path, examples, systems, metrics=["bleu"])
    print(f"{pairs:,} pairs: {path.stat().st_size / 1e6:.1f} MB, written in {time.process_time() - start:.0f} s of CPU")


def drive(path: Path) -> None:
    times: dict[str, list[float]] = {"open": [], "first search": [], "sort": []}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(5):
            page = browser.new_page()
            steps = {
                "open": (page.goto, path.as_uri()),
                "first search": (page.get_by_role("searchbox").fill, "film"),
                "sort": (page.locator("[name=order]").select_option, "coverage"),
            }
            for name, (action, argument) in steps.items():
                start = time.perf_counter()
                action(argument)
                page.wait_for_selector(".card")
                page.evaluate(NEXT_PAINT)
                times[name].append(time.perf_counter() - start)
            page.close()
    for name, seconds in times.items():
        print(f"{name}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s, until painted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--pairs", type=int, default=50_000)
    parser.add_argument("--page", type=Path, help="keep the page here, or use the one that is here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = (args.page or Path(folder, "report.html")).resolve()
        if not path.exists():
            write(args.data, args.pairs, path)
        drive(path)


if __name__ == "__main__":
    main()
