"""Fixed answers about the demo library, so that a screen does not change when the answering does."""

from msgspec.structs import replace

from pincite.domain.answers import Answer, Calculation, CellReference, Citation, Operand, Usage

REPORT = "library/finance/annual-report-2025.pdf"
AGREEMENT = "library/contracts/supply-agreement.pdf"
AMENDMENT = "library/contracts/supply-amendment-1.pdf"

_ASSETS = "Total assets | $2,590 | $2,407"
_THIRTY = "The Buyer shall pay each invoice within thirty (30) days of receiving it."
_FORTY_FIVE = "The Buyer shall pay each invoice within forty-five (45) days of receiving it."

CALCULATED = Answer(
    "0123456789abcdef",
    "deep",
    "The question needs three figures.",
    "answered",
    "Every need is covered and the sources agree.",
    "Return on assets was 11.89%, from net income [1] and total assets [2] [3].",
    11.89,
    "%",
    Calculation(
        "percent([net income 2025], avg([total assets 2024], [total assets 2025]))",
        "percent(297, avg(2407, 2590))",
        11.88713227936762,
        (
            Operand("net income 2025", 297, "USD millions", 1),
            Operand("total assets 2024", 2407, "USD millions", 2),
            Operand("total assets 2025", 2590, "USD millions", 3),
        ),
    ),
    (
        Citation(
            REPORT, 2, "Net income | $297 | $188 | $174", CellReference("Net income", "Years ended December 31, 2025")
        ),
        Citation(REPORT, 3, _ASSETS, CellReference("Total assets", "December 31, 2024")),
        Citation(REPORT, 3, _ASSETS, CellReference("Total assets", "December 31, 2025")),
    ),
    usage=Usage(0.4, 4),
    assumptions=("Total assets are averaged over the year.",),
    question="What was HBLM's return on assets in 2025?",
)
QUOTED = Answer(
    "0123456789abcdef",
    "fast",
    "One retrieval was enough.",
    "answered",
    "Every need is covered and the sources agree.",
    "Within 30 days. [1]",
    citations=(Citation(AGREEMENT, 1, _THIRTY),),
    usage=Usage(2.0, 1),
    question="When must invoices be paid?",
)


def _declined(outcome, stop_reason, gap, **changes):
    return replace(QUOTED, outcome=outcome, stop_reason=stop_reason, answer=gap, gaps=(gap,), **changes)


DECLINED = {
    "insufficient": _declined("insufficient", "The evidence does not support an answer.", "The day of delivery."),
    "denied": _declined(
        "denied", "A likely source is closed.", f"The policy does not let you read {AGREEMENT}.", citations=()
    ),
    "budget": _declined("budget", "The limit of 3 steps was reached.", "Still open: the payment term"),
    "conflict": replace(
        QUOTED,
        outcome="conflict",
        answer="One source says 30 days [1]; the other says 45 days [2].",
        citations=(Citation(AGREEMENT, 1, _THIRTY), Citation(AMENDMENT, 1, _FORTY_FIVE)),
        gaps=("Which of the two documents holds.",),
    ),
}


def answering(pincite, *answers):
    waiting = list(answers)
    pincite.ask = lambda request, **_: waiting.pop(0)
    return pincite
