"""Time and memory of `dsg convert` on each format, at a usual size and at ten times that, and past each limit.

    python -m benchmarks.timing.readers

The inputs are made up on the spot. Each figure is one process, start-up included: its CPU time and peak memory.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path

from dsg.data.rows import write_table

HEADER = ["sku", "name", "colour", "price", "maker", "year", "description"]


def rows(count: int) -> Iterator[list[str]]:
    for number in range(count):
        name, price, year = f"Kettle {number}", f"{number % 900}.50", str(1990 + number % 30)
        text = f"{name} is a red kettle that Orra has made since {year}, and it costs {price} in most shops."
        yield [f"{number:07}", name, "red", price, "Orra", year, text]


def triples(row: list[str]) -> list[tuple[str, str, str]]:
    return [(row[1], relation, tail) for relation, tail in zip(HEADER[2:6], row[2:6], strict=True)]


def record(row: list[str]) -> str:
    return json.dumps({"id": row[0], "triples": triples(row), "text": row[6]})


def write(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_wita(path: Path, count: int) -> None:
    write(path, (" KBSEP ".join("{} RELATION_{} {}".format(*triple) for triple in triples(row)) for row in rows(count)))
    write(path.with_suffix(".tgt"), (row[6] for row in rows(count)))


def write_xml(path: Path, count: int) -> None:
    def entry(row: list[str]) -> str:
        facts = "".join(f"<mtriple>{' | '.join(triple)}</mtriple>" for triple in triples(row))
        return f"<entry><modifiedtripleset>{facts}</modifiedtripleset><lex>{row[6]}</lex></entry>"

    write(path, chain(["<benchmark><entries>"], map(entry, rows(count)), ["</entries></benchmark>"]))


def write_parquet(path: Path, count: int) -> None:
    import pandas

    pandas.DataFrame(rows(count), columns=HEADER).to_parquet(path)


WRITERS: dict[str, Callable[[Path, int], object]] = {
    ".jsonl": lambda path, count: write(path, map(record, rows(count))),
    ".src": write_wita,
    ".csv": lambda path, count: write_table(path, chain([HEADER], rows(count))),
    ".xml": write_xml,
    ".parquet": write_parquet,
    ".json": lambda path, count: write(path, ["[", ",".join(map(record, rows(count))), "]"]),
    ".xlsx": lambda path, count: write_table(path, chain([HEADER], rows(count))),
}

#: A suffix, how the file starts, and what then repeats for so many MiB.
TOO_LARGE = {
    "a line of 1 GiB": (".jsonl", "{", "a", 1024),
    "a quote left open for 1 GiB": (".csv", 'name,text\na,"', "a" * 63 + "\n", 1024),
    "a JSON list of 1 GiB": (".json", "[", "{},\n", 1024),
    "JSON nested a million deep": (".json", "", "[", 1),
    "750,000 triples on a line": (".src", "", "a RELATION_r b KBSEP ", 15),
    "an XML text of 1 GiB": (".xml", "<benchmark>", "a", 1024),
}


def make(path: Path, count: int) -> None:
    WRITERS[path.suffix](path, count)


def measure(path: Path, exit_code: int) -> str:
    command = [sys.executable, "-m", "dsg.cli", "convert", str(path), "-o", str(path.with_name("out.jsonl"))]
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    if os.waitstatus_to_exitcode(status) != exit_code:
        raise SystemExit(f"{' '.join(command)} did not exit with {exit_code}")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000, help="the usual size")
    sizes = [parser.parse_args().rows * factor for factor in (1, 10)]
    # A child starts with its parent's peak memory, so another process makes the files.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as maker:
        print(f"| Format | {sizes[0]:,} examples | {sizes[1]:,} examples |\n|---|---|---|")
        for suffix in WRITERS:
            figures = []
            for count in sizes:
                maker.submit(make, path := Path(folder, f"in{suffix}"), count).result()
                figures.append(measure(path, 0))
            print(f"| `{suffix}` | {' | '.join(figures)} |", flush=True)
        print("\n| Input, in a small gzip file | Refused after |\n|---|---|")
        for name, (suffix, start, unit, mebibytes) in TOO_LARGE.items():
            path = Path(folder, f"in{suffix}.gz")
            member = gzip.compress(unit.encode() * (2**20 // len(unit)))
            path.write_bytes(gzip.compress(start.encode()) + member * mebibytes)
            print(f"| {name} | {measure(path, 2)} |", flush=True)


if __name__ == "__main__":
    main()
