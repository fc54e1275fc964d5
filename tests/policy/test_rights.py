import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pincite.domain.errors import PolicyError, UsageError
from pincite.domain.library import HOLDERS
from pincite.domain.rights import ACTIONS, READING_ACTIONS, DocumentRights
from pincite.domain.system import Account
from pincite.policy.policy import Policy
from pincite.system import host

EXAMPLES = Path(__file__).parents[2] / "policies"


def test_the_creator_is_allowed_everything_and_others_nothing(tmp_path):
    policy = Policy.create(tmp_path / "home", "alice")
    assert policy.rights(Account("alice")).on("a/b.pdf").actions == ACTIONS
    assert policy.rights(Account("alice")).allows("admin")
    assert policy.rights(Account("bob")).on("a/b.pdf") == DocumentRights()


def test_of_racing_creators_exactly_one_is_admin(tmp_path):
    names = [f"user{number}" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        made = pool.map(lambda name: Policy.create(tmp_path, name).rights(Account(name)).allows("admin"), names)
    assert sum(made) == 1


def test_deleting_the_policy_crowns_nobody(tmp_path):
    Policy.create(tmp_path, "alice").path.unlink()
    with pytest.raises(PolicyError, match="missing"):
        Policy.create(tmp_path, "bob").rights(Account("bob"))


def test_an_edit_counts_at_once_even_with_the_same_size_and_time(policy_of):
    policy = policy_of("p, alice, a/**, read, allow")
    before, stat = policy.rights(Account("alice")), policy.path.stat()
    assert policy.rights(Account("alice")) is before
    policy.path.write_text("p, alice, b/**, read, allow")
    os.utime(policy.path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    after = policy.rights(Account("alice"))
    assert not after.allows("read", "a/x")
    assert after.policy_sha256 != before.policy_sha256


def test_a_star_allows_reading_only_but_denies_everything_even_to_an_admin(rights_under):
    assert rights_under("p, alice, **, *, allow").on("a/b").actions == READING_ACTIONS
    admin = rights_under("g, alice, admin\np, admin, hr/**, *, deny")
    assert not admin.on("hr/a.pdf").actions
    assert admin.allows("admin")


def test_only_a_rule_on_everything_gives_a_home_wide_action(rights_under):
    assert not rights_under("p, alice, hr/**, audit, allow").allows("audit")
    assert rights_under("p, alice, *, audit, allow").allows("audit")


def test_a_deny_binds_through_any_depth_of_roles_and_through_cycles(rights_under):
    links = "".join(f"g, r{depth}, r{depth + 1}\n" for depth in range(1500))
    rights = rights_under(f"g, alice, r0\n{links}g, r1500, r0\np, alice, **, *, allow\np, r1500, hr/**, *, deny")
    assert (rights.on("hr/a").visible, rights.on("pub/a").visible) == (False, True)


def test_groups_count_as_roles(rights_under):
    text = "g, group:counsel, legal\np, legal, a/**, read, allow\np, clerks, b/**, read, allow\np, *, c/**, read, allow"
    rights = rights_under(text, groups=("counsel", "clerks"))
    assert [rights.allows("read", f"{folder}/x") for folder in "abcd"] == [True, True, True, False]


def test_a_coincidence_of_names_grants_nothing_but_still_denies(rights_under):
    assert not rights_under("g, bob, admin", groups=("admin",)).allows("admin")
    assert not rights_under("g, bob, admin", user="admin", groups=("users",)).allows("admin")
    owner = host.current_account().name
    assert not rights_under(f"g, {owner}, admin", groups=(owner,)).allows("admin")
    assert not rights_under(f"p, alice, **, *, allow\np, {owner}, **, *, deny", groups=(owner,)).on("a/b").visible


@pytest.mark.parametrize(
    ("glob", "document", "allowed", "denied"),
    [
        ("hr/**", "hr/.hidden/deep/a.pdf", True, True),
        ("hr/**", "hr-old/a.pdf", False, False),
        ("hr/**", "hr/line\nbreak.pdf", True, True),
        ("hr/*", "hr/deep/a.pdf", False, False),
        ("*/secret/*", "pub/open/a.pdf", False, False),
        ("**/secret/**", "secret/a.pdf", True, True),
        ("hr/**/a.pdf", "hr/a.pdf", True, True),
        ("hr/a.pdf", "hr/aXpdf", False, False),
        ("hr/a (1)+.pdf", "hr/a (1)+.pdf", True, True),
        ("hr/invoice #12.pdf", "hr/invoice #12.pdf", True, True),
        ("hr/?同书名称.pdf", "hr/合同书名称.pdf", True, True),
        ("HR/Café.pdf", "hr/cafe\u0301.PDF", True, True),
        ("hr/", "hr/a.pdf", True, True),
        ("hr/board", "hr/board/a.pdf", False, True),
        ("hr/[final].pdf", "hr/[final].pdf", True, True),
        ("hr/[a-c].pdf", "hr/b.pdf", False, True),
        ("hr/" + "*a" * 30 + "b", "hr/" + "a" * 200, False, False),
    ],
)
def test_globs(rights_under, glob, document, allowed, denied):
    assert rights_under(f"p, alice, {glob}, read, allow").allows("read", document) is allowed
    assert rights_under(f"g, alice, admin\np, alice, {glob}, read, deny").allows("read", document) is not denied


def test_a_name_that_climbs_out_of_its_folder_has_no_rights(rights_under):
    assert not rights_under("p, alice, pub/**, *, allow").on("pub/../hr/a").visible


def test_pages_and_classes(rights_under):
    rights = rights_under(
        'g, alice, admin\np, alice, "a/b.pdf#2,4-5", *, deny\np, alice, a/b.pdf#7-, see:amount, deny\n'
        "p, alice, a/**, see:amount, allow"
    ).on("a/b.pdf")
    assert rights.pages("read", 8) == [1, 3, 6, 7, 8]
    assert (rights.allows("read"), rights.allows_everywhere("read"), rights.allows("read", 0)) == (True, False, False)
    assert not rights.allows("remove")
    assert [rights.hidden_classes(page) for page in (6, 7, None)] == [set(), {"amount"}, {"amount"}]
    assert rights.pages("see:amount", 8) == [1, 3, 6]


def test_explain_names_the_deciding_line_and_the_way_to_it(rights_under):
    rights = rights_under("g, alice, staff\ng, staff, all\np, all, a/**, *, allow\np, staff, a/b#2, read, deny")
    allowed, denied = rights.explain("read", "a/b", 1), rights.explain("Read", "a/b", 2)
    assert (allowed.allowed, allowed.line, allowed.via) == (True, 3, ("alice", "staff", "all"))
    assert (denied.allowed, denied.line, denied.rule) == (False, 4, "p, staff, a/b#2, read, deny")
    assert "line 4" in rights.explain("read", "a/b").reason
    assert rights.explain("export", "a/b").reason == "No rule allows it."
    with pytest.raises(UsageError, match="not an action"):
        rights.explain("peek", "a/b")


@pytest.mark.parametrize("seed", range(8))
def test_the_shortcuts_agree_with_casbin_on_the_whole_policy(rights_under, seed):
    chance = random.Random(seed)
    subjects = ["alice", "bob", "r1", "r2", "admin"]
    globs = ["**", "legal/**", "legal/board/**", "**/board/*.pdf", "*/memo.pdf", "legal/board", "sales/mem?.pdf"]
    actions = ["read", "quote", "export", "see:email"]
    lines = [f"g, {chance.choice(subjects[:4])}, {chance.choice(subjects[2:])}" for _ in range(3)]
    for _ in range(14):
        resource = chance.choice(globs) + chance.choice(["", "", "#2", "#2-3", "#3-"])
        effect = chance.choice(["allow", "allow", "deny"])
        lines.append(f"p, {chance.choice(subjects)}, {resource}, {chance.choice([*actions, '*', '*'])}, {effect}")
    rights = rights_under("\n".join(lines))
    for document in ("legal/memo.pdf", "legal/board/a.pdf", "sales/memo.pdf"):
        for action in actions:
            for page in (None, 1, 2, 3, 4)[action.startswith("see:") :]:
                assert rights.allows(action, document, page) == rights.explain(action, document, page).allowed


def test_the_ethical_wall(rights_under):
    text = (EXAMPLES / "ethical-wall.csv").read_text()
    documents = ("matters/acme/a.pdf", "matters/borden/b.pdf", "precedents/c.pdf")
    seen = [[rights_under(text, user).on(name).visible for name in documents] for user in ("alice", "bob", "carol")]
    assert seen == [[True, False, True], [False, True, True], [False, False, True]]


def test_the_outside_auditor(rights_under):
    rights = rights_under((EXAMPLES / "outside-auditor.csv").read_text(), "dana")
    assert (rights.allows("audit"), rights.allows("admin")) == (True, False)
    assert rights.on("finance/ledger.pdf").hidden_classes(1) == {"account", "national_id"}
    assert rights.on("contracts/a.pdf").actions == {"search", "audit"}
    assert not rights.on("finance/legal-advice/a.pdf").visible


def test_the_trainee(rights_under):
    merger = rights_under((EXAMPLES / "trainee.csv").read_text(), "eli").on("contracts/merger.pdf")
    assert merger.pages("read", 7) == [1, 2, 3, 7]
    assert not merger.allows("quote")
    assert "amount" in merger.hidden_classes(1)


def test_an_attachment_inherits_the_rules_of_its_parents(rights_under):
    child = "mail/a.eml/box.zip/plan.pdf"
    for rules, allowed in {
        "p, alice, mail/*.eml, *, allow": True,
        "p, alice, mail/a.eml#1, *, allow": False,
        "p, alice, **, *, allow\np, alice, mail/*, read, deny": False,
        "p, alice, **, *, allow\np, alice, mail/a.eml#1, read, deny": False,
        "p, alice, mail/a.eml, *, allow\np, alice, **/plan.pdf, read, deny": False,
    }.items():
        rights = rights_under(rules)
        assert rights.allows("read", child, 2) is rights.explain("read", child, 2).allowed is allowed, rules
    assert rights_under("p, alice, mail/*, see:email, deny").on(child).hidden_classes(1) == {"email"}
    for ending in HOLDERS:
        assert rights_under("p, alice, mail/*, *, allow").allows("read", f"mail/a{ending.upper()}/plan.pdf")
    assert not rights_under("p, alice, mail/*, *, allow").allows("read", "mail/folder/plan.pdf")
