"""Scores one fold's pairs with the adapter that never saw it: `python -m training.figures.scoring FOLDER OUT FOLD`.

Like the tuning it needs only torch and numpy. There are millions of pairs, so it keeps a line's relevance and role,
and the other classes only for a question alone.
"""

import sys
from pathlib import Path

import numpy as np
import torch

from training.network import Network, read_base
from training.tuning import Pack

_FOLDS = 3
_PAIRS_AT_ONCE = 2048
_OF_A_LINE = 4
_STEPS = 8
"""Logits are stored as bytes, in eighths."""


@torch.no_grad()
def main() -> None:
    folder, out, fold = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    device = "cuda" if torch.cuda.is_available() else "cpu"
    pack, adapter = Pack(folder, device), np.load(out / f"fold{fold}.npz")
    base = {name: tensor.to(device) for name, tensor in read_base(folder).items()}
    network = Network(base, pack.heads, len(adapter["pool.down"])).eval()
    for name, tensor in network.tuned.items():
        tensor.copy_(torch.tensor(adapter[name]))
    rows = np.flatnonzero(pack.folds[pack.pairs[:, 0]] == _FOLDS + fold)
    order = np.argsort(pack.lengths[rows], kind="stable")
    batches = np.array_split(rows[order], len(rows) // _PAIRS_AT_ONCE + 1)
    logits = torch.cat([pack.run(network, batch)[1] for batch in batches]).cpu().numpy()[np.argsort(order)]
    opens_a_group = np.diff(pack.pairs[rows, 0], prepend=-1) != 0
    lines = np.clip(np.round(logits[:, :_OF_A_LINE] * _STEPS), -127, 127).astype(np.int8)
    np.savez_compressed(out / f"scores{fold}.npz", lines=lines, questions=logits[opens_a_group].astype(np.float16))


if __name__ == "__main__":
    main()
