"""`dsg serve` under load on loopback: whether any reply is lost or mixed up, its memory, and its latencies.

    python -m benchmarks.timing.serving [--clients 32] [--rounds 2] [--requests 64] [--model MODEL] [--no-verify]

Each client sends its next request as soon as it has a reply, and one request in four goes to /generate. The records are
the verifier's gate cases. No two requests are alike, so the verifier's cache answers none. The baseline is one client,
and the same calls in Python with no server. Those calls also give the right reply for a sample of the requests.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import psutil
import requests
from tabulate import tabulate

import dsg
from benchmarks.audit.cases import cases
from benchmarks.command import run
from dsg.data.objects import decode_json

COMPARED, WARMING = 32, 16


class Call(NamedTuple):
    route: str
    record: dict[str, Any]


class Outcome(NamedTuple):
    call: Call
    reply: dict[str, Any] | None
    seconds: float

    @property
    def is_mixed_up(self) -> bool:
        """Each record has an id of its own, and a fact that holds it, which a written text must give."""
        (route, record), reply = self.call, self.reply
        if reply is None:
            return False
        is_own_text = reply["text"] == record["text"] if route == "check" else record["id"] in reply["text"]
        return not (is_own_text and reply["id"] == record["id"])


def endless_calls() -> Iterator[Call]:
    records = [each for each in cases("gate") if "data" in each]
    for number, at in enumerate(np.random.default_rng(0).integers(len(records), size=10**6)):
        key = f"R{number:06}"
        record = {"id": key, "data": records[at]["data"] | {"reference": key}, "text": records[at]["text"]}
        yield Call("generate" if number % 4 == 3 else "check", record)


@contextmanager
def server(*arguments: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "dsg.cli", "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr:
                if found := re.match(r"Serving on (\S+),", line):
                    break
                print(line, end="", file=sys.stderr)
            else:
                raise dsg.DSGError("The server did not start.")
            threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
            yield found[1], psutil.Process(process.pid)
        finally:
            process.terminate()
            process.wait()


@cache
def session_of(thread: int) -> requests.Session:
    return requests.Session()


def over_http(url: str, call: Call) -> Outcome:
    started, reply = time.perf_counter(), None
    try:
        response = session_of(threading.get_ident()).post(f"{url}/{call.route}", json=call.record, timeout=600)
        response.raise_for_status()
        reply = response.json()
    except requests.RequestException as error:
        print(error, file=sys.stderr)
    return Outcome(call, reply, time.perf_counter() - started)


def in_python(auditor: dsg.Auditor, writer: dsg.Writer, call: Call) -> Outcome:
    started, record = time.perf_counter(), decode_json(json.dumps(call.record), "the call", 1)  # 4.0 keeps its zero.
    reply = auditor.check(record).to_record() if call.route == "check" else writer.write(record)
    return Outcome(call, reply, time.perf_counter() - started)


def measured(name: str, ask: Any, calls: Sequence[Call], clients: int, process: psutil.Process) -> tuple[list, dict]:
    """The outcomes, and their row of the table. CPU time and memory are those of `process`."""
    started, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(clients) as pool:
        outcomes = list(pool.map(ask, calls))
    row = {"Run": name, "Requests": len(calls), "A second": f"{len(calls) / (time.perf_counter() - started):.1f}"}
    row["CPU ms each"] = f"{1000 * (sum(process.cpu_times()[:2]) - cpu) / len(calls):.0f}"
    for route in ("check", "generate"):
        times = np.percentile([1000 * each.seconds for each in outcomes if each.call.route == route], [50, 95, 100])
        row[f"/{route} ms: median / 95% / most"] = " / ".join(f"{each:,.0f}" for each in times)
    row["Lost"] = sum(each.reply is None for each in outcomes)
    row["Mixed up"] = sum(each.is_mixed_up for each in outcomes)
    return outcomes, row | {"MB after": f"{process.memory_info().rss / 1e6:.0f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--requests", type=int, default=64, help="in each round")
    parser.add_argument("--model", default="template", help="a writer that says every fact")
    parser.add_argument("--no-verify", action="store_true")
    args = parser.parse_args()
    calls, rows, loaded = endless_calls(), [], []
    first = [next(calls)._replace(route="generate") for _ in range(WARMING)]  # Some libraries load on first use.
    print(f"{os.cpu_count()} cores, with a load of {psutil.getloadavg()[0]:.1f} from other work.\n")
    with server(args.model, "--no-verify" if args.no_verify else "--verify") as (url, process):
        list(map(ask := partial(over_http, url), first))
        runs = [("1 client", 1, COMPARED)] + [(f"{args.clients} clients", args.clients, args.requests)] * args.rounds
        for name, clients, count in runs:
            loaded, row = measured(name, ask, [next(calls) for _ in range(count)], clients, process)
            rows.append(row)
            print(f"{len(rows)} of {len(runs)} runs: {row}", file=sys.stderr)
    verify, sample = not args.no_verify, loaded[:COMPARED]
    ask = partial(in_python, dsg.Auditor(verify=verify), dsg.Writer(args.model, verify=verify))
    list(map(ask, first))
    right, row = measured("In Python", ask, [each.call for each in sample], 1, psutil.Process())
    print(tabulate([row, *rows], "keys", "github"))
    differing = sum(served.reply != own.reply for served, own in zip(sample, right, strict=True))
    print(f"\n{differing} of {len(sample)} replies under load differ from those in Python.")
    sys.exit(bool(differing or any(each["Lost"] or each["Mixed up"] for each in rows)))


if __name__ == "__main__":
    run(main)
