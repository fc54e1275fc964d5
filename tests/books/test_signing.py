"""What people decide about a reconciliation is kept, signed and carried into the next month."""

import io

import pytest
from openpyxl import load_workbook

from pincite.domain.books import UNUSED, Mark, MatchKey
from pincite.domain.errors import UsageError
from pincite.service.api import Pincite
from pincite.service.display.reconciliations import proof, unexplained
from tests.conftest import open_pincite

FILES = {
    "cash-2024-05_csv": """Date,Payee,Amount
2024-05-01,Balance brought forward,1000.00
2024-05-02,Alder Ltd,-120.50
2024-05-09,Rowan Works,-310.00
2024-05-20,Hazel Inc,800.25
2024-05-30,Yew plc,-77.70
""",
    "bank-2024-05_csv": """Date,Description,Paid out,Paid in,Balance
2024-05-03,ALDER LTD,120.50,,879.50
2024-05-10,CHEQUE 100231,310.00,,569.50
2024-05-21,HAZEL,,800.25,1369.75
2024-05-31,CHARGES,12.00,,1357.75
""",
    "cash-2024-06_csv": "Date,Payee,Amount\n2024-06-03,Bank charges,-12.00\n2024-06-10,Alder Ltd,-40.40\n",
    "bank-2024-06_csv": """Date,Description,Paid out,Paid in,Balance
2024-06-11,ALDER LTD,40.40,,1317.35
2024-06-14,YEW PLC,77.70,,1239.65
2024-06-20,FIR TOOLS,,5.00,1244.65
""",
}
MAY, JUNE = (("cash-2024-" + month + ".csv", "bank-2024-" + month + ".csv") for month in ("05", "06"))


@pytest.fixture
def firm(alone):
    return alone(**FILES)


def line(result, name):
    return next(one for one in result.pairings if name in (one.left and one.left.name, one.right and one.right.name))


def ids(result, *names):
    lines = [line(result, name) for name in names]
    return tuple(item.id for one in lines for item in (one.left, one.right) if item)


def as_user(pincite, name, *rules):
    with (pincite.workspace.home / "policy.csv").open("a") as policy:
        policy.writelines(f"p, {name}, {rule}\n" for rule in ("**, *, allow", *rules))
    return Pincite(pincite.workspace, acting_as=name)


def signed(firm):
    firm.mark_reconciliation(*MAY, Mark("note", ids(firm.reconcile(*MAY), "Yew plc"), "Posted on the 31st"))
    firm.mark_reconciliation(*MAY, Mark("accept"))
    return firm.mark_reconciliation(*MAY, Mark("prepare", comment="Agreed"))


def test_each_side_goes_from_its_opening_to_its_closing_balance(firm):
    result = firm.reconcile(*MAY)
    assert [(side.opening, side.closing) for side in (result.left, result.right)] == [(1000, 1292.05), (1000, 1357.75)]
    assert [one.left for one in proof(result)] == [1292.05, 77.7, -12, 0, 1357.75]
    assert unexplained(firm.reconcile(*MAY, MatchKey(opening=(990, None)))) == 10


def test_matching_unmatching_and_resetting(firm):
    result = firm.reconcile(*MAY)
    alder, odd = ids(result, "Alder Ltd"), ids(result, "Yew plc", "CHARGES")
    assert line(firm.mark_reconciliation(*MAY, Mark("unmatch", alder[:1])), "ALDER LTD").status == "right_only"
    joined = line(firm.mark_reconciliation(*MAY, Mark("match", odd, "A guess")), "CHARGES")
    assert (joined.status, joined.basis, joined.difference) == (
        "differs",
        "person",
        -65.7,
    ) and "A guess" in joined.comment
    assert line(firm.reconcile(*MAY), "Alder Ltd").status == "left_only"
    after = firm.mark_reconciliation(*MAY, Mark("reset", (*alder, odd[0])))
    assert [one.status for one in after.pairings] == [one.status for one in result.pairings]
    for mark, cause in [
        (Mark("match", odd[:1]), "a row on each side"),
        (Mark("note", ("L123",), "x"), "No row has the id L123"),
        (Mark("accept", alder), "No suggested match"),
        (Mark("unmatch", alder, digest=result.digest[::-1]), "changed since you saw it"),
        (Mark("prepare"), "1 are left"),
        (Mark("review"), "preparer must sign it first"),
    ]:
        with pytest.raises(UsageError, match=cause):
            firm.mark_reconciliation(*MAY, mark)


