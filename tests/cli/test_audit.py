from datetime import date

from pincite.domain.answers import Request

LEASE = "library/contracts/supply-agreement.pdf"


def test_who_saw_a_page_and_every_denial_are_one_command_each(cli, demo_home):
    cli("policy", "grant", "alice", "*", f"{LEASE}#1")
    for page in (1, 2):
        cli("read", LEASE, "--page", page, "--as", "alice")
    seen = ["trace", "search", "--document", "supply-agreement.pdf", "--json", "--tool", "read"]
    assert [r["acting_as"] for r in cli(*seen, "--page", 1, "--during", f"{date.today():%Y-%m}")[1]] == ["alice"]
    assert cli(*seen, "--page", 2)[1] == cli(*seen, "--page", 1, "--until", "2020")[1] == []
    assert "as alice" in cli("trace", "search", "--outcome", "denied", "--since", "7d")[1]
    assert cli("trace", "search", "--limit", "9" * 30)[0] == 0
    assert cli("trace", "search", "--since", "March")[0] == 2


def test_the_trace_needs_the_audit_right(cli, demo_home, tmp_path):
    for arguments in (["search", "a"], ["verify"], ["checkpoint"], ["key"], ["export", tmp_path / "pack.zip"]):
        assert cli("trace", *arguments, "--as", "bob")[0] == 4
    assert not (tmp_path / "pack.zip").exists()


def test_verify_names_a_changed_record_and_a_tail_cut_before_a_checkpoint(cli, demo_home, tmp_path):
    (chain,) = demo_home.glob("trace/*.jsonl")
    earlier = chain.read_bytes()
    cli("trace", "checkpoint", tmp_path / "pins")
    assert cli("trace", "verify", "--checkpoint", tmp_path / "pins")[0] == 0
    chain.write_bytes(earlier)
    (demo_home / "trace" / "head").unlink()
    assert cli("trace", "verify", "--checkpoint", tmp_path / "pins")[0] == 1
    chain.write_bytes(earlier.replace(b'"allow"', b'"deny"', 1))
    status, result, _ = cli("trace", "verify", "--json")
    changed = next(number for number, line in enumerate(earlier.splitlines(), 1) if b'"allow"' in line)
    assert (status, result["problem"]["kind"], result["problem"]["seq"]) == (1, "changed", changed)


def test_a_pack_verifies_elsewhere_with_the_public_key_alone(cli, demo_home, tmp_path, monkeypatch):
    (tmp_path / "key.pem").write_text(cli("trace", "key")[1])
    assert cli("trace", "export", tmp_path / "pack.zip")[0] == cli("trace", "export", tmp_path / "report.html")[0] == 0
    assert LEASE in (tmp_path / "report.html").read_text()
    monkeypatch.setenv("PINCITE_HOME", str(tmp_path / "elsewhere"))
    assert cli("trace", "verify", tmp_path / "pack.zip", "--key", tmp_path / "key.pem")[0] == 0
    assert not (tmp_path / "elsewhere").exists()
    (tmp_path / "other.pem").write_text(cli("trace", "key")[1])
    assert cli("trace", "verify", tmp_path / "pack.zip", "--key", tmp_path / "other.pem")[0] == 1


def test_recheck_redoes_the_arithmetic_and_says_what_has_changed(cli, pincite):
    answer = pincite.ask(Request("What was Harbourlight's gross margin in 2025?"))
    status, result, _ = cli("trace", "recheck", answer.trace, "--json")
    assert (status, result["changes"], result["checks"][-1]["subject"]) == (0, [], "Arithmetic")
    cli("policy", "grant", "bob", "--role", "legal")
    cli("remove", answer.citations[0].document, "--yes")
    status, out, _ = cli("trace", "recheck", answer.trace)
    assert status == 1 and "has been removed" in out and "The policy has changed" in out
