"""Finds, among many sketches, the few texts that are most like one. A copy shares what is rare in the others."""

from collections.abc import Iterator, Mapping

import numpy
from numpy.typing import NDArray

from pincite.policy.wording import Sketch

_MOST_ENTRIES_READ = 5000
_LONG_SKETCH = 64
_SHARE_OF_A_LONG_SKETCH = 0.4
_FEWEST_SHARED = 2


class Lookalikes:
    def __init__(self, sketches: Mapping[str, Sketch]) -> None:
        self._sketches, self._keys = sketches, list(sketches)
        features = [_unpacked(b"".join(sketch)) for sketch in sketches.values()]
        every = numpy.concatenate([_unpacked(b""), *features])
        order = numpy.argsort(every)
        self._features = every[order]
        self._owners = numpy.repeat(numpy.arange(len(features)), list(map(len, features)))[order]

    def of(self, sketch: Sketch) -> Iterator[str]:
        """The likeliest first. Common features are passed over, so a thousand papers on one template stay cheap."""
        features = _unpacked(b"".join(sketch))
        starts, ends = (numpy.searchsorted(self._features, features, side) for side in ("left", "right"))
        counts = ends - starts
        rarest = numpy.argsort(counts, kind="stable")
        rarest = rarest[counts[rarest] > 0]
        rarest = rarest[numpy.cumsum(counts[rarest]) - counts[rarest] < _MOST_ENTRIES_READ]
        if not len(rarest):
            return
        owners = numpy.concatenate([self._owners[starts[each] : ends[each]] for each in rarest])
        scores = numpy.bincount(owners, numpy.repeat(1 / counts[rarest], counts[rarest]))
        for owner in numpy.argsort(-scores, kind="stable")[: numpy.count_nonzero(scores)]:
            if _overlap(sketch, self._sketches[self._keys[owner]]):
                yield self._keys[owner]


def _overlap(one: Sketch, other: Sketch) -> bool:
    first, second = _unpacked(one.phrases), _unpacked(other.phrases)
    shared, fewest = len(numpy.intersect1d(first, second, assume_unique=True)), min(len(first), len(second))
    return shared >= (_SHARE_OF_A_LONG_SKETCH * fewest if fewest > _LONG_SKETCH else _FEWEST_SHARED)


def _unpacked(hashes: bytes) -> NDArray[numpy.uint32]:
    return numpy.frombuffer(hashes, "<u4")
