"""Tunes a cross-encoder on a folder that `training.encoders.pack` wrote. It resumes from its checkpoint.

It writes NAME.npz, the adapter, and NAME-scores.npz: for each pair of the folds held out, its row in the pack
(`rows`), its `logits` (relevance, then each head's classes), and its best span's first token, last token and chance.
"""

import argparse
import json
import math
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.network import PRECISION, Network, read_base

_GROUP, _QUESTION, _TEXT, _RELEVANT, _FIRST, _LAST, _CLASSES = range(7)
_WARM_UP = 0.06
_SECONDS_BETWEEN_CHECKPOINTS = 60
_SPAN_WEIGHT = 0.5
_GROUPS_SORTED_TOGETHER = 2000
_MOST_GROUPS_A_STEP = 48
_LONGEST_SPAN = 60
_MASKED = -1e4
# Few distinct shapes let the kernels be chosen once.
_PADDED_TO = 8


class Pack:
    def __init__(self, folder: Path, device: str) -> None:
        arrays = np.load(folder / "pairs.npz")
        self.heads: dict[str, list[str]] = json.loads((folder / "heads.json").read_text())
        self.pairs, self.folds = arrays["pairs"], arrays["folds"]
        self._tokens, self._ends = (torch.tensor(arrays[name], device=device).long() for name in ("tokens", "ends"))
        sizes = np.diff(arrays["ends"])
        self.lengths = sizes[self.pairs[:, _QUESTION]] + sizes[self.pairs[:, _TEXT]] + 3
        self.rows = np.split(np.arange(len(self.pairs)), np.flatnonzero(np.diff(self.pairs[:, _GROUP])) + 1)
        self._device, self._is_text_first = device, bool(arrays.get("text_first"))

    def run(self, network: Network, rows: np.ndarray) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The pairs, their logits, their tokens' chances of being an edge, and where each text starts."""
        pairs = torch.tensor(self.pairs[rows], device=self._device).long()
        at = torch.arange(-(-self.lengths[rows].max() // _PADDED_TO) * _PADDED_TO, device=self._device)[None]
        first, second = (
            pairs[:, [side]] for side in ((_TEXT, _QUESTION) if self._is_text_first else (_QUESTION, _TEXT))
        )
        middle = self._ends[first + 1] - self._ends[first] + 1
        end = middle + 1 + self._ends[second + 1] - self._ends[second]
        in_first, in_second = (at > 0) & (at < middle), (at > middle) & (at < end)
        # The pack's first two tokens are the opening and the separator.
        places = torch.where(in_first, self._ends[first] + at - 1, at.clamp(max=1))
        places = torch.where(in_second, self._ends[second] + at - middle - 1, places)
        with torch.autocast(self._device, torch.bfloat16, enabled=torch.bfloat16 == PRECISION):
            logits, edges = network(self._tokens[places], (at > middle).long(), at <= end)
        in_text, start = (in_first, torch.ones_like(middle)) if self._is_text_first else (in_second, middle + 1)
        return pairs, logits, edges.masked_fill(~in_text[..., None], _MASKED).log_softmax(1), start[:, 0]

    def batches(self, groups: Sequence[np.ndarray], tokens: int, most: int) -> Iterator[list[np.ndarray]]:
        batch: list[np.ndarray] = []
        count = 0
        for rows in sorted(groups, key=lambda rows: self.lengths[rows].max()):
            if len(batch) == most or (batch and (count + len(rows)) * self.lengths[rows].max() > tokens):
                yield batch
                batch, count = [], 0
            batch.append(rows)
            count += len(rows)
        yield batch


def _loss(pack: Pack, network: Network, groups: Sequence[np.ndarray]) -> Tensor:
    pairs, logits, edges, start = pack.run(network, np.concatenate(groups))
    # Each relevant text must beat the group's irrelevant ones and "none of these", whose logit is 0.
    together = pairs[:, _GROUP, None] == pairs[None, :, _GROUP]
    relevance, is_relevant = logits[:, 0], pairs[:, _RELEVANT] == 1
    rivals = torch.where(together & (pairs[:, _RELEVANT] == 0), relevance, _MASKED).logsumexp(1)
    rivals, relevant_ones = functional.softplus(rivals), (together & is_relevant).sum(1)
    loss = (functional.softplus(rivals - relevance) * is_relevant / relevant_ones.clamp(min=1)).sum()
    loss = loss + (rivals * (relevant_ones == 0) / together.sum(1)).sum()
    sizes = [len(names) for names in pack.heads.values()]
    for column, part in enumerate(logits[:, 1:].split(sizes, 1) if sizes else (), _CLASSES):
        loss = loss + functional.cross_entropy(part, pairs[:, column], ignore_index=-1, reduction="sum")
    wanted = (pairs[:, _FIRST : _LAST + 1] + start[:, None])[:, None]
    return loss - _SPAN_WEIGHT * (edges.gather(1, wanted).sum((1, 2)) * (pairs[:, _FIRST] >= 0)).sum()


def _train(pack: Pack, network: Network, groups: list[np.ndarray], options: argparse.Namespace) -> None:
    seeded, steps = random.Random(0), list[list[np.ndarray]]()
    for _ in range(options.epochs):
        seeded.shuffle(groups)
        parts = (groups[at : at + _GROUPS_SORTED_TOGETHER] for at in range(0, len(groups), _GROUPS_SORTED_TOGETHER))
        batches = [batch for part in parts for batch in pack.batches(part, options.tokens, _MOST_GROUPS_A_STEP)]
        steps += seeded.sample(batches, len(batches))
    matrices = [tensor for name, tensor in network.tuned.items() if name.endswith((".up", ".down"))]
    others = [tensor for name, tensor in network.tuned.items() if not name.endswith((".up", ".down"))]
    optimizer = torch.optim.AdamW([{"params": matrices}, {"params": others, "weight_decay": 0}], fused=True)
    checkpoint, done = options.folder / f"{options.name}-checkpoint.pt", 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    usual_size, saved, losses = len(groups) * options.epochs / len(steps), time.monotonic(), []
    began = time.monotonic()
    for step in range(done, len(steps)):
        progress = min(1, max((step + 1) / len(steps), (time.monotonic() - began) / options.seconds))
        for part, share in zip(optimizer.param_groups, (1, 0.3), strict=True):
            part["lr"] = options.rate * share * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        loss = _loss(pack, network, steps[step]) / usual_size
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
        if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS or progress == 1:
            print(f"{options.name}: step {step + 1} of {len(steps)}, loss {torch.stack(losses).mean():.3f}", flush=True)
            torch.save((step + 1, network.state_dict(), optimizer.state_dict()), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            saved, losses = time.monotonic(), []
        if progress == 1:
            return


@torch.no_grad()
def _scores(pack: Pack, network: Network, rows: np.ndarray, tokens: int) -> dict[str, np.ndarray]:
    network.eval()
    batches = [np.concatenate(batch) for batch in pack.batches(list(rows[:, None]), tokens, len(rows))]
    logits, spans = [], []
    for batch in batches:
        _, scored, edges, start = pack.run(network, batch)
        chances = (edges[:, :, None, 0] + edges[:, None, :, 1]).exp().triu().tril(_LONGEST_SPAN)
        chance, best = chances.flatten(1).max(1)
        logits.append(scored)
        spans.append(torch.stack([best // edges.shape[1] - start, best % edges.shape[1] - start, chance], 1))
    order = np.argsort(np.concatenate(batches))
    found = {"logits": torch.cat(logits), "spans": torch.cat(spans)}
    return {"rows": np.sort(rows)} | {name: array.half().cpu().numpy()[order] for name, array in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--name", default="adapter")
    parser.add_argument("--out", type=Path, help="default: the folder")
    parser.add_argument("--hold-out", type=int, nargs="*", default=[], metavar="FOLD")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=math.inf, help="wind down and stop within this time")
    parser.add_argument("--rank", type=int, default=16)
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--tokens", type=int, default=28_000, help="in one step")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.backends.cuda.enable_cudnn_sdp(False)  # It would plan anew for each shape of batch.
    device, out = "cuda" if torch.cuda.is_available() else "cpu", options.out or options.folder
    pack = Pack(options.folder, device)
    network = Network({name: t.to(device) for name, t in read_base(options.folder).items()}, pack.heads, options.rank)
    is_held = np.isin(pack.folds, options.hold_out)
    taught = [rows for rows in pack.rows if not is_held[pack.pairs[rows[0], _GROUP]]]
    _train(pack, network, taught, options)
    adapter = {
        name: tensor.detach().half().cpu().numpy() for name, tensor in network.tuned.items() if tensor.requires_grad
    }
    np.savez(out / f"{options.name}.npz", **adapter)
    if len(held := np.flatnonzero(is_held[pack.pairs[:, _GROUP]])):
        np.savez_compressed(out / f"{options.name}-scores.npz", **_scores(pack, network, held, 4 * options.tokens))


if __name__ == "__main__":
    main()
