"""`dsg train`: subwords, estimator, generator and export, in a work folder that lets a broken run resume."""

import hashlib
import json
import logging
import math
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from dsg.auditing.opening import default_verifier, open_verifier
from dsg.auditing.verifier.seam import Verifier
from dsg.data import Example, Source, read_examples
from dsg.data.amr import mostly_amr
from dsg.data.example import pairs
from dsg.data.keywords import COLUMN_KEYWORDS, ColumnChoice, take_columns
from dsg.data.records import to_record
from dsg.devices import Device, choose_device, using_threads
from dsg.errors import DSGError, checked
from dsg.features.amr_gloss import GlossFeaturiser
from dsg.features.featuriser import Featuriser
from dsg.files import StrPath, check_output_folder
from dsg.files.stored import read_stored, write_stored
from dsg.generating import model_folder
from dsg.generating.assets import Assets
from dsg.generating.model import Model
from dsg.settings import GROUPS, Schedule, Settings, names_of
from dsg.training.cleaning import MOST_VERIFIED, Verifying
from dsg.training.corpus import Corpus, read_corpus
from dsg.training.curation import cleaned, taught
from dsg.training.export import ESTIMATOR_ARCH, export
from dsg.training.fairseq_run import only_gpu
from dsg.training.prepare import write_prepared
from dsg.training.presets import DEFAULT, FEW_PAIRS, for_amr, preset_settings, sets_network
from dsg.training.stage import Stage
from dsg.training.teacher import open_teacher

logger = logging.getLogger(__name__)

# Released versions gave the file this name, and their unfinished runs still resume.
_STATE, _VERSION = "plan.json", 1
_TAUGHT = "teacher-texts"
_KEPT = ("lock", _TAUGHT)
_ESTIMATOR_SHARE, _VERIFIER_SHARE = 0.06, 0.2
_VERIFIED_AN_UPDATE = 8
_FEWEST_PAIRS = 400
_SHOWING_PROGRESS = 32
# Of the time that is left, what the timed updates should fill. The rest is for checkpoints and slow spells.
_UPDATES_SHARE = 0.92
# Otherwise glibc hands a backbone's large tensors back to the system, and pays for fresh pages in every update.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**31)}


class _RunState(msgspec.Struct):
    """The length of each stage, kept so that a resumed run trains as long as the first would have."""

    fingerprint: str
    updates: dict[str, int] = {}
    seconds: dict[str, float] = {}


