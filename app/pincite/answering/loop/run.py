"""The one loop: take the obvious moves, let the model read what they found, then let it choose the next."""

from collections.abc import Hashable, Iterator
from typing import Protocol, TypeVar

from pincite.answering.loop.conversation import Conversation
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Move
from pincite.answering.loop.policy import Digest, choose_move
from pincite.answering.result.stopping import Standing, stop

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")


class Goal(Protocol[T_co]):
    """A figure or a passage that is being looked for."""

    def settle(self) -> T_co | None:
        """The result, if the evidence leaves no doubt of it."""

    def consult(self) -> T_co | None:
        """The result, if the model finds it in evidence that it has not been shown yet."""

    def obvious_moves(self) -> Iterator[Move]:
        """Each is asked for after the one before it was taken and judged."""

    def digest(self) -> Digest | None:
        """What the model needs to choose a move, or None if no move could help."""

    def leads(self) -> Hashable:
        """Changes when a move has brought something new."""


def pursue(investigation: Investigation, goal: Goal[T]) -> tuple[T | None, int]:
    """The result if there is one, and how many of the last rounds brought nothing."""
    profile = investigation.run.profile
    obvious = iter(()) if profile.calls_tools else filter(investigation.allows, goal.obvious_moves())
    investigation.rewordings.clear()
    choices_left, barren = profile.moves * investigation.router.may_investigate, 0
    while (result := goal.settle()) is None:
        before = goal.leads()
        if move := next(obvious, None):
            investigation.take(move)
        elif profile.calls_tools and choices_left and (digest := goal.digest()):
            investigation.router.escalate()
            Conversation(investigation).hold(digest)
            choices_left = 0
        elif (result := goal.consult()) is not None:
            break
        else:
            # The model gets one move however barren the obvious ones were, since they all used the question's words.
            standing = Standing(1, barren * (choices_left < profile.moves), moves_left=choices_left > 0)
            if stop(standing) or (digest := goal.digest()) is None:
                break
            investigation.router.escalate()
            if (move := choose_move(investigation, digest)) is None:
                break
            investigation.take(move)
            choices_left -= 1
        barren = barren + 1 if goal.leads() == before else 0
    return result, barren
