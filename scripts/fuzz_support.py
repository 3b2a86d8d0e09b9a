"""Fuzz the number and date parsers, and the audit that rests on them, with atheris.

    python scripts/fuzz_support.py values -max_total_time=60

The other arguments are libFuzzer's. A find is saved as crash-*; turn it into a test in tests/text/ or tests/auditing/.
"""

import math
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["dsg.text", "dsg.support", "dsg.auditing"]):
    from dsg.auditing.concluding import audit_pair
    from dsg.auditing.evidence import Evidence
    from dsg.auditing.facts import facts_of
    from dsg.auditing.verifier.prompts import hints_of, lines_of
    from dsg.data import Example, Triple
    from dsg.text.values import Date, find_values
    from dsg.text.words import Words

# Coverage does not see into regular expressions or word lists, so the fuzzer is handed their words.
WORDS = "1 20 2005 000 May Sept one twenty hundred first million bn th of the century ½ 1/2 ² ٣ 十 万 年 月 日 cm km/s"
WORDS += " in $ € % pm about over out x W H width height born died no not yes without and or by is respectively İ ſ <p>"
WORDS += " 11:30 am noon ft lb oz aged years save off was now free price list sale he male 1960-85"


def check_values(content: bytes) -> None:
    """Values are in order, disjoint and inside the text, with finite amounts and possible dates."""
    words, done = Words(content.decode(errors="replace")), 0
    for value in find_values(words):
        assert done <= value.first < value.stop <= len(words)
        if isinstance(value, Date):
            assert value.readings and all(day.month <= 12 and day.day <= 31 for day in value.readings)
        else:
            assert value.amount is None or math.isfinite(value.amount)
        done = value.stop


def check_pair(content: bytes) -> None:
    """Any text, against any `|relation|tail`s that follow it, gives ordered spans, and a line for each fact."""
    text, *cells = content.decode(errors="replace").split("|")
    triples = tuple(Triple("Oslo Chair", *pair) for pair in zip(cells[::2], cells[1::2], strict=False))
    found = audit_pair(example := Example("1", triples), text)
    cuts = [0, *(cut for span in found.unsupported for cut in span), len(text)]
    assert cuts == sorted(cuts) and 0 <= found.unsupported_share <= 1 and 0 <= found.coverage <= 1
    assert all(0 <= each.start < each.end <= len(text) for each in found.findings)
    evidence = Evidence(facts_of(example), text)
    assert {line.fact for line in lines_of(evidence)} == set(range(len(evidence.facts)))
    assert all(0 <= word < len(evidence.words) for word in hints_of(evidence))


#: Each target's check, and the input to start from.
TARGETS: dict[str, tuple[Callable[[bytes], None], str]] = {
    "values": (
        check_values,
        "On 4th May 2005, 1/2/03 or 2005-00-00: about $1,299.50, two hundred and six, 2 1/4 x -3 cm",
    ),
    "pair": (check_pair, "No pets, 4W x 9H cm, born 4 May 2005|width|4 cm|height_in|9|pets|no|birth|2005-05-04"),
    "shop": (check_pair, "Was $9, now $7: save $2 at 9-5pm, 6 ft 1 in|list price|$9|price|7|opens|9:30|take out|no"),
}


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"usage: {sys.argv[0]} {'|'.join(TARGETS)} [libFuzzer's options]")
    check, seed = TARGETS[sys.argv[1]]
    corpus = Path(tempfile.mkdtemp())
    (corpus / "seed").write_text(seed, encoding="utf-8")
    escaped = ("".join(f"\\x{byte:02x}" for byte in f" {word}".encode()) for word in WORDS.split())
    (dictionary := corpus / "words").write_text("".join(f'"{word}"\n"{word[4:]}"\n' for word in escaped))
    atheris.Setup([sys.argv[0], str(corpus), f"-dict={dictionary}", "-max_len=200", *sys.argv[2:]], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
