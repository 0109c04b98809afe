"""Choosing context and slots that fit the memory budget."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from scanward.daemon.config.profiles import Profile, all_profiles
from scanward.daemon.config.settings import Config
from scanward.daemon.model.errors import Unavailable

MIB = 1024**2
_SHARE_OF_MACHINE = 0.6
_RUNTIME_BYTES = 256 * MIB
# What the image encoder keeps for each patch. A patch has this side in pixels, and a token stands for this many.
_ENCODER_BYTES_A_PATCH, _PATCH_SIDE, _PATCHES_A_TOKEN = 48 * 1024, 16, 4
_SMALLEST_CONTEXT = 4096
_GPU_SLOTS = 4
# An integrated GPU reports the machine's memory as its own, and has names beyond counting. So these are the others.
_HAS_OWN_MEMORY = re.compile(
    r"NVIDIA (?!Tegra|GB10|Thor)|GeForce|[GR]TX|Quadro|Tesla|Instinct"
    r"|Radeon(?:\(TM\))? (?:RX (?!Vega \d\d? Gr)|PRO W|AI|VII|R9)"
    r"|RADV (?:NAVI|POLARIS|GFX120)|Arc(?:\(TM\))? (?:Pro )?[AB]\d{2,3}",
    re.IGNORECASE,
)
# The CPU in disguise, and GPUs that are slower than the CPU beside them.
_NO_HELP = "llvmpipe|SwiftShader|V3D|Mali"
_DEVICE = re.compile(rf"^\s*(?!BLAS|CPU)(\w+): (?!{_NO_HELP})(.+?) \(\d+ MiB, ([1-9]\d*) MiB free\)", re.MULTILINE)


@dataclass(frozen=True)
class Facts:
    """The sizes, in bytes, that a model's files tell. `weights` includes the projector."""

    weights: int
    kv_bytes_a_token: int
    trained_context: int | None

    @classmethod
    def assumed(cls, weights: int, profile: Profile) -> "Facts":
        """What is known of a model before its files have been read."""
        return cls(weights, profile.cache_kib * 1024, None)


@dataclass(frozen=True)
class Gpu:
    """A graphics card and its free bytes. `device` is what the server calls it."""

    name: str
    free: int
    device: str


@dataclass(frozen=True)
class Plan:
    """How a model is to be loaded, and the bytes that this takes. `working` includes `encoder`."""

    context: int
    slots: int
    weights: int
    cache: int
    encoder: int
    working: int
    total: int
    budget: int
    gpu: str | None

    def __str__(self) -> str:
        place = f"GPU ({self.gpu})" if self.gpu else "CPU"
        return (
            f"{_mib(self.total)} of {_mib(self.budget)} on the {place}: weights {_mib(self.weights)}, "
            f"cache {_mib(self.cache)} for {self.slots} x {self.context} tokens, "
            f"image encoder {_mib(self.encoder)}, other working memory {_mib(self.working - self.encoder)}"
        )


def _mib(size: int) -> str:
    return f"{size // MIB} MiB"


def budget_of(config: Config) -> int:
    """The memory that managed servers may take."""
    return config.memory_budget or default_budget()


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


def cards_in(listing: str) -> list[Gpu]:
    """The graphics cards in llama-server's list of devices."""
    return [Gpu(name, int(free) * MIB, device) for device, name, free in _DEVICE.findall(listing)]


def best_card(cards: list[Gpu]) -> Gpu | None:
    """The one with the most free memory. One with memory of its own wins."""
    return max(cards, key=lambda gpu: (bool(_HAS_OWN_MEMORY.search(gpu.name)), gpu.free), default=None)


def plan(facts: Facts, profile: Profile, concurrency: int | None, budget: int, gpu: Gpu | None) -> Plan:
    """Slots give way first, then context. A CPU gets one slot, since more would only share the same cores."""
    plans = _plans(facts, profile, concurrency or _GPU_SLOTS, min(gpu.free, budget), gpu.name) if gpu else []
    plans += _plans(facts, profile, concurrency or 1, budget, None)
    if fitting := next((each for each in plans if each.total <= each.budget), None):
        return fitting
    smaller = _smaller_model(profile, budget)
    choice = f'set `model = "{smaller}"`, which fits' if smaller else 'set `server = "none"`'
    raise Unavailable(
        f"{profile.name} needs {_mib(plans[-1].total)} and `memory_budget` is {_mib(budget)}. Raise it, or {choice}."
    )


def _plans(facts: Facts, profile: Profile, most_slots: int, room: int, gpu: str | None) -> list[Plan]:
    """Every way to load a model in one place, from the largest to the smallest."""
    full = min(profile.context, facts.trained_context or profile.context)
    shorter = [size for size in (full * 3 // 4, full // 2, full // 4) if size >= _SMALLEST_CONTEXT]
    shapes = [(slots, full) for slots in range(most_slots, 0, -1)] + [(1, size) for size in shorter]
    plans = []
    for slots, context in shapes:
        cache = facts.kv_bytes_a_token * context * slots
        encoder = _ENCODER_BYTES_A_PATCH * _patches_at_once(profile, context)
        working = _RUNTIME_BYTES + encoder
        total = facts.weights + cache + working
        plans.append(Plan(context, slots, facts.weights, cache, encoder, working, total, room, gpu))
    return plans


def _patches_at_once(profile: Profile, context: int) -> int:
    """An encoder that works by tiles holds one at a time, and any other the whole image."""
    if profile.tile:
        return (profile.tile // _PATCH_SIDE) ** 2
    return _PATCHES_A_TOKEN * profile.most_image_tokens(context)


def _smaller_model(too_large: Profile, budget: int) -> str | None:
    """The first model of the same kind that can be downloaded and would fit."""
    for profile in (Profile(**row) for row in all_profiles({}).values()):
        is_other = profile.sees == too_large.sees and profile.name != too_large.name
        if is_other and profile.gigabytes and "gguf" in profile.sources:
            facts = Facts.assumed(round(profile.gigabytes * 1e9), profile)
            if _plans(facts, profile, 1, budget, None)[-1].total <= budget:
                return profile.name
    return None
