"""Which lane a question is in, and why. The fast lane is the loop's first round; any later move leaves it."""

from pincite.answering.limits import Run
from pincite.domain.answers import LaneName, Routed


class Router:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.lane: LaneName = "fast"
        self.reason = ""

    @property
    def may_investigate(self) -> bool:
        return self.lane == "deep" or self._obstacle() is None

    def begin(self) -> None:
        if (asked := self._run.request.lane) != "auto":
            self._take(asked, f"The {asked} lane was asked for.")

    def escalate(self, reason: str = "The first retrieval did not settle it.") -> bool:
        """Whether the lane has changed."""
        if self.lane == "deep" or not self.may_investigate:
            return False
        self._take("deep", reason)
        return True

    def finish(self, *, is_answered: bool, is_settled: bool) -> None:
        """Say why a question that was free to leave the fast lane did not."""
        if self.reason:
            return
        if is_answered:
            self._take("fast", "One retrieval was enough.")
        elif (obstacle := self._obstacle()) and not is_settled:
            self._take("fast", f"The first retrieval did not settle it, but {obstacle}.")
        else:
            self._take("fast", "An investigation would not change the outcome.")

    def _obstacle(self) -> str | None:
        run, routing = self._run, self._run.resources.settings.routing
        if run.request.lane == "fast":
            return "the fast lane was asked for"
        if not routing.escalate:
            return "the settings do not allow an investigation"
        if run.request.max_seconds and run.seconds_left < routing.least_seconds_to_investigate:
            return "too little time is left to investigate"
        return None

    def _take(self, lane: LaneName, reason: str) -> None:
        self.lane, self.reason = lane, reason
        self._run.limits = getattr(self._run.resources.settings, lane)
        self._run.task.record("route", {"lane": lane, "reason": reason})
        self._run.on_event(Routed(lane, reason))
