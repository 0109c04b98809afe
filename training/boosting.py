"""Training boosted trees with LightGBM, and turning them into the arrays that Scanward ships."""

from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from scanward.daemon.basics.trees import Forest

Floats = NDArray[np.float64]

_SETTINGS = {"verbose": -1, "deterministic": True, "force_col_wise": True, "seed": 1, "num_threads": 1, "max_bin": 31}
_SETTINGS |= {"learning_rate": 0.1, "num_leaves": 16, "max_depth": 7, "feature_fraction": 0.3, "lambda_l2": 3}
_SETTINGS |= {"min_data_in_leaf": 10, "min_sum_hessian_in_leaf": 0.3, "max_delta_step": 3}


def fit_choices(
    table: Any,
    names: list[str],
    case: NDArray[np.int64],
    merit: Floats,
    weight: Floats,
    rounds: int,
    changed: dict[str, Any] | None = None,
) -> Forest:
    """Trees that pick one row of each `case`, or none. A right row has a `merit` of up to 1; `weight` is by case."""
    cases, settings = len(weight), _SETTINGS | (changed or {})

    def objective(scores: Floats, _: object) -> tuple[Floats, Floats]:
        odds = np.exp(np.clip(scores, -30, 30))
        share = odds / (1 + np.bincount(case, odds, cases))[case]
        earned = odds * merit
        wanted = earned / np.maximum(np.bincount(case, earned, cases), 1e-300)[case]
        return (share - wanted) * weight[case], np.maximum(share * (1 - share), 1e-6) * weight[case]

    start = -np.log(np.mean(np.bincount(case)) + 1)
    data = lightgbm.Dataset(table, init_score=np.full(len(case), start), params=settings)
    return _forest(lightgbm.train(settings | {"objective": objective}, data, rounds), names, start)


def _forest(booster: lightgbm.Booster, names: list[str], start: float) -> Forest:
    used: dict[str, int] = {}
    nodes: list[tuple[int, float, int, int, float]] = []

    def add(node: dict[str, Any]) -> int:
        at = len(nodes)
        nodes.append((0, 0, at, at, node.get("leaf_value", 0)))
        if "split_feature" in node:
            column = used.setdefault(names[node["split_feature"]], len(used))
            nodes[at] = (column, node["threshold"], add(node["left_child"]), add(node["right_child"]), 0)
        return at

    trees = [{"leaf_value": start}, *(tree["tree_structure"] for tree in booster.dump_model()["tree_info"])]
    roots = np.array([add(tree) for tree in trees], np.int32)
    kinds = (np.int32, np.float32, np.int32, np.int32, np.float32)
    parts = (np.array(part, kind) for part, kind in zip(zip(*nodes, strict=True), kinds, strict=True))
    return Forest(np.array(list(used)), roots, *parts)


def fit_logistic(table: Floats, is_right: Floats, prior: Floats, stiffness: float) -> Floats:
    """Weights that are drawn towards a `prior`, so that few cases change little."""
    weights = prior.copy()
    for _ in range(50):
        chance = 1 / (1 + np.exp(-table @ weights))
        slope = table.T @ (chance - is_right) + stiffness * (weights - prior)
        curvature = (table.T * chance * (1 - chance)) @ table + stiffness * np.eye(len(prior))
        weights -= 0.5 * np.linalg.solve(curvature, slope)
    return weights
