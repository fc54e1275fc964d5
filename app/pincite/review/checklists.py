"""Checklists: a user's file, or one that ships with Pincite."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from pincite.domain.errors import PinciteError, UsageError
from pincite.domain.reviews import Column
from pincite.domain.settings import read_toml
from pincite.review.playbook import check_rule

_SHIPPED = Path(__file__).with_name("shipped")


class _Checklist(msgspec.Struct, forbid_unknown_fields=True):
    column: list[Column] = []


def shipped_checklists() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def load_checklist(name_or_path: str) -> list[Column]:
    path = Path(name_or_path)
    if not path.is_file():
        if name_or_path not in shipped_checklists():
            raise UsageError(
                f"There is no checklist {name_or_path}. Give a file, or one of: {', '.join(shipped_checklists())}."
            )
        path = _SHIPPED / f"{name_or_path}.toml"
    try:
        return checked(msgspec.convert(read_toml(path), _Checklist).column)
    except (msgspec.ValidationError, UsageError) as error:
        types = " A type is text, date, duration, amount or yes_no." if str(error).endswith(".type`") else ""
        raise UsageError(f"{path}: {error}{types}") from error
    except PinciteError as error:
        raise UsageError(str(error)) from error


def checked(columns: Sequence[Column]) -> list[Column]:
    if not columns:
        raise UsageError("A checklist needs at least one [[column]].")
    names: set[str] = set()
    for number, column in enumerate(columns, 1):
        if not column.name.strip() or not column.question.strip():
            raise UsageError(f"Column {number} needs a name and a question.")
        if column.name in names:
            raise UsageError(f"Two columns are named {column.name!r}.")
        names.add(column.name)
        check_rule(column)
    return list(columns)


def checklist_text(columns: Sequence[Column]) -> str:
    # These JSON values are also TOML values.
    fields = (msgspec.to_builtins(column).items() for column in columns)
    return "\n".join(
        "[[column]]\n" + "".join(f"{k} = {msgspec.json.encode(v).decode()}\n" for k, v in one) for one in fields
    )
