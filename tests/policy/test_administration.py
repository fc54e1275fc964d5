import pytest

from pincite.domain.errors import NotFoundError, TraceError, UsageError
from pincite.domain.system import Account
from pincite.policy.editing import grant, record_outside_edit, revoke
from pincite.policy.review import check, who_can_see

RULE = ("p", "bob", "hr/Smith, J.pdf", "read", "allow")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_granting_and_revoking_leave_the_rest_of_the_file_alone(policy_of, encoding):
    original = "# Zoë's notes\r\n\r\nG;Alice;admin;;\r\n".encode(encoding)
    policy, changes = policy_of(original), []
    granted = grant(policy, RULE, changes.append)
    assert granted.added == ('p, bob, "hr/Smith, J.pdf", read, allow',)
    assert policy.path.read_bytes().decode(encoding).endswith(';;\r\np;bob;"hr/Smith, J.pdf";read;allow\r\n')
    assert policy.rights(Account("bob")).allows("read", "hr/Smith, J.pdf")
    assert grant(policy, RULE, changes.append) is None
    revoked = revoke(policy, [field.upper() for field in RULE], changes.append)
    assert policy.path.read_bytes() == original
    assert changes[-2:] == [granted, revoked]


def test_refused_edits_change_nothing(policy_of):
    policy = policy_of("g, alice, admin")

    def full_trace(change):
        raise TraceError("full")

    with pytest.raises(TraceError):
        grant(policy, RULE, full_trace)
    with pytest.raises(UsageError, match="invisible character"):
        grant(policy, ("p", "bob", "a/b\ng, bob, admin", "read", "allow"), print)
    with pytest.raises(NotFoundError, match="no line"):
        revoke(policy, RULE, print)
    with pytest.raises(UsageError, match="take 'admin' from alice"):
        revoke(policy, ("g", "alice", "admin"), print, keep_admin=Account("alice"))
    assert policy.path.read_text() == "g, alice, admin"


def test_an_edit_by_hand_is_recorded_once(policy_of):
    policy, changes = policy_of("g, alice, admin\n"), []
    record_outside_edit(policy, changes.append)
    policy.path.write_text("g, bob, admin\n")
    record_outside_edit(policy, changes.append)
    record_outside_edit(policy, changes.append)
    first, second = changes
    assert (second.added, second.removed) == (("g, bob, admin",), ("g, alice, admin",))
    assert second.before_sha256 == first.after_sha256


def test_check_warns_of_lines_without_effect(policy_of):
    policy = policy_of(
        "g, alice, legal\np, legal, hr/**, *, allow\np, legal, rh/**, *, deny\np, legal, hr/a.pdf#9, read, deny\n"
        "p, leagl, hr/**, quote, deny\ng, bob, unused\nP, Legal, hr/**, *, Allow\np, legal, hr/**, see:email, allow"
    )
    warnings = {warning.line: warning.message for warning in check(policy.current(), {"hr/a.pdf": 3})}
    expected = {None: "Nobody", 3: "no document", 4: "page 3", 5: "leagl", 6: "unused", 7: "line 2", 8: "comes with"}
    assert warnings.keys() == expected.keys()
    assert all(words in warnings[line] for line, words in expected.items())


def test_who_can_see(policy_of):
    policy = policy_of(
        "g, ann, legal\ng, ben, legal\ng, cy, admin\ng, group:temps, legal\np, legal, hr/**, *, allow\n"
        "p, ben, hr/**, *, deny\np, dee, hr/a.pdf#2, read, allow\np, eve, hr/**, audit, allow"
    )
    viewers = {viewer.name: viewer for viewer in who_can_see(policy.current(), "hr/a.pdf")}
    kinds = {"admin": "role", "legal": "role", "group:temps": "group", "ann": "user", "cy": "user", "dee": "user"}
    assert {name: viewer.kind for name, viewer in viewers.items()} == kinds
    assert viewers["dee"].rights.pages("read", 3) == [2]
