"""What the small networks for images share: their layers, the training loop, and the way into an ONNX file."""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import onnx
import torch
from torch import Tensor, nn

_RATE = 0.004
_WEIGHT_DECAY = 0.03
_MOMENTUM = 0.95
# As shares of the training: the rate rises at first, and falls to nothing at the end.
_WARM_UP = 0.02
_COOL_DOWN = 0.6
_STEPS_A_CHECKPOINT = 250
# The Newton-Schulz iteration of the Muon optimiser, by Jordan and others (2024).
_ITERATIONS = 5
_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
# This makes a step of Muon as large as a usual one of AdamW, so that both take one rate.
_STEP_SIZE = 0.2


def convolution(inputs: int, outputs: int, stride: int | tuple[int, int] = 1, dilation: int = 1) -> nn.Module:
    """Build a 3 by 3 convolution with its normalisation and its activation."""
    layer = nn.Conv2d(inputs, outputs, 3, stride, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are made orthogonal. PyTorch's own works in 16 bits, which most CPUs are slow at."""

    def __init__(self, matrices: list[nn.Parameter]) -> None:
        super().__init__(matrices, {"lr": _RATE})

    @torch.no_grad()
    def step(self) -> None:
        group = self.param_groups[0]
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM).flatten(1))
            matrix.mul_(1 - group["lr"] * _WEIGHT_DECAY)
            size = group["lr"] * _STEP_SIZE * max(direction.shape) ** 0.5
            matrix.sub_(direction.reshape(matrix.shape), alpha=size)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    first, second, third = _COEFFICIENTS
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ITERATIONS):
        square = matrix @ matrix.T
        matrix = first * matrix + (second * square + third * square @ square) @ matrix
    return matrix


def fit(network: nn.Module, loss_of: Callable[[Random], Tensor], steps: int, checkpoint: Path) -> None:
    """Train a network on one core, or go on from the checkpoint of a run that was stopped.

    `loss_of` draws a batch and gives the network's loss on it. The network's last layer is its `head`.
    """
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last).train()
    optimisers = _optimisers(network)
    parts = [network, *optimisers]
    first = 0
    if checkpoint.exists():
        first, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    losses, started = [], time.monotonic()
    for step in range(first, steps):
        network.zero_grad()
        loss = loss_of(Random(step))
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _rate_at((step + 1) / steps)
            optimiser.step()
        losses.append(loss.item())
        if (step + 1) % _STEPS_A_CHECKPOINT == 0 or step + 1 == steps:
            minutes = (time.monotonic() - started) / 60
            print(f"step {step + 1} of {steps}: loss {sum(losses) / len(losses):.4f}, {minutes:.1f} min", flush=True)
            losses.clear()
            unfinished = checkpoint.with_suffix(".part")
            torch.save((step + 1, [part.state_dict() for part in parts]), unfinished)
            unfinished.replace(checkpoint)
    network.eval()


def _optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    """Give the inner matrices to Muon, and the rest to AdamW."""
    matrices, others = [], []
    for name, weights in network.named_parameters():
        is_a_matrix = weights.ndim > 1 and weights.shape[1] > 2
        if is_a_matrix and not name.startswith("head"):
            matrices.append(weights)
        else:
            others.append(weights)
    return [Muon(matrices), torch.optim.AdamW(others, _RATE, weight_decay=0)]


def _rate_at(progress: float) -> float:
    return _RATE * min(progress / _WARM_UP, 1, (1 - progress) / _COOL_DOWN)


def export(network: nn.Module, example: Tensor, path: Path, facts: dict[str, str]) -> None:
    """Write a trained network, for images of any size. `facts` go into the file's metadata."""
    network.to(memory_format=torch.contiguous_format).eval()
    sides = {"x": {2: "height", 3: "width"}}
    torch.onnx.export(network, (example,), path, input_names=["x"], dynamic_axes=sides, dynamo=False)
    model = onnx.load(path)
    onnx.helper.set_model_props(model, facts)
    onnx.save(model, path)
