"""Questions about a policy as a whole: what in it has no effect, and who can see a document."""

from collections.abc import Collection, Iterator, Mapping
from typing import Literal

from pincite.domain.rights import SEE, PolicyWarning, Viewer
from pincite.domain.system import Account
from pincite.policy.naming import meanings
from pincite.policy.policy import Version
from pincite.policy.rules import ADMIN, EVERYONE, Membership, Rule
from pincite.policy.targets import GlobSet, fold
from pincite.system import host


def check(version: Version, documents: Collection[str], nameable: Collection[str] = ()) -> list[PolicyWarning]:
    """Warnings for a policy that parses. Give a mapping of names to page counts to have page ranges checked too.

    Advice may name the documents in `nameable`.
    """
    warnings = [
        *_idle_rules(version, documents, nameable),
        *_idle_names(version),
        *_repeats(version),
        *_twins(documents),
    ]
    if not any(version.rights(account).allows("admin") for account, _ in accounts_in(version)):
        warnings.append(PolicyWarning(None, "Nobody is allowed 'admin'. Add a line 'g, ACCOUNT, admin'."))
    return sorted(warnings, key=lambda warning: warning.line or 0)


def who_can_see(version: Version, document: str) -> list[Viewer]:
    """Every name in the policy, and every member of a group that it names, with a reading action on the document."""
    viewers = (
        Viewer(account.name, kind, version.rights(account).on(document)) for account, kind in accounts_in(version)
    )
    return [viewer for viewer in viewers if viewer.rights.visible]


def account_for(name: str) -> Account:
    """Whom a name means, spelt as a policy may spell it. `Alice` must not escape the groups of the account `alice`."""
    kind, _, bare = (part.strip() for part in name.rpartition(":"))
    if fold(kind) == "group":
        return Account(f"group:{bare}", (bare,))
    bare = bare if fold(kind) == "user" else name.strip()
    return next((account for each in (bare, fold(bare)) if (account := host.account_named(each)).groups), Account(bare))


def names_in(version: Version) -> set[str]:
    """Every user, group and role that the policy mentions, in lower case."""
    names: set[str] = set()
    for each in version.statements:
        names.update([each.subject] if isinstance(each, Rule) else [each.member, each.role])
    return names


def accounts_in(version: Version) -> Iterator[tuple[Account, Literal["user", "group", "role"]]]:
    roles = {each.role for each in version.statements if isinstance(each, Membership)} | {EVERYONE}
    users: set[str] = set()
    for name in sorted(names_in(version)):
        bare = name.rpartition(":")[2]
        is_account = name.startswith("user:") or (name != ADMIN and bool(host.account_named(name).groups))
        members = None if is_account or name == ADMIN else host.group_members(bare)
        if members is not None or name.startswith("group:"):
            users.update(members or ())
            yield Account(f"group:{bare}", (bare,)), "group"
        elif name in roles and not is_account:
            yield Account(name), "role"
        else:
            users.add(bare)
    for account in dict.fromkeys(map(host.account_named, sorted(users))):  # A short name and a full one may be one.
        yield account, "user"


def _idle_rules(version: Version, documents: Collection[str], nameable: Collection[str]) -> Iterator[PolicyWarning]:
    rules = [each for each in version.statements if isinstance(each, Rule)]
    readings = [(place, reading) for place, rule in enumerate(rules) for reading in rule.readings]
    globs = GlobSet((reading.target.glob, reading.effect) for _, reading in readings)
    followed = {deny.rule for denies in version.followed.values() for deny in denies}
    longest: dict[int, float] = {}
    for document in documents:
        page_count = documents[document] if isinstance(documents, Mapping) else float("inf")
        names = filter(None, [document, version.aliases.get(document)])
        for place, reading in (readings[match] for name in names for match in globs.matching(name)):
            longest[place] = max(longest.get(place, 0), page_count if reading.target.pages else float("inf"))
    for place, rule in enumerate(rules):
        if rule.action.startswith(SEE) and rule.effect == "allow":
            yield PolicyWarning(rule.line, f"'{rule.action}' comes with read, and no allow can lift a deny.")
        if rule.target.is_whole_home or rule in followed:
            continue
        if place not in longest:
            advice = "" if "*" in rule.resource else f" For all that a folder holds, write {rule.target.glob}/**."
            if len(meant := meanings(rule.resource, rule.effect, nameable)) == 1:
                advice = f" Did you mean '{meant[0]}'?"
            yield PolicyWarning(rule.line, f"'{rule.resource}' matches no document.{advice}")
        elif any(first > longest[place] for first, _ in rule.target.pages):
            yield PolicyWarning(rule.line, f"'{rule.resource}' names pages after the last, page {longest[place]}.")
        if rule.action == "admin":
            yield PolicyWarning(rule.line, "'admin' concerns the whole home, so only a rule on ** counts.")


def _idle_names(version: Version) -> Iterator[PolicyWarning]:
    memberships = [each for each in version.statements if isinstance(each, Membership)]
    rules = [each for each in version.statements if isinstance(each, Rule)]
    members = {each.member for each in memberships}
    useful = members | {rule.subject for rule in rules} | {ADMIN}
    known = members | {each.role for each in memberships} | {EVERYONE, ADMIN}
    for each in memberships:
        if each.role not in useful:
            yield PolicyWarning(each.line, f"No rule names the role '{each.role}'.")
    for rule in rules:
        bare = rule.subject.rpartition(":")[2]
        if rule.subject not in known and not host.account_named(bare).groups and host.group_members(bare) is None:
            yield PolicyWarning(rule.line, f"'{rule.subject}' is no account or group here, and no one has that role.")


def _repeats(version: Version) -> Iterator[PolicyWarning]:
    first_lines: dict[tuple[object, ...], int | None] = {}
    for each in version.statements:
        if (first := first_lines.setdefault(each.meaning, each.line)) != each.line:
            yield PolicyWarning(each.line, f"This repeats line {first}.")


def _twins(documents: Collection[str]) -> Iterator[PolicyWarning]:
    firsts: dict[str, str] = {}
    for document in documents:
        if (first := firsts.setdefault(fold(document), document)) != document:
            yield PolicyWarning(None, f"No rule can tell '{first}' from '{document}': letter case is ignored.")
