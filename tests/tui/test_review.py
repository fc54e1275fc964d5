import csv
import threading

import docx
import pytest
from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.reviews import Column, ReviewCell, ReviewProgress
from pincite.review.checklists import checklist_text, load_checklist
from tests.review.papers import SERVICES
from tests.tui.answers import AGREEMENT, QUOTED, REPORT
from tests.tui.driver import WIDE, workspace

pytestmark = pytest.mark.asyncio

METRICS = [Column("revenue", "amount", "What was revenue?"), Column("income", "amount", "What was net income?")]
CLAUSE = "The Buyer shall pay each invoice within thirty (30) days of receiving it."


async def open_review(user):
    await user.press("f5")
    await user.sees("Press r to fill")


async def pick_last(user, key, typed):
    await user.press(key, "end", "enter")
    await user.enter(str(typed))


async def test_a_grid_is_filled_checked_exported_and_closed_by_the_policy(pincite, user_folder, deny):
    (user_folder / "metrics.toml").write_text(checklist_text(METRICS))
    async with workspace(pincite) as user:
        await open_review(user)
        await pick_last(user, "k", user_folder / "metrics.toml")
        await user.sees("fill 12 cells")
        await pick_last(user, "i", "annual-*")
        await user.sees("fill 2 cells")
        await user.press("r")
        await user.sees("All 2 cells done")
        await user.press("enter")
        await user.until(lambda: user.highlighted == "$2,480")
        await user.press("c")
        await user.sees("✓ 2,480", "Confirmed by")
        await user.press("right", "e")
        await user.enter("=300")
        await user.sees("✎ =300", "2 checked")
        await user.press("f")
        await user.enter("Ask [b]Ann")
        await user.sees("⚑ =300", "Ask [b]Ann")
        await user.press("x")
        await user.enter(str(user_folder / "out.csv"))
        await user.is_told("Saved")
        deny(REPORT, "read")
        await user.press("f2", "f5")
        await user.sees("annual-report-2025.pdf")
        await user.until(lambda: "2,480" not in user.screen and "300" not in user.screen)
    rows = csv.DictReader((user_folder / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["Answer"][:5], row["Review"]) for row in rows] == [("2,480", "confirmed"), ("'=300", "flagged")]


async def test_the_grid_fills_live_stops_and_resumes(pincite):
    cited = (Citation(AGREEMENT, 1, CLAUSE, gives_orders=True),)
    cells = [
        ReviewCell(AGREEMENT, "agreement_date", "found", True, "2024-03-03", cited),
        ReviewCell(AGREEMENT, "effective_date", "unsure", citations=cited, note="Two dates [sic]."),
    ]
    saved, pause = [], threading.Event()

    def review(columns, *, scope, on_progress=None, should_stop=None, saved_only=False):
        if not saved_only:
            saved.append(cells[len(saved)])
            on_progress(ReviewProgress(saved[-1], len(saved), 84, 4000))
            while len(saved) == 1 and not should_stop():
                pause.wait(0.01)
        return list(saved)

    pincite.review = review
    async with workspace(pincite, WIDE) as user:
        await open_review(user)
        await user.press("r")
        await user.sees("2024-03-03", "1 of 84 cells · about 1 h 7 min left")
        await user.press("escape")
        await user.sees("1 of 84 cells; r resumes")
        await user.press("r")
        await user.sees("2 of 84 cells; r resumes")
        await user.press("u")
        await user.matches("review-wide")
        await user.press("enter")
        await user.until(lambda: user.highlighted == CLAUSE)
        assert user.screen.count("tries to give orders") == 2
        await user.press("c")
        await user.enter("soon")
        await user.sees("Correct this cell", "is not a date")


async def test_a_checklist_is_edited_and_saved(pincite, user_folder):
    async with workspace(pincite) as user:
        await open_review(user)
        await user.press("l", "x", "enter")
        await user.enter("When does it start?")
        await user.sees("The columns of commercial")
        await user.press("shift+down", "a")
        await user.enter("May the buyer return goods?")
        await user.enter("insurance")
        await user.sees("Two columns are named")
        await user.enter("returns")
        await user.press("s")
        await user.enter(str(user_folder / "mine"))
        await user.sees("mine.toml", "Document                initial term  effective date")
    _, effective, initial, *rest = load_checklist("commercial")
    added = Column("returns", "yes_no", "May the buyer return goods?")
    changed = replace(effective, question="When does it start?")
    assert load_checklist(str(user_folder / "mine.toml")) == [initial, changed, *rest, added]


async def test_terms_are_counted_opened_and_exported(pincite, user_folder, deny):
    deny(f"{REPORT}#2-3", "read")
    async with workspace(pincite) as user:
        await user.press("f6")
        await user.sees("Counts every hit")
        await user.enter("terminate w/0 convenience")
        await user.sees("takes s, p or a number of")
        await user.enter("terminate pre/9 convenience; invoice*; [b]zeppelin")
        await user.matches("terms-small")
        await user.press("down", "enter")
        await user.until(lambda: user.highlighted == "terminate this Agreement for convenience")
        await user.press("escape", "x")
        await user.enter(str(user_folder / "terms.csv"))
        await user.is_told("Saved")
    assert f'"invoice*","{AGREEMENT}",1,1' in (user_folder / "terms.csv").read_text("utf-8-sig")


async def test_a_source_that_gives_orders_is_marked_in_an_answer(pincite):
    marked = replace(QUOTED, citations=tuple(replace(c, gives_orders=True) for c in QUOTED.citations))
    pincite.ask = lambda request, **_: marked
    async with workspace(pincite) as user:
        await user.ask("When is an invoice due?")
        await user.sees("tries to give orders")


async def test_a_playbook_shows_positions_learns_from_a_correction_and_marks_up(pincite, user_folder, tmp_path):
    (tmp_path / "theirs").mkdir()
    for name in "ab":
        document = docx.Document()
        for clause in (f"Services Agreement {name}", *SERVICES):
            document.add_paragraph(clause)
        document.save(tmp_path / "theirs" / f"{name}.docx")
    pincite.add([tmp_path / "theirs"], text_only=True)
    column = Column("consent", "yes_no", "Does a party need the other's consent to assign the agreement?", accept="No")
    (user_folder / "ours.toml").write_text(checklist_text([column]))
    async with workspace(pincite) as user:
        await open_review(user)
        await pick_last(user, "k", user_folder / "ours.toml")
        await pick_last(user, "i", "theirs/*")
        await user.sees("fill 2 cells")
        await user.press("r")
        await user.sees("2 off the playbook", "Deviates. The playbook accepts: No.")
        await user.press("m")
        await user.enter(str(user_folder / "marked.docx"))
        await user.is_told("Saved")
        await user.press("e")
        await user.enter("No")
        await user.is_told("1 other cell")
    assert len(list(docx.Document(user_folder / "marked.docx").comments)) == 1
