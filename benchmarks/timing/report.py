"""How long a large report takes to write, open and search.

    python -m benchmarks.timing.report [DATA] [--pairs 50000]

WITA's pairs are repeated up to the size. Two stand-in systems write each text's first half and its words reversed.
Needs playwright, and chromium on the PATH.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.command import run
from benchmarks.corpora import add_data_argument, wita_noisy
from dsg.analysis.report import write_report
from dsg.data import Triple, read_examples

NEXT_PAINT = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def write(data: Path, pairs: int, path: Path) -> None:
    source = islice(cycle(read_examples(wita_noisy(data))), pairs)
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
    write_report(path, examples, systems, metrics=["bleu"], verify=False)
    print(f"{pairs:,} pairs: {path.stat().st_size / 1e6:.1f} MB, written in {time.process_time() - start:.0f} s of CPU")


def visit(page: Page, path: Path) -> Iterator[str]:
    """Use the page, and name each step as it ends."""
    page.goto(path.as_uri())
    page.wait_for_selector(".card")
    yield "Summary and first examples shown"
    page.locator("#status", has_text=" of ").wait_for()
    yield "Then all examples ready"
    page.get_by_role("searchbox").fill("film")
    yield "First search"
    page.locator("[name=order]").select_option("coverage")
    yield "Sort"
    page.get_by_role("heading", name="Where the systems differ").click()
    page.locator("#differences a").first.click()
    yield "List where the systems differ"


def drive(path: Path) -> None:
    """The CPU time of the page's main thread is what other work on the machine disturbs least."""
    times = defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(5):
            page = browser.new_page()
            page.set_default_timeout(120_000)
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})
            clock, spent = time.perf_counter(), 0.0
            for step in visit(page, path):
                page.evaluate(NEXT_PAINT)
                metrics = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
                times[step].append((time.perf_counter() - clock, metrics["TaskDuration"] - spent))
                clock, spent = time.perf_counter(), metrics["TaskDuration"]
            page.close()
    for step, seconds in times.items():
        elapsed, busy = map(statistics.median, zip(*seconds, strict=True))
        print(f"{step}: {elapsed:.2f} s, with {busy:.2f} s of CPU in the page's main thread (medians)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--pairs", type=int, default=50_000)
    parser.add_argument("--page", type=Path, help="keep the page here, or use the one that is here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = (args.page or Path(folder, "report.html")).resolve()
        if not path.exists():
            write(args.data, args.pairs, path)
        drive(path)


if __name__ == "__main__":
    run(main)