@checked(passes_on=[*names_of(*GROUPS.values()), *COLUMN_KEYWORDS])
def train(
    data: Source,
    output: StrPath,
    *,
    valid: Source | None = None,
    preset: str | None = None,
    teacher: Any = None,
    examples: Any = None,
    instructions: str | None = None,
    tries: int | None = None,
    verifier: Any = None,
    model_name: str | None = None,
    updates: int | None = None,
    minutes: float | None = None,
    seed: int = 1,
    columns: ColumnChoice = None,
    device: Device = "auto",
    threads: int | None = None,
    overwrite: bool = False,
    **overrides: Any,
) -> Model:
    """Train a generator and write its model folder. Other keywords override the preset's settings.

    `minutes` is a budget for the whole call, bar the time that a `teacher` takes to write its texts. That is a model
    or a language model, which takes `examples`, `instructions` and `tries` as in `dsg.generate`.
    Without a `preset` it is `hvmha`, or `pretrained` for few pairs if nothing sets the length or the network.
    Calling again with the same arguments resumes an interrupted run.
    """
    started = time.monotonic()
    columns = take_columns(columns, overrides)
    settings = _overridden(preset_settings(DEFAULT if preset is None else preset), overrides)
    _check_numbers(updates, minutes, threads, seed)
    check_output_folder(output, model_folder.FILES, overwrite)
    work = Path(f"{Path(output).resolve()}.training")
    choose_device(device)
    asking = {"examples": examples, "instructions": instructions, "tries": tries}
    asking |= {"model_name": model_name, "verifier": verifier}
    mentor = open_teacher(teacher, asking, columns, device, threads)
    columns, model_name = mentor.columns if mentor else columns, asking["model_name"]
    corpus = read_corpus(data, valid, columns, taught=mentor is not None)
    if preset is None:
        is_open = all(each is None for each in (updates, minutes, teacher)) and not sets_network(overrides)
        preset = _usual_preset(corpus) if is_open else DEFAULT
        settings = _overridden(preset_settings(preset), overrides)
    if amr := mostly_amr(corpus.splits[0]):
        settings = _overridden(for_amr(preset_settings(preset), settings.model.backbone_views), overrides)
        if verifier is not None:
            raise DSGError("A verifier reads facts, and the edges of AMR graphs are none. Leave out --verifier.")
    if verifier is not None and teacher is None and not settings.data.clean:
        raise DSGError("--verifier is for cleaning and for a --teacher, and this run has neither. Add --clean.")
    if model_name and verifier is None:
        raise DSGError("--model-name names a model on a server. Give its URL with --teacher or --verifier.")
    stages = _stages(work, preset, settings, seed, device, threads)
    verifier_name = os.fspath(verifier) if isinstance(verifier, str | os.PathLike) else verifier is not None
    verifier_name = f"{verifier_name} {model_name}" if model_name else verifier_name
    mentor_name = mentor.name(verifier_name) if mentor else ""
    helpers = [mentor_name or False, verifier_name]

    try:
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout as error:
        raise DSGError(
            f"Another `dsg train` is writing {output}. Wait for it, or choose another output path."
        ) from error
    with lock:
        state = _open_state(work, _fingerprint(corpus.splits, settings, updates, minutes, seed, helpers), overwrite)
        if not Assets.are_in(work / "data"):
            try:
                with using_threads(threads):
                    cleans = settings.data.clean and (settings.search.verify or verifier is not None)
                    opened = None
                    if verifier is not None:
                        opened = open_verifier(verifier, model_name=model_name, device=device, threads=threads)
                    elif not amr and (cleans or mentor):
                        opened = default_verifier(bool(mentor or overrides.get("verify")), threads)
                    verifying = _verifying(opened, settings, updates, minutes) if opened and cleans else None
                    corpus = cleaned(corpus, settings.data, verifying)
                    if mentor:
                        before = time.monotonic()
                        corpus = taught(corpus, mentor, opened, work / _TAUGHT / mentor_name, settings.data.most_pairs)
                        started += (taken := time.monotonic() - before)
                        logger.info("The teacher took %.1f minutes.", taken / 60)
                write_prepared(_with_short_validation(corpus, settings), work / "data", settings.data, settings.model)
            except DSGError:
                # Mended data must not be taken for another run's. Only a teacher's texts are worth keeping.
                _clear(work) if (work / _TAUGHT).exists() else shutil.rmtree(work)
                raise
        everything = pairs(read_examples(work / "data/train.jsonl"))
        if not settings.data.backbone and len(everything) < _FEWEST_PAIRS:
            logger.warning(
                "warning: a model that starts from nothing mostly memorises so few pairs (%d), and garbles new data. "
                "Use --preset pretrained, or `dsg generate template`, which needs no training.",
                len(everything),
            )
        tokens = _tokens_in_epoch(everything, Assets.load(work / "data"), settings.model.amr_gloss)
        for stage in stages:
            if stage.name not in state.updates:
                state.updates[stage.name] = _length(stage, tokens, updates)
                if minutes:
                    _fit(state, stage, everything, 60 * minutes, started + 60 * minutes)
                write_stored(work / _STATE, state, _VERSION)
            if not stage.result.exists():
                logger.info("Training the %s for %d updates.", stage.name, state.updates[stage.name])
                stage.run(state.updates[stage.name], state.seconds.get(stage.name))
        export(stages[-1].result, output, data=work / "data", overwrite=overwrite)
    shutil.rmtree(work)
    logger.info("Wrote %s after %.1f minutes.", output, (time.monotonic() - started) / 60)
    return model_folder.load(output, device)


def _usual_preset(corpus: Corpus) -> str:
    if (count := len(pairs(corpus.sources[0][1]))) >= FEW_PAIRS:
        return DEFAULT
    message = (
        "Taking --preset pretrained, since %s pairs are too few to learn a language from. --preset %s overrides that."
    )
    logger.warning(message, f"{count:,}", DEFAULT)
    return "pretrained"


def _overridden(preset: Settings, overrides: dict[str, Any]) -> Settings:
    settings = preset.updated(overrides)
    if overrides.get("epochs") and not overrides.get("most_updates"):  # A preset's low cap would undo the flag.
        settings = settings.updated({"most_updates": max(settings.schedule.most_updates, Schedule.most_updates)})
    settings.check()
    return settings


def _verifying(verifier: Verifier, settings: Settings, updates: int | None, minutes: float | None) -> Verifying:
    """A short run verifies fewer pairs."""
    most = min(
        MOST_VERIFIED, settings.data.most_pairs or MOST_VERIFIED, _VERIFIED_AN_UPDATE * (updates or MOST_VERIFIED)
    )
    return Verifying(verifier, most, _VERIFIER_SHARE * 60 * minutes if minutes else math.inf)


def _with_short_validation(corpus: Corpus, settings: Settings) -> Corpus:
    """A backbone reads the held-out pairs at every checkpoint, slowly. Where they only show progress, a few will do."""
    train, valid = corpus.splits
    if not settings.data.backbone or settings.schedule.select != "last" or len(valid) <= _SHOWING_PROGRESS:
        return corpus
    few = valid[:: math.ceil(len(valid) / _SHOWING_PROGRESS)]
    logger.info("Measuring progress on %d of the %d validation rows.", len(few), len(valid))
    return corpus._replace(splits=[train, few])


