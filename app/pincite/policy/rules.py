"""The two kinds of policy line, and what makes one valid."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pincite.domain.rights import ACTIONS, READING_ACTIONS, SEE, WHOLE_DOCUMENT_ACTIONS, Effect
from pincite.policy.targets import Target, fold, parse_target, wider_reading

ADMIN = "admin"
EVERYONE = "*"
EVERY_ACTION = "(every action)"
_NAME = re.compile(r"(?:user:|group:)?\w[^\"“”,;:|#*?<>=]*")
_CLASS = re.compile(r"\*|[\w-]+")


class Rule(Struct, frozen=True):
    subject: str
    resource: str
    action: str
    effect: Effect
    line: int | None = None

    @property
    def target(self) -> Target:
        return parse_target(self.resource)

    @property
    def fields(self) -> tuple[str, ...]:
        return "p", self.subject, self.resource, self.action, self.effect

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.subject, self.target, self.action, self.effect

    @property
    def readings(self) -> tuple["Rule", ...]:
        """A deny whose target can be meant in two ways takes both."""
        other = wider_reading(self.resource) if self.effect == "deny" else None
        return (self, replace(self, resource=other)) if other else (self,)

    def __str__(self) -> str:
        return line_of(self.fields)


class Membership(Struct, frozen=True):
    member: str
    role: str
    line: int | None = None

    @property
    def fields(self) -> tuple[str, ...]:
        return "g", self.member, self.role

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.fields

    def __str__(self) -> str:
        return line_of(self.fields)


Statement = Rule | Membership
ADMIN_RULE = Rule(ADMIN, "**", EVERY_ACTION, "allow")


def line_of(fields: Sequence[str], separator: str = ", ") -> str:
    quoted = ('"' + field.replace('"', '""') + '"' if re.search('[,;|"]', field) else field for field in fields)
    return separator.join(quoted)


def includes(rule_action: str, effect: str, action: str) -> bool:
    """The matcher that Casbin calls for actions."""
    if rule_action == "*":
        return effect == "deny" or action in READING_ACTIONS
    if rule_action == EVERY_ACTION:
        return action in ACTIONS
    return rule_action == action or (rule_action == f"{SEE}*" and action.startswith(SEE))


def statement_of(fields: Sequence[str], line: int | None, classes: Collection[str] | None) -> Statement:
    """Raises ValueError with advice. `classes` are the known classes of text, if the caller knows them."""
    for field in fields:
        if odd := [letter for letter in field if unicodedata.category(letter) in ("Cc", "Cf", "Cs", "Zl", "Zp")]:
            raise ValueError(f"it holds the invisible character U+{ord(odd[0]):04X}; type the line again")
        if "\ufffd" in field:
            raise ValueError("it holds a letter that is not UTF-8; save the file as UTF-8")
    match [fields[0].lower(), *fields[1:]]:
        case ["g", member, role]:
            if role == EVERYONE:
                raise ValueError("* stands for everyone and cannot be a role")
            return Membership(_name(member), _name(role), line)
        case ["g", *rest]:
            raise ValueError(f"expected 'g, MEMBER, ROLE' but found {len(rest) + 1} fields")
        case ["p", subject, resource, action, effect]:
            rule = Rule(_name(subject), resource, parse_action(action, classes), _effect(effect), line)
            if rule.target.pages and rule.action in WHOLE_DOCUMENT_ACTIONS:
                raise ValueError(f"'{rule.action}' applies to whole documents; drop the page range")
            return rule
        case ["p", *rest]:
            advice = "; put a name that holds a comma in double quotes" if len(rest) > 4 else ""
            raise ValueError(
                f"expected 'p, WHO, DOCUMENTS, ACTION, allow|deny' but found {len(rest) + 1} fields{advice}"
            )
    raise ValueError("a line must start with 'p,' (a rule), 'g,' (a role) or '#' (a comment)")


def parse_action(text: str, classes: Collection[str] | None = None) -> str:
    action = re.sub(r"\s*:\s*", ":", fold(text.strip()))
    name = action.removeprefix(SEE)
    if action.startswith(SEE) and _CLASS.fullmatch(name):
        if classes is not None and name != "*" and name not in classes:
            raise ValueError(f"'{name}' is not a class of text; the classes are {', '.join(sorted(classes))}")
    elif action != "*" and action not in ACTIONS:
        raise ValueError(f"'{text}' is not an action; the actions are {', '.join(sorted(ACTIONS))}, see:CLASS and *")
    return action


def _name(text: str) -> str:
    name = re.sub(r"\s*:\s*", ":", " ".join(fold(text).split()))
    if name != EVERYONE and not _NAME.fullmatch(name):
        raise ValueError(f"'{text}' is not the name of a user, group or role")
    return name


def _effect(text: str) -> Effect:
    match text.lower():
        case "allow":
            return "allow"
        case "deny":
            return "deny"
    raise ValueError(f"'{text}' must be allow or deny")
