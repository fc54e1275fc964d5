"""A rule closes what the administrator meant, or is refused."""

import pytest

from pincite.domain.errors import UsageError
from pincite.domain.system import Account
from pincite.policy.naming import matches_any, resolved
from pincite.policy.review import check

DOCUMENTS = [
    "firm/deals/merger.txt",
    "firm/Matter #12/brief.pdf",
    "firm/Matter #12/Re [draft.pdf",
    "firm/Matter #7b/brief.pdf",
    "firm/Suit/a.pdf",
    "firm/Suit #2/b.pdf",
    "firm/mail.eml",
    "firm/mail.eml/Invoice #3.pdf",
]


@pytest.mark.parametrize(
    ("typed", "effect", "written"),
    [
        ("merger.txt", "deny", "firm/deals/merger.txt"),
        ("Deals/MERGER.txt#2-3", "deny", "firm/deals/merger.txt#2-3"),
        ("firm/Matter #12", "deny", "firm/Matter #12/**"),
        ("Matter #12", "deny", "firm/Matter #12/**"),
        ("firm/Matter #7b", "deny", "firm/Matter #7b/**"),
        ("Matter #12/brief.pdf#1", "deny", "firm/Matter #12/brief.pdf#1"),
        ("Re [draft.pdf", "deny", "firm/Matter #12/Re ?draft.pdf"),
        ("Invoice #3.pdf", "deny", "firm/mail.eml/Invoice #3.pdf"),
        ("mail.eml", "deny", "firm/mail.eml"),
        ("deals/", "deny", "firm/deals/**"),
        ("deals/**", "allow", "firm/deals/**"),
        ("deals/*.txt", "deny", "**/deals/*.txt"),
        ("firm/deals", "allow", "firm/deals/**"),
        ("firm/deals", "deny", "firm/deals"),
        ("firm/**#2", "deny", "firm/**#2"),
    ],
)
def test_a_name_is_resolved(typed, effect, written):
    assert resolved(typed, effect, DOCUMENTS) == written and matches_any(written, effect, DOCUMENTS)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("brief.pdf", "could be 'firm/Matter #12/brief.pdf' or 'firm/Matter #7b/brief.pdf'"),
        ("firm/Suit #2", "could be"),
        ("mergr.txt", "no document or folder"),
        ("firm/Matter #13", "no document or folder"),
    ],
)
def test_a_name_that_is_unclear_or_can_never_match_is_refused(typed, cause):
    with pytest.raises(UsageError, match=cause):
        resolved(typed, "deny", DOCUMENTS)


@pytest.mark.parametrize("target", ["firm/next-year.pdf", "new/**", "firm/next.pdf#2", "**/*.docx", "hr"])
def test_a_rule_may_come_before_its_documents(target):
    assert resolved(target, "deny", DOCUMENTS) == target


def test_a_deny_written_by_hand_takes_both_readings_and_an_allow_does_not(policy_of):
    policy = policy_of(
        "g, cy, admin\np, al, **, *, allow\np, al, merger.txt, *, deny\np, al, firm/Matter #12, *, deny\n"
        "g, bo, staff\np, staff, merger.txt, *, allow\np, staff, firm/Matter #12, *, allow"
    )
    al, bo = policy.rights(Account("al")), policy.rights(Account("bo"))
    assert [name for name in DOCUMENTS if not al.on(name).visible] == DOCUMENTS[:3]
    assert not any(bo.on(name).visible for name in DOCUMENTS)
    warnings = {w.line: w.message for w in check(policy.current(), DOCUMENTS, DOCUMENTS) if "matches no" in w.message}
    assert list(warnings) == [6, 7] and "Did you mean 'firm/deals/merger.txt'?" in warnings[6]
