"""One account's rights under one version of the policy.

Casbin needs milliseconds to try a thousand rules on one request. So the rules that match a document are found first,
and Casbin is asked once for each distinct combination of them that bears on an action.
"""

from collections.abc import Mapping, Sequence

from pincite.domain.errors import UsageError
from pincite.domain.rights import (
    ACTIONS,
    READING_ACTIONS,
    SEE,
    WHOLE_DOCUMENT_ACTIONS,
    DocumentRights,
    Explanation,
    Zone,
)
from pincite.domain.system import Account
from pincite.policy.copies import Deny, Followed, on_any_name, outside
from pincite.policy.engine import Engine
from pincite.policy.rules import ADMIN_RULE, Rule, Statement, includes, parse_action
from pincite.policy.targets import LAST_PAGE, GlobSet, containers_of, fold, is_plain_name

_HOME = ""
_AGENT_ACTIONS = READING_ACTIONS | {"mcp"}
_Kind = tuple[str, str]
"""A rule's action and effect: all that matters once it is known to bind the account and cover the page."""


class Rights:
    def __init__(
        self,
        account: Account,
        statements: Sequence[Statement],
        policy_sha256: str,
        followed: Followed,
        aliases: Mapping[str, str],
        *,
        for_agent: bool = False,
    ) -> None:
        """`for_agent` gives the rights of a program that acts for the account: none on a page without `mcp`."""
        self.for_agent = for_agent
        self.account = account
        self.policy_sha256 = policy_sha256
        self._engine = Engine(account, statements)
        self._followed = followed
        self.aliases = aliases
        """The second name of each document that has one. A rule on either binds it."""
        rules = (ADMIN_RULE, *(each for each in statements if isinstance(each, Rule)))
        self.rules = tuple(rule for rule in rules if self._engine.binds(rule))
        """Those that bind the account."""
        self._rules = [reading for rule in self.rules for reading in rule.readings]
        self._globs = GlobSet((rule.target.glob, rule.effect) for rule in self._rules)
        self._by_document: dict[str, DocumentRights] = {}
        self._by_rules: dict[tuple[tuple[int, ...], tuple[int, ...], tuple[Rule, ...]], DocumentRights] = {}
        self._by_kinds: dict[frozenset[_Kind], tuple[frozenset[str], frozenset[str]]] = {}
        self._verdicts: dict[tuple[str, frozenset[_Kind]], bool] = {}
        self._home = self._zone([rule for rule in self._rules if rule.target.is_whole_home], _HOME, 1)

    def allows(self, action: str, document: str | None = None, page: int | None = None) -> bool:
        """Without a document, only rules on `**` count. Without a page, any part of the document will do."""
        return action in self._home.actions if document is None else self.on(document).allows(action, page)

    def on(self, document: str) -> DocumentRights:
        rights = self._by_document.get(document)
        if rights is None:
            rights = self._by_document[document] = self._work_out(document)
        return rights

    def explain(self, action: str, document: str | None, page: int | None = None) -> Explanation:
        try:
            action = parse_action(action)
        except ValueError as error:
            raise UsageError(f"{error}.") from None
        if "*" in action:
            raise UsageError("Name one action to explain, such as read.")
        if page is not None and page < 1:
            raise UsageError("Pages count from 1.")
        if document is None:
            return self._explain_page(action, _HOME, 1)
        if not is_plain_name(document):
            return Explanation(False, "That is not a document name.")
        if page is not None and action not in WHOLE_DOCUMENT_ACTIONS:
            return self._explain_page(action, document, page)
        parts = [self._explain_page(action, document, zone.first_page) for zone in self.on(document).zones]
        allowed = self.allows(action, document)
        chosen = max(parts, key=lambda part: (part.allowed == allowed, bool(part.rule)))
        if allowed and (refusals := dict.fromkeys(part.reason for part in parts if not part.allowed)):
            reason = f"{chosen.reason} On some pages: {' '.join(refusals)}"
            return Explanation(True, reason, chosen.rule, chosen.line, chosen.via)
        return chosen

    def _explain_page(self, action: str, document: str, page: int) -> Explanation:
        withheld = [each for each in self._followed_to(document) if each.rule.effect == "allow"]
        lines = {rule.line: rule for rule in self._rules[::-1]}
        rules = [*self._rules, *self._by_alias(document)]
        allowed, rule = self._engine.decide(rules, action, document, page)
        if action.startswith(SEE) and (allowed or not rule):
            allowed, rule = self._engine.decide(rules, "read", document, page)
        if not rule:
            return Explanation(False, "No rule allows it.")
        rule, note = rule if rule in self._rules else lines[rule.line], ""
        if allowed and withheld and not self.allows(action, document, page):
            allowed, note = False, " It no longer allows this page, since the document's pages have changed."
        for deny in (each for each in self._followed_to(document) if each not in withheld) if allowed else ():
            bearing = (action, "read") if action.startswith(SEE) else (action,)
            if any(r.target.has_page(page) and includes(r.action, "deny", a) for r in deny.anywhere() for a in bearing):
                where = "on its former page" if deny.after else "under another name"
                allowed, rule, note = False, deny.rule, f" The line closes the same content {where}."
        via = tuple(dict.fromkeys([fold(self.account.name), *self._engine.path_to(rule.subject)]))
        if rule is ADMIN_RULE:
            return Explanation(True, "The role admin is allowed every action.", str(rule), None, via)
        reason = f"{'Allowed' if allowed else 'Denied'} by line {rule.line}: {rule}.{note}"
        return Explanation(allowed, reason, str(rule), rule.line, via)

    def _work_out(self, document: str) -> DocumentRights:
        if not is_plain_name(document):
            return DocumentRights()
        outer = tuple(place for container in containers_of(document) for place in self._globs.matching(container))
        places, further = self._globs.matching(document), tuple[Rule, ...]()
        if document in self._followed or document in self.aliases:
            places, further = self._through_content(document, places)
        if (key := (places, outer, further)) not in self._by_rules:
            own, enclosing = ([self._rules[place] for place in places] for places in key[:2])
            inherited = [rule for rule in enclosing if rule.target.passes_down(rule.effect)]
            self._by_rules[key] = self._under([*own, *further], inherited, document)
        return self._by_rules[key]

    def _through_content(self, document: str, places: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[Rule, ...]]:
        """Those of its own rules that still stand, and the rules that reach it by its content or its second name."""
        followed = self._followed_to(document)
        denies = (rule for each in followed if each.rule.effect == "deny" for rule in each.anywhere())
        withheld = {each.rule: each.pages for each in followed if each.rule.effect == "allow"}
        # Such an allow is replaced by one on the pages that it names and does not withhold.
        left = ((r, outside((*outside(r.target.pages), *pages))) for r, pages in withheld.items() if pages)
        further = (*denies, *self._by_alias(document), *(on_any_name(rule, pages) for rule, pages in left if pages))
        return tuple(place for place in places if self._rules[place] not in withheld), further

    def _by_alias(self, document: str) -> list[Rule]:
        if not (alias := self.aliases.get(document)):
            return []
        own = (self._rules[place] for place in self._globs.matching(alias))
        outer = (self._rules[place] for each in containers_of(alias) for place in self._globs.matching(each))
        return [
            *(on_any_name(rule, rule.target.pages) for rule in own),
            *(on_any_name(rule, ()) for rule in outer if rule.target.passes_down(rule.effect)),
        ]

    def _followed_to(self, document: str) -> list[Deny]:
        return [deny for deny in self._followed.get(document, ()) if self._engine.binds(deny.rule)]

    def _under(self, rules: list[Rule], inherited: list[Rule], document: str) -> DocumentRights:
        targets = [rule.target for rule in rules]
        edges = {edge for target in targets for first, last in target.pages for edge in (first, last + 1)}
        zones: list[Zone] = []
        for page in sorted({1} | edges - {LAST_PAGE + 1}):
            covering = [rule for rule, target in zip(rules, targets, strict=True) if target.has_page(page)]
            zone = self._zone(covering + inherited, document, page)
            if not zones or (zone.actions, zone.hidden) != (zones[-1].actions, zones[-1].hidden):
                zones.append(zone)
        somewhere = frozenset[str]().union(*(zone.actions for zone in zones))
        everywhere = somewhere.intersection(*(zone.actions for zone in zones))
        return DocumentRights(somewhere - (WHOLE_DOCUMENT_ACTIONS - everywhere), tuple(zones))

    def _zone(self, covering: list[Rule], document: str, page: int) -> Zone:
        examples: dict[_Kind, Rule] = {(rule.action, rule.effect): rule for rule in covering}
        kinds = frozenset(examples)
        if kinds not in self._by_kinds:
            actions = frozenset(action for action in ACTIONS if self._verdict(action, examples, document, page))
            if self.for_agent:
                actions = actions & _AGENT_ACTIONS if "mcp" in actions else frozenset()
            denied = (action for action, effect in kinds if effect == "deny")
            hidden = frozenset(action.removeprefix(SEE) for action in denied if action.startswith(SEE))
            self._by_kinds[kinds] = actions, hidden
        return Zone(page, *self._by_kinds[kinds])

    def _verdict(self, action: str, examples: dict[_Kind, Rule], document: str, page: int) -> bool:
        bearing = frozenset(kind for kind in examples if includes(*kind, action))
        if (action, bearing) not in self._verdicts:
            rules = [examples[kind] for kind in bearing]
            self._verdicts[action, bearing] = self._engine.decide(rules, action, document, page)[0]
        return self._verdicts[action, bearing]
