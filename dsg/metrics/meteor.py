"""METEOR 1.5 (Denkowski and Lavie 2014), by its authors' Java program, which the `meteor` extra brings."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from dsg.data import Example
from dsg.errors import DSGError, import_extra
from dsg.metrics.base import Array, Column, ReferenceMetric, Setting, ratio

# The program's English parameters. It aligns each sentence, and its formula is applied here to resampled sums.
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_STAGE_WEIGHTS = (1.0, 0.6, 0.8, 0.6)


class Meteor(ReferenceMetric):
    """Exact, stem, synonym and paraphrase matches, pooled over the corpus."""

    columns = (Column("meteor", "METEOR", ".3f"),)
    # In (output, reference) pairs: words, function words, and for each stage matched content and function words.
    # Then the chunks, and a pair of matched words.
    width = 23

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        jar = Path(import_extra("pycocoevalcap.meteor", "meteor").__path__[0], "meteor-1.5.jar")
        java = shutil.which("java")
        if java is None:
            raise DSGError("METEOR 1.5 needs Java, and `java` is not on the PATH. Install a Java runtime.")
        self._command = [java, "-Xmx2G", "-Dfile.encoding=UTF-8", "-jar", str(jar), "-", "-", "-stdio", "-l", "en"]

    def statistics(self, runs: Sequence[Sequence[str | None]]) -> Array:
        pipe = subprocess.PIPE
        with subprocess.Popen([*self._command, "-norm"], stdin=pipe, stdout=pipe, encoding="utf-8") as self._java:
            return super().statistics(runs)

    def compare(self, example: Example, references: list[str], outputs: list[str]) -> Iterator[Sequence[float]]:
        assert self._java.stdin and self._java.stdout
        request = " ||| ".join(["SCORE", *map(self._field, references)])
        for output in outputs:
            print(request, "|||", self._field(output), file=self._java.stdin, flush=True)
            reply = self._java.stdout.readline().split()
            if len(reply) != self.width:
                raise DSGError(f"METEOR stopped at example {example.id}. Java's own message is above.")
            counts = [float(count) for count in reply]
            # A sentence that matches whole, in one chunk, is not fragmented at all.
            if counts[-3:] == [1, *counts[:2]]:
                counts[-3] = 0
            yield counts

    def scores(self, totals: Sequence[float]) -> Sequence[float]:
        precision, recall = _weighted_share(totals[0:20:2]), _weighted_share(totals[1:20:2])
        mean = ratio(precision * recall, _ALPHA * precision + (1 - _ALPHA) * recall)
        fragmentation = ratio(totals[20], (totals[21] + totals[22]) / 2)
        return [mean * (1 - _GAMMA * fragmentation**_BETA)]

    def signature(self) -> str:
        return "meteor:1.5"

    def _field(self, text: str) -> str:
        # Bars separate the fields of a request.
        return " ".join(self.protocol.words(text.replace("|", " ")))


def _weighted_share(side: Sequence[float]) -> float:
    words, function_words, *stages = side
    matched = sum(
        weight * (_DELTA * content + (1 - _DELTA) * function)
        for weight, content, function in zip(_STAGE_WEIGHTS, stages[0::2], stages[1::2], strict=True)
    )
    return ratio(matched, _DELTA * (words - function_words) + (1 - _DELTA) * function_words)
