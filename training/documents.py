"""The document finder: written questions are put to small made-up libraries, with their paper or without it."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from pincite.answering.question.references import proper_names
from pincite.answering.score.documents import DOCUMENT_FINDER, FEATURES, Candidate, features
from pincite.domain.library import Document
from pincite.inference.trained import Provenance
from pincite.readers.cards.card import make_card
from training.clause_examples import paper_texts
from training.papers import QUESTIONS, is_held_out, records, text_pages
from training.saving import save

_LIBRARY = 8
_SIZES = (1, 2, 4, _LIBRARY, _LIBRARY, _LIBRARY)
_PAPER_IS_ABSENT = 0.2
_IN_A_THREAD = 0.15
_KEEPS_TO_THE_THREAD = 0.75


def _candidate(text: str, work: Path, seeded: random.Random) -> Candidate:
    """People name a file for a party and a kind of paper, or not at all."""
    pages = text_pages(text, work)
    card = make_card(pages, "scan")
    party = seeded.choice(card.parties).split()[0] if card.parties else ""
    name = f"{party} {' '.join(card.title.split()[:2])}" if seeded.random() < 0.75 else "scan"
    return Candidate([Document(f"library/{name}.pdf", 1, card, "")], "\n".join(page.text for page in pages))


def _trials(data: Path, work: Path) -> Iterator[tuple[NDArray[np.float64], int, bool]]:
    """Each library's features, the row of the paper meant, and whether that paper is held out."""
    texts, seeded = paper_texts(data), random.Random(0)
    rows = list(records(QUESTIONS / "clauses.jsonl"))
    papers = {name: _candidate(texts[name], work, seeded) for name in dict.fromkeys(row["paper"] for row in rows)}
    for row in rows:
        own = papers[row["paper"]]
        library = [own, *seeded.sample([one for one in papers.values() if one is not own], _LIBRARY)]
        names = (name for name in proper_names(row["question"]) if name.lower() not in own.text)
        is_named = any(name.lower() in own.text[:2000].lower() for name in names)
        is_absent = is_named and not row.get("follows") and seeded.random() < _PAPER_IS_ABSENT
        if row.get("follows") or seeded.random() < _IN_A_THREAD:
            at = 0 if not is_named or seeded.random() < _KEEPS_TO_THE_THREAD else 1
            library[at] = library[at]._replace(is_in_thread=True)
        size = seeded.choice(_SIZES)
        table = features(row["question"], library[is_absent : is_absent + size])
        # None of them is the last row. The rows between are padding.
        padded = np.insert(table, [size] * (_LIBRARY - size), np.nan, axis=0) if size < _LIBRARY else table
        yield padded, _LIBRARY if is_absent else 0, is_held_out(row["paper"])


def main(data: Path, work: Path) -> None:
    tables, meant, held = (torch.tensor(np.array(part)) for part in zip(*_trials(data, work), strict=True))
    padding, tables = torch.where(tables[..., 0].isnan(), -1e4, 0), tables.nan_to_num()
    weights = torch.zeros(len(FEATURES), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        odds = tables @ weights + padding
        value = torch.nn.functional.cross_entropy(odds[~held], meant[~held]) + 1e-4 * weights.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    chances, best = (tables @ weights + padding)[held].softmax(1).max(1)
    is_right, is_sure = (best == meant[held]).double(), chances > 0.9
    scores = {"right": is_right.mean(), "sure": is_sure.double().mean(), "right when sure": is_right[is_sure].mean()}
    manifest = Provenance(
        "Weighs which of some documents a question means, or none of them.",
        "training/documents.py",
        (
            "Model-written questions and fictional papers (training/questions)",
            "CUAD v1 (The Atticus Project), CC BY 4.0",
        ),
        {name: round(float(score), 3) for name, score in scores.items()},
        names={"features": FEATURES},
    )
    save(DOCUMENT_FINDER, {"weights": weights.detach().numpy()}, manifest)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
