"""What people have decided about a reconciliation, played back in order."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pincite.domain.books import Decided, Mark, Reconciliation, SignOff
from pincite.domain.days import without_periods
from pincite.domain.errors import UsageError
from pincite.retrieval.ledgers import stem_of

_LONGEST_COMMENT = 2000


@dataclass
class Marks:
    matches: dict[tuple[str, ...], str] = field(default_factory=dict)
    """The ids of each match, and who made it."""
    apart: dict[str, str] = field(default_factory=dict)
    """Rows that are to stay open, and who said so."""
    comments: dict[str, str] = field(default_factory=dict)


def played(history: Sequence[Decided], ids: Collection[str]) -> Marks:
    """A match of which a row has since changed or gone no longer counts."""
    marks, match_of = Marks(), dict[str, tuple[str, ...]]()
    for one in history:
        for group in (group for group in one.groups if all(id_ in ids for id_ in group)):
            if one.comment or one.action == "note":
                marks.comments[group[0]] = f"{one.comment} ({one.signature})" if one.comment else ""
            for id_ in group if one.action != "note" else ():
                marks.matches.pop(match_of.pop(id_, ()), None)
                marks.apart.pop(id_, None)
            if one.action in ("match", "accept"):
                marks.matches[group] = one.signature
                match_of |= dict.fromkeys(group, group)
            elif one.action == "unmatch":
                marks.apart |= dict.fromkeys(group, one.signature)
    return marks


def standing(history: Sequence[Decided]) -> list[Decided]:
    """The preparer's sign-off and the reviewer's, unless it was reopened since."""
    signed: list[Decided] = []
    for one in history:
        if one.action in ("prepare", "reopen"):
            signed = []
        if one.action in ("prepare", "review"):
            signed.append(one)
    return signed


def sign_offs(history: Sequence[Decided], digest: str) -> tuple[SignOff, ...]:
    return tuple(
        SignOff(
            "preparer" if one.action == "prepare" else "reviewer",
            *(one.signature, one.time, one.comment, one.trace, one.digest == digest),
        )
        for one in standing(history)
    )


def groups_for(mark: Mark, result: Reconciliation, user: str, history: Sequence[Decided]) -> list[tuple[str, ...]]:
    """The sets of rows that a mark is about. Raises if it cannot be made."""
    if len(mark.comment) > _LONGEST_COMMENT:
        raise UsageError(f"A comment has at most {_LONGEST_COMMENT:,} characters.")
    if mark.digest not in ("", result.digest):
        raise UsageError("The reconciliation has changed since you saw it. Look at it again.")
    signed = [one for one in standing(history) if one.digest == result.digest]
    if mark.action in ("prepare", "review", "reopen"):
        _require_in_turn(mark, result, user, signed, standing(history))
        return []
    if signed:
        raise UsageError(f"{signed[-1].signature} has signed this reconciliation. Reopen it to change it.")
    groups: dict[object, list[str]] = {}
    for at, pairing in enumerate(result.pairings):
        if pairing.suggested or mark.action != "accept":
            groups.setdefault(pairing.group or -at - 1, []).extend(i.id for i in (pairing.left, pairing.right) if i)
    if mark.action == "accept" and not mark.items:
        return [tuple(group) for group in groups.values()]
    group_of = {id_: tuple(group) for group in groups.values() for id_ in group} if mark.items else {}
    named = tuple(dict.fromkeys(id_.strip().capitalize() for id_ in mark.items))
    if not named or (unknown := [id_ for id_ in named if id_ not in group_of]):
        among = "suggested match" if mark.action == "accept" else "row"
        raise UsageError(f"No {among} has the id {unknown[0]}." if named else "Name the rows by their ids.")
    if mark.action == "match":
        _require_a_match(named, result)
        return [named]
    return [(id_,) for id_ in named] if mark.action == "note" else list(dict.fromkeys(group_of[id_] for id_ in named))


def _require_a_match(ids: Collection[str], result: Reconciliation) -> None:
    wanted = set(ids)
    amounts = [i.amount for one in result.pairings for i in (one.left, one.right) if i and i.id in wanted]
    if len({id_[0] for id_ in ids}) < 2 and (len(ids) < 2 or round(sum(amounts), 6)):
        raise UsageError("A match needs a row on each side, or rows on one side that cancel out.")


def _require_in_turn(
    mark: Mark, result: Reconciliation, user: str, signed: Sequence[Decided], ever: Sequence[Decided]
) -> None:
    if mark.action == "reopen":
        if not ever:
            raise UsageError("Nobody has signed this reconciliation.")
    elif mark.action == "prepare":
        if signed:
            raise UsageError(f"{signed[0].signature} has signed it as its preparer already.")
        if count := result.suggestions:
            raise UsageError(
                f"Suggested matches must be accepted or unmatched before it is signed: {count:,} are left."
            )
    elif not signed:
        raise UsageError("Its preparer must sign it first, as it now stands.")
    elif user == signed[0].user:
        raise UsageError("The reviewer cannot be the one who prepared it.")
    elif signed[1:]:
        raise UsageError(f"{signed[1].signature} has signed it as its reviewer already.")


def series_of(documents: Sequence[str], sheet: str) -> tuple[object, ...]:
    """The same for one account's files of different months. A long number in a name is the account's."""
    names = {f"{name.rpartition('.')[0] or name} {sheet}.x" for name in documents}
    numbers = {number for name in names for number in re.findall(r"\d{4,}", without_periods(name))}
    return sorted(set(map(stem_of, names))), sorted(n for n in numbers if not re.fullmatch(r"20\d{4}(?:\d\d)?", n))
