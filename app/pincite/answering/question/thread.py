"""The turns before a question. Their text is never trusted: cited pages are read again through the gate."""

from collections.abc import Collection, Sequence

from pincite.domain.answers import Answer, Turn

_TURNS_KEPT = 6


class Thread:
    def __init__(self, earlier: Sequence[Answer], visible: Collection[str]) -> None:
        self.answers = [answer for answer in earlier if answer.outcome != "cancelled"][-_TURNS_KEPT:]
        """Oldest first."""
        self.turns = [answer.turn or Turn(answer.question) for answer in self.answers]
        self.question = self.answers[-1].question if self.answers else ""
        self.lately = " ".join(answer.question for answer in self.answers[-2:])
        self.parties = self.turns[-1].parties if self.turns else ()
        cited = ([c.document for c in answer.citations if c.document in visible] for answer in self.answers[::-1])
        self.documents = list(dict.fromkeys(next(filter(None, cited), [])))
        """Those of the latest answer that cited any."""
