"""Storing trained models, each a dataclass of arrays, in one .npz file."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TypeVar

import numpy as np

from scanward.daemon.basics.network import Network
from scanward.daemon.basics.trees import Forest

Model = TypeVar("Model", Forest, Network)


def save_models(path: Path, models: Mapping[str, Model]) -> None:
    """Write some models under their names."""
    arrays = {f"{name}.{part}": array for name, model in models.items() for part, array in vars(model).items()}
    np.savez_compressed(path, **arrays)


def load_models(path: Path, kind: type[Model]) -> dict[str, Model]:
    """Read what `save_models` wrote."""
    with np.load(path) as arrays:
        names = {key.partition(".")[0] for key in arrays}
        return {name: kind(*(arrays[f"{name}.{part.name}"] for part in fields(kind))) for name in names}
