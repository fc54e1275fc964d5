"""In a list of accounts, "bank" is the current account or the loan, and never their sum."""

from msgspec.structs import replace

from pincite.answering.books.reading import Asked
from pincite.answering.chat.calls import Model
from pincite.answering.plan.types import PlanError
from pincite.domain.text import listed

_APART = 0.5


def with_one_account(asked: Asked, question: str, model: Model) -> Asked:
    """Where a total takes several rows for the same words, the model is shown each row by itself."""
    if asked.query.operation != "sum" or asked.query.groups:
        return asked
    for start, end in {(one.start, one.end) for one in asked.named if one.shown in one.alike}:
        rivals = sorted({one.shown for one in asked.named if (one.start, one.end) == (start, end)})
        if len(rivals) < 2:
            continue
        wanted = " ".join([question[start:end], *question[end:].split()[:1]]).strip("?.,")
        weighed = ((model.margin("row", f"Wanted: {wanted}\nFound: {name}"), name) for name in rivals)
        (margin, best), (second, _), *_ = sorted(weighed, reverse=True)
        if margin <= 0 or margin - second < _APART:
            raise PlanError(f"cannot tell whether “{question[start:end]}” is {listed(rivals, 'or')}")
        others = set(rivals) - {best}
        conditions = (
            replace(one, operands=tuple(o for o in one.operands if o not in others)) if one.test == "is" else one
            for one in asked.query.conditions
        )
        named = tuple(one for one in asked.named if one.shown not in others)
        asked = asked._replace(query=replace(asked.query, conditions=tuple(conditions)), named=named)
    return asked
