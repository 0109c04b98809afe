"""Training a small network that picks one row of each case, with PyTorch."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from scanward.daemon.basics.network import Network

Floats = NDArray[np.float64]

_HIDDEN_UNITS = 64
_EPOCHS = 7
_CASES_A_STEP = 32
_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.05
# So many of the measurements are hidden at each step, since real pages lack signs that made ones always have.
_DROPOUT = 0.2
# A rare measurement is not scaled up by more than this share of its largest value allows.
_LEAST_SPREAD = 0.2
# At the start, "none" is likelier than any row.
_FIRST_SCORE = -2.0
_SCORE_LIMIT = 30


def fit_network(table: Any, names: list[str], case: NDArray[np.int64], merit: Floats, weight: Floats) -> Network:
    """Train on a sparse table. The arguments are those of `boosting.fit_choices`."""
    torch.set_num_threads(1)
    torch.manual_seed(1)
    rows = torch.from_numpy(table.toarray())
    lowest, highest, mean = rows.amin(0), rows.amax(0), rows.mean(0)
    spread = torch.maximum(rows.std(0), _LEAST_SPREAD * torch.maximum(highest, -lowest)).clamp(min=1e-6)
    rows.sub_(mean).div_(spread)
    inner, outer = torch.nn.Linear(len(names), _HIDDEN_UNITS), torch.nn.Linear(_HIDDEN_UNITS, 1)
    torch.nn.init.constant_(outer.bias, _FIRST_SCORE)
    layers = torch.nn.Sequential(torch.nn.Dropout(_DROPOUT), inner, torch.nn.ReLU(), outer)
    _optimise(layers, rows, np.bincount(case), torch.from_numpy(merit).float(), weight)
    # The scaling of the measurements becomes a part of the first layer.
    weights = inner.weight.T / spread[:, None]
    parts = (lowest, highest, weights, inner.bias - mean @ weights, outer.weight[0], outer.bias)
    return Network(np.array(names), *(part.detach().numpy() for part in parts))


def _optimise(
    layers: torch.nn.Module, rows: torch.Tensor, sizes: NDArray[np.int64], merit: torch.Tensor, weight: Floats
) -> None:
    """Draw cases by their `weight`, and raise the probability of their right rows. `sizes` count each case's rows."""
    starts = np.cumsum(sizes) - sizes
    steps = _EPOCHS * len(sizes) // _CASES_A_STEP
    optimiser = torch.optim.AdamW(layers.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=steps)
    for cases in np.random.default_rng(1).choice(len(sizes), (steps, _CASES_A_STEP), p=weight / weight.sum()):
        drawn = torch.from_numpy(np.concatenate([starts[case] + np.arange(sizes[case]) for case in cases]))
        owner = torch.from_numpy(np.repeat(np.arange(_CASES_A_STEP), sizes[cases]))
        optimiser.zero_grad()
        _loss(layers(rows[drawn])[:, 0], merit[drawn], owner).backward()
        optimiser.step()
        schedule.step()


def _loss(scores: torch.Tensor, merit: torch.Tensor, owner: torch.Tensor) -> torch.Tensor:
    """Give the mean negative log probability of what is right. "None" scores 0, and is right where no row is."""

    def by_case(values: torch.Tensor) -> torch.Tensor:
        return torch.zeros(_CASES_A_STEP).index_add(0, owner, values)

    odds = scores.clamp(-_SCORE_LIMIT, _SCORE_LIMIT).exp()
    right = torch.where(by_case(merit) > 0, by_case(odds * merit), 1)
    return (torch.log(1 + by_case(odds)) - torch.log(right)).mean()
