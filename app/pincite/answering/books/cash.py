"""What is paid or owed includes its tax, and a payment has its own date. A small model forgets both in a long query."""

from msgspec.structs import replace

from pincite.answering.books.offer import Offer, main_date
from pincite.answering.books.reading import Asked
from pincite.answering.chat.calls import Model
from pincite.domain.ledgers import Condition
from pincite.retrieval.terms import terms

_MEANINGS = ("paid", "owed", "other")
_PLAINLY = 1.5


def as_cash(asked: Asked, offer: Offer, model: Model) -> Asked:
    """The model is asked only if that could change the query. A column that the question names is kept."""
    query, ledger = asked.query, asked.ledgers[0]
    roles = {column.role: index for index, column in enumerate(ledger.columns)}
    said = set(terms(offer.question))

    def is_named(index: int) -> bool:
        return bool(said & set(terms(asked.columns[index].name)) - set(terms("date amount total value")))

    if query.operation not in ("sum", "average"):
        return asked
    owed = query
    if query.columns == (roles.get("net"),) and not is_named(roles["net"]):
        owed = replace(query, columns=(roles["gross"],))
    paid, dated, settled = owed, main_date(ledger), roles.get("settled")
    if settled is not None and dated and dated.role != "settled":
        entered = ledger.columns.index(dated)
        moved = {} if is_named(entered) else {entered: settled}
        conditions = [replace(one, column=moved.get(one.column, one.column)) for one in query.conditions]
        if all(condition.column != settled for condition in conditions):
            conditions.append(Condition(settled, "filled"))
        groups = tuple(replace(one, column=moved.get(one.column, one.column)) for one in query.groups)
        paid = replace(owed, conditions=tuple(conditions), groups=groups)
    if paid == query:
        return asked
    chances = model.choose("cash", offer.question, _MEANINGS)
    meaning = next(iter(chances))
    if chances[meaning] < _PLAINLY * chances["other"]:
        return asked  # In doubt, the query stands as it was written.
    is_implied = any(not named.end for named in asked.named)
    if meaning == "paid" and is_implied and not asked.periods and not query.groups:
        paid = owed  # A status already says which rows are meant.
    chosen = {"paid": paid, "owed": owed}.get(meaning, query)
    used = {*chosen.columns, *(condition.column for condition in chosen.conditions)}
    fields = (field for field in offer.fields.values() if field.ledger == ledger and field.position in used)
    return asked._replace(query=chosen, fields=(*asked.fields, *fields))
