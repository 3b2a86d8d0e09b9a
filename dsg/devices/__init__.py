"""Where the work runs."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

from dsg.errors import DSGError

T = TypeVar("T")
R = TypeVar("R")
Device = str | int | torch.device

# Beyond this many, threads mostly wait for Python's lock.
_MOST_SIDE_BY_SIDE = 4
_MOST_THREADS = 1024


def choose_device(device: Device) -> torch.device:
    """`auto` is the first CUDA GPU if there is one, else the CPU. A number is that GPU, as in torch."""
    name = f"cuda:{device}" if isinstance(device, int) else str(device)
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, number = name.partition(":")
    if name != "cpu" and not (kind == "cuda" and (number or "0").isdecimal()):
        raise DSGError(f"--device cannot be {name!r}. Choose from auto, cpu, cuda and cuda:N.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise DSGError(f"--device {name}: torch sees {torch.cuda.device_count()} GPUs. Use --device cpu or auto.")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether a device has instructions for bfloat16. Emulating them is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on a GPU that has it, which needs no loss scaling. Elsewhere nothing changes."""
    if device.type != "cuda":
        return torch.autocast(device.type, enabled=False)
    with torch.cuda.device(device):  # torch asks the current GPU.
        return torch.autocast("cuda", torch.bfloat16, enabled=has_bfloat16(device))


def use_threads(count: int | None) -> None:
    """Set torch's CPU threads, or leave its default of one a core."""
    if count is not None:
        if not 1 <= count <= _MOST_THREADS:
            raise DSGError(f"--threads cannot be {count}. It must be at least 1, and at most {_MOST_THREADS}.")
        torch.set_num_threads(count)


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """`use_threads`, until the block ends."""
    before = torch.get_num_threads()
    use_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def side_by_side(work: Callable[[T], R], items: Sequence[T], device: torch.device) -> list[R]:
    """`map`, with torch's CPU threads divided among the items. Small operations gain little from sharing them."""
    threads = torch.get_num_threads()
    workers = min(threads, len(items), _MOST_SIDE_BY_SIDE)
    if device.type != "cpu" or workers < 2:
        return list(map(work, items))
    with using_threads(threads // workers), ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, items))
