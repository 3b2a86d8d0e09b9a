"""One model's training within `dsg train`: the estimator's or the generator's."""

import logging
import math
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from dsg.data import Example, write_records
from dsg.errors import DSGError
from dsg.settings import Schedule
from dsg.training.export import progress
from dsg.training.fairseq_run import run_fairseq, whole_checkpoints

logger = logging.getLogger(__name__)

_CHECKPOINTS = 12
_MOST_UPDATES_UNSAVED = 1000
_TIMED_PAIRS = 2000
# The loss on fewer rows rises and falls with one odd text.
_FEWEST_HELD_OUT = 10


class Pace(NamedTuple):
    """In seconds."""

    start_up: float
    """Before fairseq starts its clock."""
    loading: float
    """From then to the first update: reading and weighing the pairs."""
    update: float


@dataclass(frozen=True)
class Stage:
    name: str
    work: Path
    flags: Sequence[str]
    schedule: Schedule
    environment: Mapping[str, str]

    @property
    def result(self) -> Path:
        """The chosen checkpoint, which exists once the stage is done."""
        return self.work / f"{self.name}.pt"

    def time_updates(self, seconds: float, pairs: Sequence[Example]) -> Pace:
        """Train for about `seconds` on a sample of the pairs, and keep nothing."""
        sample = pairs[:: math.ceil(len(pairs) / _TIMED_PAIRS)]
        write_records(sample, self.work / "data/sample.jsonl")
        flags = [*self._flags(10**9), "--train-subset=sample", "--no-save", "--disable-validation", "--log-interval=1"]
        started, times, clock = time.monotonic(), list[float](), 0.0
        with closing(run_fairseq(flags, self.work / "timing.log", self.environment)) as records:
            for record in records:
                if not times:
                    clock = float(record["wall"])
                times.append(time.monotonic())
                if len(times) > 2 and times[-1] - times[0] > seconds:
                    break
        steady = times[len(times) // 5 :]
        update = (steady[-1] - steady[0]) / (len(steady) - 1)
        return Pace(times[0] - started - clock, max(clock - update, 0) * len(pairs) / len(sample), update)

    def run(self, updates: int, seconds: float | None) -> None:
        """Train, or go on from the newest whole checkpoint. `seconds` is when to stop even if updates remain."""
        folder = self.work / self.name
        flags = [*self._flags(updates), *self._saving(updates), f"--log-interval={max(1, min(updates // 100, 20))}"]
        if seconds:
            flags.append(f"--stop-time-hours={seconds / 3600}")
        best, last = folder / "checkpoint_best.pt", folder / "checkpoint_last.pt"
        finished = False
        if checkpoints := whole_checkpoints(folder):
            logger.info("Resuming the %s from %s.", self.name, checkpoints[0].name)
            done = progress(checkpoints[0])
            # fairseq writes a checkpoint and then copies it to these names. It may have been killed in between.
            # It resumes from `last`.
            for copy in [best] * done.is_best + [last]:
                if copy != checkpoints[0]:
                    shutil.copyfile(checkpoints[0], copy)
            # It also makes an update before it looks whether it should stop.
            finished = done.updates >= updates or done.seconds > (seconds or math.inf)
        if not finished:
            self._follow(flags, updates)

        if last not in whole_checkpoints(folder):
            raise DSGError(f"{last} could not be written. Free some disk space and run the same command again.")
        (best if self.schedule.select != "last" and best.exists() else last).replace(self.result)

    def _follow(self, flags: Sequence[str], updates: int) -> None:
        """Show progress and the time left: as a bar on a terminal, and as a line at each checkpoint."""
        first: tuple[float, int] | None = None
        done, held_out = 0, list[float]()
        shown = logger.isEnabledFor(logging.INFO)
        with tqdm(total=updates, desc=self.name, unit=" updates", leave=False, disable=None if shown else True) as bar:
            for record in run_fairseq(flags, self.work / f"{self.name}.log", self.environment):
                done = int(record.get("num_updates") or record["valid_num_updates"])
                first = first or (time.monotonic(), done)
                bar.update(done - bar.n)
                if "valid_loss" in record:
                    held_out.append(float(record["valid_loss"]))
                    left = (updates - done) * (time.monotonic() - first[0]) / max(done - first[1], 1)
                    bleu = f", BLEU {record['valid_bleu']}" if "valid_bleu" in record else ""
                    bar.clear()
                    message = "%s: %d of %d updates, held-out loss %s%s, %s left"
                    logger.info(
                        message, self.name, done, updates, record["valid_loss"], bleu, tqdm.format_interval(left)
                    )
        if self.name == "generator" and self.schedule.select == "last" and has_turned(held_out, self.work / "data"):
            logger.warning(
                "warning: the held-out loss rose from %.2f to %.2f, so the model is memorising its pairs. "
                "Give it more pairs or fewer --updates, or add --select loss.",
                *(min(held_out), held_out[-1]),
            )
        if done < updates:
            logger.warning(
                "The machine slowed down, so the %s stopped on time at %d of %d updates.", self.name, done, updates
            )

    def _flags(self, updates: int) -> list[str]:
        passed_on = ("lr", "warmup", "decay", "max_tokens", "weight_decay", "clip_norm", "soap")
        return [
            str(self.work / "data"),
            "--task=dsg",
            *self.flags,
            *["--optimizer=dsg_adam", "--lr-scheduler=dsg", f"--max-update={updates}"],
            *self.schedule.as_flags(only=passed_on),
            f"--save-dir={self.work / self.name}",
            *["--num-workers=0", "--data-buffer-size=0", "--distributed-world-size=1"],
        ]

    def _saving(self, updates: int) -> list[str]:
        interval = min(max(updates // _CHECKPOINTS, 20), _MOST_UPDATES_UNSAVED)
        flags = [f"--save-interval-updates={interval}", f"--validate-interval-updates={interval}"]
        flags += [
            "--keep-interval-updates=2",
            "--no-epoch-checkpoints",
            f"--save-interval={10**9}",
            f"--validate-interval={10**9}",
        ]
        if self.schedule.select == "bleu":
            flags += ["--best-checkpoint-metric=bleu", "--maximize-best-checkpoint-metric"]
        return flags


def has_turned(losses: Sequence[float], prepared: Path) -> bool:
    """Whether the last held-out loss is clearly above the lowest, in share and in bits, on enough rows to tell."""
    rose = bool(losses) and losses[-1] > max(1.15 * min(losses), min(losses) + 0.1)
    return rose and len((prepared / "valid.jsonl").read_bytes().splitlines()) >= _FEWEST_HELD_OUT