def _check_numbers(updates: int | None, minutes: float | None, threads: int | None, seed: int) -> None:
    if updates is not None and minutes is not None:
        raise DSGError("Give --updates or --minutes, not both.")
    for name, value in {"updates": updates, "minutes": minutes, "threads": threads}.items():
        if value is not None and not 0 < value < math.inf:
            raise DSGError(f"--{name} cannot be {value}. It must be above 0.")
    if not 0 <= seed < 2**31:
        raise DSGError(f"--seed cannot be {seed}. It must be from 0 to {2**31 - 1}.")


def _stages(work: Path, preset: str, settings: Settings, seed: int, device: Device, threads: int | None) -> list[Stage]:
    where = choose_device(device)
    common = [f"--seed={seed}", *["--cpu"] * (where.type == "cpu")]
    environment = {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)} if threads else {}
    environment |= only_gpu(where.index or 0) if where.type == "cuda" else {}
    environment |= _KEEP_FREED_MEMORY if settings.data.backbone else {}
    flags = [f"--arch={preset.replace('-', '_')}", "--criterion=dsg", *common]
    flags += [flag for group in (settings.model, settings.loss, settings.search) for flag in group.as_flags()]
    stages = []
    if settings.model.needs_estimator:
        own = [f"--arch={ESTIMATOR_ARCH}", f"--criterion={ESTIMATOR_ARCH}", *common, *settings.estimator.as_flags()]
        stages.append(Stage("estimator", work, own, settings.estimator_schedule, environment))
        flags.append(f"--estimator={stages[0].result}")
    return [*stages, Stage("generator", work, flags, settings.schedule, environment)]


def _fingerprint(splits: Sequence[list[Example]], *choices: Any) -> str:
    digest = hashlib.sha256(repr((choices, list(map(len, splits)))).encode())
    for split in splits:
        for example in split:
            digest.update(json.dumps(to_record(example), default=str).encode())
    return digest.hexdigest()


def _open_state(work: Path, fingerprint: str, overwrite: bool) -> _RunState:
    if (work / _STATE).exists():
        if (state := read_stored(work / _STATE, _RunState, _VERSION)).fingerprint == fingerprint:
            return state
        if not overwrite:
            raise DSGError(
                f"{work} holds an unfinished run with other data or settings. "
                "Repeat that command to resume it, or add --overwrite to start again."
            )
        _clear(work)
    elif foreign := [path.name for path in work.iterdir() if path.name not in _KEPT and not path.name.endswith(_STATE)]:
        raise DSGError(f"{work} is needed as a work folder, but holds {foreign[0]}. Choose another output path.")
    write_stored(work / _STATE, state := _RunState(fingerprint), _VERSION)
    return state


def _clear(work: Path) -> None:
    for path in work.iterdir():
        if path.name not in _KEPT:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _tokens_in_epoch(everything: Sequence[Example], assets: Assets, glossed: bool) -> float:
    """Estimated from an even sample, counting the longer side of each pair as batching does."""
    featuriser = (GlossFeaturiser if glossed else Featuriser)(assets.tokenizer, assets.wording)
    sample = everything[:: 1 + len(everything) // 500]
    lengths = [max(len(featuriser(pair)["tokens"]), len(assets.tokenizer.encode(pair.texts[0]).ids)) for pair in sample]
    return sum(lengths) / len(sample) * len(everything)


def _length(stage: Stage, tokens: float, updates: int | None) -> int:
    """The updates that the preset's epochs come to, or that were asked for. The estimator never gets more than that."""
    schedule: Schedule = stage.schedule
    usual = schedule.epochs * math.ceil(tokens / schedule.max_tokens)
    usual = min(max(usual, schedule.fewest_updates), schedule.most_updates)
    if updates is None:
        return usual
    return updates if stage.name == "generator" else min(usual, updates)


def _fit(state: _RunState, stage: Stage, everything: Sequence[Example], budget: float, deadline: float) -> None:
    """Fix a stage's updates by timing a few. The generator gets all the time that is left."""
    pace = stage.time_updates(min(max(0.012 * budget, 1.0), 20) / (1 if stage.name == "generator" else 4), everything)
    if stage.name == "generator":
        seconds = deadline - time.monotonic() - pace.start_up - pace.loading - 2
        if seconds >= 0.1 * budget:
            state.seconds[stage.name] = pace.loading + seconds
        else:  # The clock could stop it before its first updates.
            logger.warning("Start-up takes most of --minutes here, so the run will go over. Give it more.")
            seconds = 0.1 * budget
        state.updates[stage.name] = max(1, int(_UPDATES_SHARE * seconds / pace.update))
    else:
        state.updates[stage.name] = max(1, min(state.updates[stage.name], int(_ESTIMATOR_SHARE * budget / pace.update)))
