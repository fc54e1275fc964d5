"""Fits boosted trees with LightGBM, and stores them as the arrays that `answering/score/trees.py` runs."""

from collections.abc import Sequence
from typing import Any

import lightgbm
import msgspec
import numpy as np
from numpy.typing import NDArray

from pincite.inference.trained import Provenance
from training.saving import save

_USUAL = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 31,
    "max_depth": 8,
    "lambda_l2": 3,
    "feature_fraction": 0.8,
    "use_missing": False,
    "seed": 0,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


def fit_trees(
    table: NDArray[Any], labels: NDArray[Any], rounds: int = 300, groups: Sequence[int] | None = None, **options: Any
) -> lightgbm.Booster:
    """`groups` holds the number of rows of each question, for a ranking objective. Features must be finite."""
    return lightgbm.train(_USUAL | options, lightgbm.Dataset(table.astype(np.float32), labels, group=groups), rounds)


def save_trees(
    name: str, booster: lightgbm.Booster | Sequence[lightgbm.Booster], features: Sequence[str], manifest: Provenance
) -> None:
    """Several boosters are stored as their average."""
    boosters = [booster] if isinstance(booster, lightgbm.Booster) else booster
    nodes: list[list[float]] = []
    depths = [0]

    def add(node: dict[str, Any], depth: int) -> int:
        at = len(nodes)
        nodes.append([0, 0, at, at, node.get("leaf_value", 0) / len(boosters)])
        depths.append(depth)
        if "split_feature" in node:
            children = [add(node[side], depth + 1) for side in ("left_child", "right_child")]
            nodes[at] = [node["split_feature"], node["threshold"], *children, 0]
        return at

    roots = [add(tree["tree_structure"], 0) for one in boosters for tree in one.dump_model()["tree_info"]]
    table = np.array(nodes)
    arrays = {
        "roots": np.array(roots, np.int32),
        "depth": np.array(max(depths)),
        "feature": table[:, 0].astype(np.int32),
        "split": table[:, 1],
        "children": table[:, 2:4].astype(np.int32).ravel(),
        "value": table[:, 4].astype(np.float32),
    }
    save(name, arrays, msgspec.structs.replace(manifest, names=manifest.names | {"features": tuple(features)}))
