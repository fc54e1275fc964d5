"""The text of a review's cells and of its progress."""

from collections import Counter
from collections.abc import Collection

from rich.text import Text
from textual.content import Content

from pincite.domain.reviews import Action, Column, ReviewCell, ReviewProgress
from pincite.domain.text import shorten, squeeze
from pincite.review.playbook import rule_in_words
from pincite.service.display.outcomes import position
from pincite.service.exports.reviews import answer_of
from pincite.tui import answer_text
from pincite.tui.literal import MUTED, cell, counted, file_name, lines, one_line

_SIGNS: dict[Action, str] = {"confirmed": "✓", "corrected": "✎", "flagged": "⚑"}
# A table takes Rich's styles, which know no theme, so these colours read on dark and on light.
_DECIDED: dict[Action, str] = {"confirmed": "#2e9e5b", "corrected": "#2e9e5b", "flagged": "#d9534f"}
_STATUSES = {
    "found": ("", "", "$text-success"),
    "not_found": ("", "dim", MUTED),
    "unsure": ("? ", "#c77f1a", "$text-warning"),
    "denied": ("⊘ ", "#d9534f", "$text-error"),
}
_POSITIONS = {"deviates": "✗ ", "missing": "∅ "}
_QUOTED = 300


def in_grid(column: Column, done: ReviewCell | None) -> Text:
    if done is None:
        return cell("·", "dim")
    sign, style, _ = _STATUSES[done.status]
    text = cell("")
    if decision := done.decision:
        text.append(f"{_SIGNS[decision.action]} ", f"bold {_DECIDED[decision.action]}")
    if done.position in _POSITIONS:
        text.append(_POSITIONS[done.position], "bold #d9534f")
    if any(citation.gives_orders for citation in done.citations):
        text.append("! ", "bold #c77f1a")
    return text.append(cell(sign + answer_of(column, done)).plain, style)


def details(document: str, column: Column, done: ReviewCell | None) -> Content:
    """Most important first, since a small screen cuts it short."""
    question = one_line(column.question, "bold")
    if done is None:
        return lines(question, one_line(f"Not done yet for {document}.", MUTED))
    answer = one_line(shorten(answer_of(column, done), 120), f"bold {_STATUSES[done.status][2]}")
    cited = done.citations[0] if done.citations else None
    where = f"{file_name(cited.document)}, {position(cited)}" if cited else document
    more = f" and {len(done.citations) - 1} more" if len(done.citations) > 1 else ""
    return lines(
        question,
        answer + one_line(where + more, MUTED).pad_left(2),
        _position(column, done),
        _decided(done),
        answer_text.orders_warning(any(citation.gives_orders for citation in done.citations)),
        one_line(done.note, "$text-warning"),
        one_line(f"“{shorten(squeeze(cited.quote), _QUOTED)}”") if cited and cited.quote else None,
        one_line(f"Searched: {done.searched}", MUTED) if done.searched else None,
        one_line(f"Read as: {done.read_as}", MUTED) if done.read_as and not done.searched else None,
    )


def _position(column: Column, done: ReviewCell) -> Content | None:
    if not done.position:
        return None
    said = f"{_POSITIONS.get(done.position, '')}{done.position.title()}. The playbook accepts: {rule_in_words(column)}."
    return one_line(said, "$text-error" if done.position in _POSITIONS else MUTED)


def _decided(done: ReviewCell) -> Content | None:
    if not (decision := done.decision):
        return None
    said = f"{_SIGNS[decision.action]} {decision.action.title()} by {decision.user}"
    said += f", {decision.time.astimezone():%Y-%m-%d %H:%M}" + (f": {decision.comment}" if decision.comment else "")
    return one_line(said, "$text-error" if decision.action == "flagged" else "$text-success")


def needs_a_person(done: ReviewCell | None) -> bool:
    if done and done.decision:
        return done.decision.action == "flagged"
    return done is not None and (done.status == "unsure" or done.position not in (None, "acceptable"))


def running(progress: ReviewProgress | None) -> Content:
    doing = Content.styled("Reviewing…", "bold $text-primary")
    if progress is None:
        return doing
    said = f" {progress.done:,} of {counted(progress.total, 'cell')}"
    if progress.seconds_left is not None:
        said += f" · about {_duration(progress.seconds_left)} left"
    return doing + "  " + answer_text.gauge(progress.done, progress.total) + Content.styled(said, MUTED)


def at_rest(cells: Collection[ReviewCell], total: int) -> Content:
    if not total:
        return Content("There is no document here to review.")
    if not cells:
        return Content(f"Press r to fill {counted(total, 'cell')}.")
    counts = Counter(done.decision.action if done.decision else done.status for done in cells)
    tallies = {
        "off the playbook": sum(done.position in _POSITIONS for done in cells),
        "unsure": counts["unsure"],
        "flagged": counts["flagged"],
        "denied": counts["denied"],
        "checked": counts["confirmed"] + counts["corrected"],
    }
    rest = "".join(f" · {count:,} {what}" for what, count in tallies.items() if count)
    rest += " · u goes to the next to check" if any(map(needs_a_person, cells)) else ""
    whole = counted(total, "cell")
    done = f"All {whole} done" if len(cells) >= total else f"{len(cells):,} of {whole}; r resumes"
    return Content.assemble((done, "bold"), (rest, MUTED))


def _duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(round(seconds), 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