def test_two_people_sign_and_the_trace_has_what_they_signed(firm):
    prepared = signed(firm)
    with pytest.raises(UsageError, match="cannot be the one who prepared"):
        firm.mark_reconciliation(*MAY, Mark("review"))
    with pytest.raises(UsageError, match="Reopen it"):
        firm.mark_reconciliation(*MAY, Mark("unmatch", ids(prepared, "Alder Ltd")))
    reviewed = as_user(firm, "rita").mark_reconciliation(*MAY, Mark("review"))
    assert [(one.role, one.is_current) for one in reviewed.sign_offs] == [("preparer", True), ("reviewer", True)]
    assert reviewed.sign_offs[1].user.endswith(" as rita")
    facts = [shown.facts for shown in firm.records(reviewed.sign_offs[1].trace)]
    assert {"tool": "reconcile", "action": "review", "digest": prepared.digest} in facts
    assert firm.mark_reconciliation(*MAY, Mark("reopen")).sign_offs == ()


def test_decisions_outlive_a_changed_file_and_a_backup_but_the_signature_lapses(firm, tmp_path):
    signed(firm)
    path = tmp_path / "own/cash-2024-05.csv"
    path.write_text(path.read_text().replace("2024-05-02", "2024-05-02,Elm,-1.00\n2024-05-02"))
    firm.add([tmp_path / "own"], text_only=True)
    archive, restored = io.BytesIO(), open_pincite(tmp_path / "restored")
    firm.backup(archive.write)
    archive.seek(0)
    restored.restore(archive.read)
    result = restored.reconcile(*MAY)
    assert line(result, "Rowan Works").basis == "person" and "31st" in line(result, "Yew plc").comment
    assert [one.is_current for one in result.sign_offs] == [False]


def test_open_items_are_carried_forward(firm):
    assert not firm.reconcile(*JUNE).after
    signed(firm)
    june = firm.reconcile(*JUNE)
    cleared = line(june, "Yew plc")
    assert cleared.status == "matched" and cleared.left.brought_forward and "31st" in cleared.comment
    assert line(june, "CHARGES").status == "matched" and [one.items for one in june.subtotals] == [3, 0, 0, 1]
    assert (june.left.opening, unexplained(june)) == (1292.05, 0)
    assert firm.reconcile(*JUNE, MatchKey(after=MAY)).pairings == june.pairings
    assert line(firm.reconcile(*JUNE, MatchKey(after=UNUSED)), "YEW PLC").status == "right_only"
    assert not firm.reconcile(*MAY).after
    with pytest.raises(UsageError, match="No other reconciliation"):
        firm.reconcile(*MAY, MatchKey(after=JUNE))


def test_nothing_is_brought_from_a_month_that_the_user_may_not_read_or_that_was_purged(firm):
    signed(firm)
    june = as_user(firm, "temp", "own/cash-2024-05.csv, *, deny").reconcile(*JUNE)
    assert not june.after and june.left.opening is None
    firm.remove(["own/cash-2024-05.csv"], confirm=lambda *_: True, purge=True)
    assert not firm.reconcile(*JUNE).after
    assert not any(
        b"Posted on the 31st" in path.read_bytes() for path in firm.workspace.home.rglob("*") if path.is_file()
    )


def test_from_the_command_line(firm, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PINCITE_HOME", str(firm.workspace.home))
    (yew,) = ids(firm.reconcile(*MAY), "Yew plc")
    assert cli("reconcile", *MAY, "--note", yew)[0] == 2
    status, text, _ = cli("reconcile", *MAY, "--note", yew, "--comment", "=Chase")
    assert status == 0 and "=Chase" in text and "Suggested" in text and "1,357.75" in text
    cli("reconcile", *MAY, "--accept")
    assert "Prepared by" in cli("reconcile", *MAY, "--sign", "preparer", "--out", tmp_path / "r.xlsx")[1]
    workbook = load_workbook(tmp_path / "r.xlsx")
    assert "Not yet reviewed" in [cell.value for cell in workbook["Summary"]["A"]]
    assert workbook["Left only"]["N2"].data_type == "s" and workbook["Left only"]["N2"].value.startswith("=Chase")
