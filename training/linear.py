"""Fits the logistic regressions that `answering/score/linear.py` runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from pincite.inference.trained import Provenance
from training.saving import save

Rows = Sequence[tuple[Mapping[str, float], bool]]
_STRENGTH = 0.3


def fit(rows: Rows) -> NDArray[Any]:
    """The bias, then a weight for each feature."""
    model = LogisticRegression(C=_STRENGTH, max_iter=1000)
    model.fit([list(features.values()) for features, _ in rows], [is_right for _, is_right in rows])
    return np.concatenate([model.intercept_, model.coef_[0]])


def held_out_chances(rows: Rows) -> NDArray[Any]:
    table, labels = [list(features.values()) for features, _ in rows], [is_right for _, is_right in rows]
    return cross_val_predict(LogisticRegression(C=_STRENGTH, max_iter=1000), table, labels, method="predict_proba")[
        :, 1
    ]


def save_linear(name: str, parts: Mapping[str, Rows], manifest: Provenance) -> None:
    names = {part: tuple(rows[0][0]) for part, rows in parts.items()}
    save(name, {part: fit(rows) for part, rows in parts.items()}, msgspec.structs.replace(manifest, names=names))
