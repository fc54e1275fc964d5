LEASE = "library/contracts/supply-agreement.pdf"


def test_grant_explain_who_and_revoke(cli, demo_home):
    assert cli("policy", "grant", "alice", "--role", "legal")[1] == "Added: g, alice, legal\n"
    assert cli("policy", "grant", "legal", "*", "library/contracts/**")[0] == 0
    assert cli("policy", "grant", "legal", "read", f"{LEASE}#2", "--deny")[0] == 0
    assert cli("read", LEASE, "--page", "2", "--as", "alice")[0] == 4

    status, out, _ = cli("policy", "explain", "alice", "read", "supply-agreement.pdf#2")
    assert status == 0 and out.startswith("deny") and f"{LEASE}#2" in out and "alice > legal" in out
    assert cli("policy", "explain", "alice", "read", LEASE, "--page", "1", "--json")[1]["allowed"]
    assert "no name in the policy" in cli("policy", "explain", "alcie", "read", LEASE)[1]
    alice = next(viewer for viewer in cli("policy", "who", LEASE, "--json")[1] if viewer["name"] == "alice")
    assert [(zone["pages"], "read" in zone["actions"]) for zone in alice["rights"]] == [
        ("1", True),
        ("2", False),
        ("3-", True),
    ]

    assert cli("policy", "revoke", "legal", "read", f"{LEASE}#2", "--deny")[0] == 0
    assert cli("read", LEASE, "--page", "2", "--as", "alice")[0] == 0
    assert f"- p, legal, {LEASE}#2, read, deny" in cli("trace", "search", "--tool", "policy revoke")[1]


def test_check_warns_of_an_idle_rule_and_names_an_unclear_line(cli, demo_home):
    policy = demo_home / "policy.csv"
    policy.write_text(policy.read_text() + "p, *, nowhere/**, read, deny\n")
    status, out, _ = cli("policy", "check")
    assert status == 0 and "'nowhere/**' matches no document" in out
    policy.write_text(policy.read_text() + "p, *, **, read, perhaps\n")
    status, _, err = cli("policy", "check")
    assert status == 1 and f"line {len(policy.read_text().splitlines())}" in err


def test_the_policy_is_not_for_ordinary_users_and_bad_edits_are_refused(cli, demo_home):
    for arguments in (
        ["check"],
        ["who", LEASE],
        ["explain", "bob", "read", LEASE],
        ["grant", "bob", "--role", "admin"],
    ):
        assert cli("policy", *arguments, "--as", "bob")[0] == 4
    for arguments in (["bob"], ["bob", "read"], ["bob", "peek", "**"], ["bob", "read", "**", "--role", "x"]):
        assert cli("policy", "grant", *arguments)[0] == 2


def test_a_hold_blocks_removal_until_it_is_lifted(cli, demo_home):
    assert cli("hold", "place", LEASE, "--reason", "Smith v Harbourlight")[0] == 0
    assert "Smith v Harbourlight" in cli("hold", "list")[1]
    assert cli("remove", LEASE, "--purge", "--yes")[0] == 4
    assert cli("hold", "lift", LEASE)[0] == 0
    assert cli("remove", LEASE, "--purge")[0] == 2
    assert cli("remove", LEASE, "--purge", "--yes")[1] == "1 purged.\n"
