LEASE = "library/contracts/supply-agreement.pdf"


def test_grant_explain_who_and_revoke(cli, demo_home):
    assert cli("policy", "grant", "alice", "--role", "legal")[1].startswith("Added: g, alice, legal\n")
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


def test_grant_and_revoke_take_short_names_and_say_what_they_changed_for_whom(cli, demo_home):
    for member in ("al", "bo"):
        assert "0 documents" in cli("policy", "grant", member, "--role", "legal")[1]
    opened = cli("policy", "grant", "legal", "*", "contracts")[1]
    pages = sum(each["pages"] for each in cli("list", "--as", "al", "--json")[1])
    assert "library/contracts/**" in opened and f"Opened 2 documents, {pages} pages" in opened
    assert opened.endswith("for legal, al, bo.\n")

    deny = ["al", "read", "supply-agreement.pdf#2-3", "--deny"]
    assert cli("policy", "grant", *deny)[1] == (
        f"Added: p, al, {LEASE}#2-3, read, deny\nClosed 1 document, 2 pages (read) for al.\n"
    )
    assert cli("read", LEASE, "--page", "2", "--as", "al")[0] == 4
    assert cli("policy", "revoke", *deny, "--json")[1]["effects"] == [
        {"name": "al", "kind": "user", "change": "gains", "actions": ["read"], "documents": 1, "pages": 2}
    ]
    assert (
        f"Closed 2 documents, {pages} pages (see:amount)"
        in cli("policy", "grant", "bo", "see:amount", "*", "--deny")[1]
    )

    status, _, error = cli("policy", "grant", "al", "*", "suply-agreement.pdf", "--deny")
    assert status == 2 and "was not changed" in error
    status, out, warning = cli("policy", "grant", "al", "*", "library/later/**", "--deny")
    assert status == 0 and "0 documents" in out and "matches no document" in warning


def test_an_administrator_takes_back_a_deny_on_themselves_by_its_short_name(cli, demo_home):
    line = ["*", "*", "handbook.md", "--deny"]
    assert "Closed 1 document" in cli("policy", "grant", *line)[1]
    assert "Opened 1 document" in cli("policy", "revoke", *line)[1]
