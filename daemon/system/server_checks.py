"""What `doctor` finds of the model server's build and of the device that it runs on."""

import re
from collections.abc import Iterator

from scanward.daemon.inference.memory import Plan
from scanward.daemon.system.checkup import Check

_WEIGHTS_ON = re.compile(r"(\w+) model buffer size = +[1-9]")
_LAYERS = re.compile(r"offloaded (\d+)/(\d+) layers to GPU")


def of_build(server_output: list[str], cpuinfo: str) -> Iterator[Check]:
    """llama-server lists the instruction sets that it was built with when it starts."""
    features = [line for line in server_output if "system_info" in line or "system info" in line]
    if features and "avx2" in cpuinfo.split() and not any("AVX2 = 1" in line for line in features):
        text = "llama-server was built without AVX2, which this CPU has. That makes it three to five times slower."
        yield Check("warning", text, "Take it off PATH and out of `program`, and run `scanward models pull`.")


def of_device(server_output: list[str], plan: Plan | None) -> Iterator[Check]:
    """llama-server says where it put the weights, which need not be where it was asked to."""
    output = "\n".join(server_output)
    places = _WEIGHTS_ON.findall(output)
    cards = sorted({place for place in places if not place.startswith(("CPU", "AMX")) and not place.endswith("_Host")})
    layers = _LAYERS.findall(output)
    if cards:
        share = f", with {' of '.join(layers[-1])} layers" if layers else ""
        yield Check("ok", f"llama-server ran on the GPU ({', '.join(cards)}){share}.")
    elif places and plan and plan.gpu:
        fix = "Free the card's memory, and check `args` and the card's driver."
        yield Check("warning", f"llama-server ran on the CPU, though the {plan.gpu} was planned.", fix)
    elif places:
        yield Check("ok", "llama-server ran on the CPU.")


def of_cards(seen_here: list[str], seen_by_service: list[str] | None) -> Iterator[Check]:
    """The service runs in a sandbox, so only the daemon can say what it sees. None means that it is not running."""
    if seen_by_service is None:
        if seen_here:
            text = "The daemon is not running, so it is not known whether the service can use the GPU."
            yield Check("warning", text, "Start it, and run this again.")
        return
    for card in seen_by_service:
        yield Check("ok", f"The service can use the {card}.")
    for card in (card for card in seen_here if card not in seen_by_service):
        fix = "Run `scanward setup` again, which loads the driver before the service and gives it the card's groups."
        yield Check("problem", f"The service cannot see the {card}, though this command can.", fix)
