"""Casbin, set up for one account."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import casbin
from casbin.rbac.default_role_manager import RoleManager

from pincite.domain.system import Account
from pincite.policy.rules import ADMIN, EVERYONE, Membership, Rule, Statement, includes
from pincite.policy.targets import covers, fold
from pincite.system import host

# No policy line can spell these, so no rule can claim them.
_ACCOUNT = "<account>"
_NAMESAKE = "<namesake>"
# A domain's or a cloud directory's. Every token has others without a name, such as its logon session's.
_UNNAMED_SID = re.compile(r"S-1-(?:5-21|12-1)-")
# For all accounts: Casbin calls ast.parse, which in Python 3.11 can fail when two threads are in it.
_DECIDING = threading.Lock()


class _Roles(RoleManager):  # type: ignore[misc]
    """Casbin's own manager ignores roles ten links away, denies included. This one has no limit and allows cycles."""

    def __init__(self) -> None:
        super().__init__()
        self._reached: dict[str, dict[str, str]] = {}

    def reached_from(self, start: str) -> dict[str, str]:
        """Every role that `start` holds, with the name through which it holds it."""
        if start not in self._reached:
            through = {start: start}
            queue = [start]
            for name in queue:
                for role in sorted(self.get_roles(name)):
                    if role not in through:
                        through[role] = name
                        queue.append(role)
            self._reached[start] = through
        return self._reached[start]

    def has_link(self, name1: str, name2: str, *domain: str) -> bool:
        return name2 in self.reached_from(name1)


@cache
def _model_text() -> str:
    return files("pincite.policy").joinpath("model.conf").read_text(encoding="utf-8")


def _own_links(account: Account) -> list[tuple[str, str]]:
    """Nobody gains rights through a coincidence of names, and nobody escapes a deny through one."""
    name = fold(account.name)
    links = [(_NAMESAKE, _ACCOUNT), (_ACCOUNT, EVERYONE), (_ACCOUNT, f"user:{name}")]
    links.append((_NAMESAKE if name == ADMIN and account.groups else _ACCOUNT, name))
    if short := _without_domain(name):
        # Another domain may have an account of that name. The short one is theirs whom the system takes it for.
        holder = _ACCOUNT if fold(host.account_named(short).name) == name else _NAMESAKE
        links += [(holder, f"user:{short}"), (_NAMESAKE if short == ADMIN else holder, short)]
    for group in account.groups:
        coincides = fold(group) == ADMIN or (group != account.name and bool(host.account_named(group).groups))
        links += [(_ACCOUNT, f"group:{fold(group)}"), (_NAMESAKE if coincides else _ACCOUNT, fold(group))]
        if short := _without_domain(fold(group)):
            # Windows puts everyone in groups with names such as Users, which a policy may well have given to a role.
            links += [(_NAMESAKE, f"group:{short}"), (_NAMESAKE, short)]
    return links


def _without_domain(name: str) -> str:
    return name.partition("\\")[2]


def _doubtful_links(account: Account, statements: Sequence[Statement]) -> list[tuple[str, str]]:
    """While one of the account's groups has no name, it may be any that the policy names and the system cannot find."""
    has_sid = any(_UNNAMED_SID.match(group) for group in account.groups)
    if not has_sid and not any(group.isdecimal() for group in account.groups):
        return []
    roles = {each.role for each in statements if isinstance(each, Membership)}
    names = {each.member if isinstance(each, Membership) else each.subject for each in statements}

    def may_be_its_group(name: str) -> bool:
        # A container's account often has a group without a name, so a bare name is in doubt on Windows alone.
        is_unknown = name.startswith("group:") or (
            has_sid and name not in (*roles, ADMIN) and not name.startswith("user:")
        )
        bare = name.removeprefix("group:")
        return is_unknown and host.group_members(bare) is None and not host.account_named(bare).groups

    return [(_NAMESAKE, name) for name in sorted(filter(may_be_its_group, names - {EVERYONE}))]


class Engine:
    def __init__(self, account: Account, statements: Sequence[Statement]) -> None:
        self._roles = _Roles()
        memberships = ((each.member, each.role) for each in statements if isinstance(each, Membership))
        for member, role in (*_own_links(account), *_doubtful_links(account, statements), *memberships):
            self._roles.add_link(member, role)
        self._enforcer = casbin.Enforcer(casbin.Enforcer.new_model(text=_model_text()))
        self._enforcer.set_role_manager(self._roles)
        self._enforcer.get_model()["g"]["g"].rm = self._roles
        self._enforcer.add_function("covers", covers)
        self._enforcer.add_function("includes", includes)

    def binds(self, rule: Rule) -> bool:
        return self._roles.has_link(_NAMESAKE if rule.effect == "deny" else _ACCOUNT, rule.subject)

    def path_to(self, subject: str) -> list[str]:
        """The names between the account and a subject that binds it, that subject included."""
        through = self._roles.reached_from(_ACCOUNT if self._roles.has_link(_ACCOUNT, subject) else _NAMESAKE)
        path: list[str] = []
        while subject not in (_ACCOUNT, _NAMESAKE):
            path.insert(0, subject)
            subject = through[subject]
        return path

    def decide(self, rules: Sequence[Rule], action: str, document: str, page: int) -> tuple[bool, Rule | None]:
        """Casbin's verdict under these rules, and the rule that decided it."""
        rows = [list(rule.fields[1:]) for rule in rules]
        with _DECIDING:
            self._enforcer.get_model()["p"]["p"].policy = rows
            allowed, deciding = self._enforcer.enforce_ex(_ACCOUNT, _NAMESAKE, document, page, action)
        return bool(allowed), rules[rows.index(deciding)] if deciding else None
