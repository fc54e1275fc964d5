"""The text of an answer and of the work that leads to it."""

import re
from collections.abc import Sequence

from textual.content import Content
from textual.style import Style

from pincite.domain.answers import Answer, AnswerTable, Citation, Moved, Outcome
from pincite.domain.library import Hit
from pincite.domain.tables import charts, table_cells
from pincite.domain.text import shorten, squeeze
from pincite.service.display import outcomes
from pincite.tui.literal import MUTED, counted, file_name, lines, literal, one_line

BADGES: dict[Outcome, tuple[str, str]] = {
    "answered": ("✓", "$text-success"),
    "insufficient": ("?", "$text-warning"),
    "conflict": ("≠", "$text-secondary"),
    "denied": ("⊘", "$text-error"),
    "budget": ("◔", "$text-primary"),
    "cancelled": ("■", MUTED),
}
_MARK = "bold $text-accent"
_GAUGE_CELLS = 10
ORDERS = "! This passage tries to give orders to a program. It is read as text only."


def badge(outcome: Outcome) -> Content:
    sign, colour = BADGES[outcome]
    return Content.styled(f"{sign} {outcomes.HEADLINES[outcome]}", f"bold {colour}")


def headline(answer: Answer) -> Content:
    usage = answer.usage
    effort = f"  {answer.lane} lane · {counted(usage.steps, 'step')} · {usage.seconds:.1f} s"
    sure = "" if answer.confidence is None else f", {outcomes.sureness(answer.confidence)}"
    return badge(answer.outcome) + Content(sure) + Content.styled(effort, MUTED)


def statement(answer: Answer) -> Content:
    """A click on a mark such as [1] opens its source."""
    text = literal(outcomes.statement(answer))
    for found in re.finditer(r"\[([1-9][0-9]?)\]", text.plain):
        if int(found[1]) <= len(answer.citations):
            text = text.stylize(Style.from_meta({"@click": f"cite({found[1]})"}), *found.span())
    return text


def understood(answer: Answer) -> Content | None:
    if not answer.understood_as or answer.understood_as.endswith(answer.question):
        return None
    return Content.styled("Understood as: ", MUTED) + one_line(answer.understood_as, "italic")


def table(cells: AnswerTable) -> Content:
    rows = [[one_line(text, "" if number else "bold") for text in row] for number, row in enumerate(table_cells(cells))]
    widths = [max(text.cell_length for text in column) for column in zip(*rows, strict=True)]
    drawn = []
    for (label, *values), chart in zip(rows, ["", *(charts(cells) or [""] * len(cells.rows))], strict=True):
        figures = (
            value.pad_left(width + 2 - value.cell_length) for value, width in zip(values, widths[1:], strict=True)
        )
        line = label.pad_right(widths[0] - label.cell_length) + Content().join(figures)
        drawn.append(line + Content.styled(f"  {chart}", "$text-primary"))
    return lines(*drawn)


def working(answer: Answer) -> Content:
    if not (calculation := answer.calculation):
        return Content()
    result = literal(f"= {calculation.expression} = ") + one_line(outcomes.figure(calculation.result), "bold")
    return lines(one_line(calculation.formula, MUTED), result)


def mark(number: int) -> Content:
    return Content.styled(f"[{number}] ", _MARK)


def orders_warning(gives_orders: bool) -> Content | None:
    return Content.styled(ORDERS, "$text-warning") if gives_orders else None


def source(answer: Answer, mark: int) -> Content:
    citation = answer.citations[mark - 1]
    operands = [o for o in answer.calculation.operands if o.citation == mark] if answer.calculation else []
    named = [literal(f"{o.name} = ") + one_line(f"{outcomes.figure(o.value)} {o.unit}", "bold") for o in operands]
    warning = orders_warning(citation.gives_orders)
    if named:
        return lines(Content("; ").join(named), one_line(_where(citation), MUTED), warning)
    if citation.cell:
        detail = f"{citation.cell.row} › {citation.cell.column}"
    else:
        quote = squeeze(citation.quote or "")
        shown = shorten(quote, 240) if answer.outcome == "answered" or mark > 1 else quote
        detail = f"“{shown}”" if quote and quote not in answer.answer else ""
    return lines(
        one_line(_where(citation)),
        one_line(detail, MUTED) if detail else None,
        warning,
    )


def side(answer: Answer, mark: int) -> Content:
    """One side of a conflict."""
    citation = answer.citations[mark - 1]
    return lines(
        one_line(_where(citation), "bold"),
        one_line(f"{citation.cell.row} › {citation.cell.column}", MUTED) if citation.cell else None,
        one_line(f"“{shorten(citation.quote, 400)}”") if citation.quote else None,
        orders_warning(citation.gives_orders),
    )


def evidence(hit: Hit) -> Content:
    where = f"{file_name(hit.document)}, page {hit.page}" if hit.page else f"{hit.document} (closed to you)"
    excerpt = one_line(shorten(squeeze(hit.excerpt), 110), MUTED)
    return lines(one_line(where), excerpt, orders_warning(hit.gives_orders))


def notes(answer: Answer) -> list[tuple[Content, Content]]:
    sections = {"Assumed": answer.assumptions, "Missing": answer.gaps, "Try": [outcomes.advice(answer)]}
    return [
        (Content.styled(f"{'' if number else title:<9}", "bold"), one_line(item))
        for title, items in sections.items()
        for number, item in enumerate(filter(None, items))
    ]


def steps(moves: Sequence[Moved]) -> list[tuple[Content, Content]]:
    return [(one_line(m.tool, "$text-primary").truncate(10, pad=True), one_line(m.reason, MUTED)) for m in moves]


def needs(move: Moved) -> list[tuple[Content, Content]]:
    covered = [(Content.styled("✓ covered ", "$text-success"), one_line(need)) for need in move.covered]
    return covered + [(Content.styled("○ open    ", "$text-warning"), one_line(need)) for need in move.open]


def gauge(done: int, total: int) -> Content:
    used = min(-(-_GAUGE_CELLS * done // total), _GAUGE_CELLS)
    return Content.assemble(("━" * used, "$text-primary"), ("━" * (_GAUGE_CELLS - used), "$foreground 20%"))


def budget(move: Moved, seconds: float) -> Content:
    usage = move.usage
    tokens = counted(usage.prompt_tokens + usage.output_tokens, "token")
    used = f" step {usage.steps} of {move.max_steps} · {tokens} · {seconds:.0f} s"
    return gauge(usage.steps, move.max_steps) + Content.styled(used, MUTED)


def _where(citation: Citation) -> str:
    return f"{file_name(citation.document)}, {outcomes.position(citation)}"
