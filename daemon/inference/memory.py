"""Choosing context and slots that fit the memory budget."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from scanward.daemon.records.errors import Unavailable

MIB = 1024**2
_SHARE_OF_MACHINE = 0.6
_RUNTIME_BYTES = 256 * MIB
_SMALLEST_CONTEXT = 4096
_GPU_SLOTS = 4
# These report much of the machine's memory as theirs.
_INTEGRATED = re.compile(r"Intel.*(?:UHD|HD Graphics|Iris|\) Graphics)|Radeon(?:\(TM\))? (?:Graphics|Vega|\d{3}M)")
_DEVICE = re.compile(r"^\s*(?!BLAS|CPU)(\w+): (?!llvmpipe)(.+?) \(\d+ MiB, ([1-9]\d*) MiB free\)", re.MULTILINE)


@dataclass(frozen=True)
class Facts:
    """The sizes, in bytes, that a model's files tell."""

    weights: int
    projector: int
    kv_bytes_a_token: int
    trained_context: int | None


@dataclass(frozen=True)
class Gpu:
    """A graphics card and its free bytes. `device` is what the server calls it."""

    name: str
    free: int
    device: str


@dataclass(frozen=True)
class Plan:
    """How a model is to be loaded, and the bytes that this takes."""

    context: int
    slots: int
    weights: int
    cache: int
    working: int
    total: int
    budget: int
    gpu: str | None

    def __str__(self) -> str:
        sizes = [f"{size // MIB} MiB" for size in (self.total, self.budget, self.weights, self.cache, self.working)]
        return (
            f"{sizes[0]} of {sizes[1]} on the {f'GPU ({self.gpu})' if self.gpu else 'CPU'}: weights {sizes[2]}, "
            f"cache {sizes[3]} for {self.slots} x {self.context} tokens, working memory {sizes[4]}"
        )


def default_budget(cgroups: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int:
    """A share of the memory that the machine, or this service's cgroup, has."""
    limits = [psutil.virtual_memory().total]
    files = [cgroups / "memory/memory.limit_in_bytes"]
    with suppress(OSError):
        own = Path(membership.read_text().rpartition("::")[2].strip().lstrip("/"))
        files += [cgroups / group / name for group in (own, *own.parents) for name in ("memory.max", "memory.high")]
    for file in files:
        with suppress(OSError, ValueError):
            limits.append(int(file.read_text()))
    return int(min(limits) * _SHARE_OF_MACHINE)


def largest_gpu(listing: str) -> Gpu | None:
    """The card with the most free memory in llama-server's list of devices. One with memory of its own wins."""
    cards = [Gpu(name, int(free) * MIB, device) for device, name, free in _DEVICE.findall(listing)]
    return max(cards, key=lambda gpu: (not _INTEGRATED.search(gpu.name), gpu.free), default=None)


def plan(facts: Facts, context: int, concurrency: int | None, budget: int, gpu: Gpu | None) -> Plan:
    """Slots give way first, then context. A CPU gets one slot, since more would only share the same cores."""
    context = min(context, facts.trained_context or context)
    weights = facts.weights + facts.projector
    # An image encoder's buffers grow with the encoder, so its file's size stands in for them.
    working = _RUNTIME_BYTES + facts.projector
    contexts = [
        size
        for size in (context, context * 3 // 4, context // 2, context // 4)
        if size >= min(context, _SMALLEST_CONTEXT)
    ]
    places = [(gpu.name, min(gpu.free, budget), concurrency or _GPU_SLOTS)] if gpu else []
    for name, room, most in [*places, (None, budget, concurrency or 1)]:
        for slots, size in [*((count, context) for count in range(most, 1, -1)), *((1, size) for size in contexts)]:
            cache = facts.kv_bytes_a_token * size * slots
            if weights + cache + working <= room:
                return Plan(size, slots, weights, cache, working, weights + cache + working, room, name)
    least = weights + working + facts.kv_bytes_a_token * contexts[-1]
    raise Unavailable(
        f"the model needs {least // MIB} MiB and `memory_budget` is {budget // MIB} MiB. "
        "Raise it, or choose a smaller model."
    )
