"""Queries that a person writes or edits, those saved to run again, and the roles of a ledger's columns."""

from collections.abc import Mapping, Sequence
from typing import get_args

from msgspec import json

from pincite.domain.answers import Answer
from pincite.domain.errors import DeniedError, NotFoundError, UsageError
from pincite.domain.ledgers import DateRole, Ledger, Report
from pincite.domain.library import Denial
from pincite.domain.pivots import ROLES, Pivot, QueryResult
from pincite.service.session import Session

_LONGEST_NAME = 100


def query(session: Session, pivot: Pivot) -> QueryResult:
    """Add up, count or list a ledger's rows. No model is used."""
    from pincite.books.query import run_query

    with session.task("query", question=json.encode(pivot).decode()) as task:
        result = run_query(task, pivot, session.workspace.settings.firm)
        task.record("query", {"rows": result.rows}, text={"query": result.understood_as, "value": result.value})
        return result


def pivot_of(session: Session, answer: Answer) -> Pivot:
    """The query behind a ledger's answer, to be edited and run again."""
    from pincite.books import pivots
    from pincite.gate.tools.ledger import Ledgers

    if answer.query is None:
        raise UsageError("This answer is not from a ledger, so it has no query to open.")
    report = Report(answer.query)
    if answer.turn and answer.turn.kind == "ledger":
        report = json.decode(answer.turn.reading, type=Report)
    with session.task("query") as task:
        if isinstance(ledger := Ledgers(task).ledger(report.query), Denial):
            raise DeniedError(str(ledger))
        return pivots.pivot_of(report, ledger)


def saved_queries(session: Session) -> dict[str, Pivot]:
    """The user's own, by name."""
    from pincite.gate.tools.ledger import Ledgers

    with session.task("saved queries") as task:
        return {name: json.decode(text, type=Pivot) for name, text in sorted(Ledgers(task).saved_queries().items())}


def save_query(session: Session, name: str, pivot: Pivot | None) -> None:
    """It replaces one of that name. None forgets it."""
    from pincite.gate.tools.ledger import Ledgers

    if not 0 < len(name := name.strip()) <= _LONGEST_NAME:
        raise UsageError(f"A query's name has 1 to {_LONGEST_NAME} characters.")
    with session.task("save query") as task:
        if pivot is None and name not in Ledgers(task).saved_queries():
            raise NotFoundError(f"You have no saved query named {name}.")
        Ledgers(task).save_query(name, json.encode(pivot).decode() if pivot else None)


def column_roles(session: Session, tables: Sequence[str], roles: Mapping[str, str] | None = None) -> Ledger:
    """A ledger's columns as they are read, after setting `roles`, by header, for all like files of its collection.

    A date's role may end in ":dmy" or ":mdy". The role "auto" leaves a column to Pincite again.
    """
    from pincite.books.pivots import column_named
    from pincite.books.tables import ledger_named
    from pincite.gate.tools.ledger import Ledgers

    with session.task("roles", question=" ".join(tables)) as task:
        ledger = ledger_named(task, tables)
        if not roles:
            return ledger
        given = dict(ledger.given)
        for header, role in roles.items():
            plain, _, order = role.partition(":")
            if plain not in (*ROLES, "auto") or (
                order and (order not in ("dmy", "mdy") or plain not in get_args(DateRole))
            ):
                raise UsageError(f"{role} is no role. They are: {', '.join(ROLES)}, auto; and date:dmy or date:mdy.")
            if ledger.columns[at := column_named(ledger, header)].is_derived:
                raise UsageError(f"{header} is worked out from other columns, so it has no role to set.")
            given[at] = role
        Ledgers(task).set_roles(ledger, {at: role for at, role in sorted(given.items()) if role != "auto"})
        return ledger_named(task, tables)
