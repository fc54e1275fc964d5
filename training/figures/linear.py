"""Fits the linear models over words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from pincite.answering.question.figures import phrasing
from pincite.answering.score.figure_features import HEADS
from pincite.answering.score.figure_reader import QUESTION_HEADS, asking, offering, overlap
from pincite.inference.trained import Arrays
from training.encoders import Group

_LEAST_WEIGHT = 0.02
_NEVER = -8.0


def fit_readers(groups: Sequence[Group], held_out: Sequence[int | None]) -> list[Arrays]:
    """One for each fold that is left out."""
    asked = list(
        {group.question: group for group in groups if group.pairs[0].classes and not group.pairs[0].text}.values()
    )
    seen = Counter(phrase for group in asked for phrase in phrasing(group.question))
    phrases = {phrase: at for at, phrase in enumerate(sorted(p for p, count in seen.items() if count > 2))}
    questions = _table([dict.fromkeys(phrasing(group.question), 1.0) for group in asked], phrases)
    pairs = list({(g.question, p.text): (g, p) for g in groups for p in g.pairs if p.relevant is not None}.values())
    # A cross is worth a weight only if it leads to an answer for more than one question.
    crosses = Counter(
        (t, key) for g, p in pairs if p.relevant for t in asking(g.question) for key in offering(p.text)[0]
    )
    kept: dict[str, set[str]] = {}
    for (term, key), count in crosses.items():
        if count > (3 if key.startswith("r:") else 1):
            kept.setdefault(term, set()).add(key)

    def row(question: str, text: str) -> dict[str, float]:
        own, keys = asking(question), offering(text)[0]
        found = {f"{t}|{key}": share for t, share in own.items() if t in kept for key in kept[t].intersection(keys)}
        return found | {f"*|{name}": value for name, value in overlap(own, text).items()}

    names = [f"{term}|{key}" for term in sorted(kept) for key in sorted(kept[term])]
    names += sorted({f"*|{name}" for _, pair in pairs for name in overlap({}, pair.text)})
    table = _table((row(group.question, pair.text) for group, pair in pairs), {n: at for at, n in enumerate(names)})
    labels, folds = np.array([pair.relevant for _, pair in pairs]), np.array([group.fold for group, _ in pairs])
    found = []
    for fold in held_out:
        model = LogisticRegression(
            C=0.3, solver="liblinear", dual=True, fit_intercept=False, max_iter=25, tol=0.1, random_state=0
        )
        weights = model.fit(table[folds != fold], labels[folds != fold]).coef_[0]
        is_kept = abs(weights) > _LEAST_WEIGHT
        classes = np.hstack([_head(head, asked, questions, fold) for head in QUESTION_HEADS])
        arrays = {"pairs": np.array(names)[is_kept], "weights": weights[is_kept].astype(np.float16)}
        found.append(
            arrays | {"phrases": np.array(list(phrases)), "classes": np.round(classes * 64).astype(np.float16) / 64}
        )
    return found


def _head(head: str, asked: Sequence[Group], questions: csr_matrix, fold: int | None) -> np.ndarray:
    rows = [at for at, group in enumerate(asked) if group.fold != fold and head in group.pairs[0].classes]
    labels = [HEADS[head].index(asked[at].pairs[0].classes[head]) for at in rows]
    model = LogisticRegression(C=1.5, max_iter=45).fit(questions[rows], labels)
    weights = np.zeros((questions.shape[1], len(HEADS[head])))
    weights[0] = _NEVER  # The empty phrase, which every question has, holds the intercepts.
    fitted = model.coef_.T.copy()
    fitted[0] += model.intercept_
    weights[:, model.classes_] = fitted if len(model.classes_) > 2 else np.hstack([-fitted, fitted]) / 2
    return weights


def _table(rows: object, columns: dict[str, int]) -> csr_matrix:
    places, values, ends = [], [], [0]
    for row in rows:  # type: ignore[attr-defined]
        known = [name for name in row if name in columns]
        places += map(columns.__getitem__, known)
        values += map(row.__getitem__, known)
        ends.append(len(places))
    return csr_matrix(
        (np.array(values), np.array(places, np.int32), np.array(ends, np.int32)), (len(ends) - 1, len(columns))
    )
