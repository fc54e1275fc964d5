"""How fast the model runs here and now, so that a slow or busy machine still gets its answers."""

from pincite.inference.chat import Reply

# The default time limits suit a machine that reads and writes this many tokens a second.
_READING, _WRITING = 20, 6
_SLOWEST = 8.0


class Pace:
    def __init__(self) -> None:
        self._taken = self._expected = 0.0

    def note(self, reply: Reply) -> None:
        self._taken += reply.seconds
        self._expected += reply.prompt_tokens / _READING + reply.output_tokens / _WRITING

    @property
    def slowness(self) -> float:
        """How many times longer the model's calls have taken than the default limits allow for. At least 1."""
        return min(max(self._taken / self._expected, 1.0), _SLOWEST) if self._expected else 1.0
