import io
import zipfile

import numpy
import pytest
from PIL import Image

from pincite.domain.answers import Answer, Citation
from pincite.domain.errors import UsageError
from pincite.domain.library import Denial
from pincite.domain.reviews import Column, ReviewCell
from pincite.service.api import Pincite
from pincite.service.exports.answers import page_image, save_answer
from pincite.service.exports.reviews import export_review
from tests.books.firm import ENTRIES

IN_A_PDF = Citation("books/invoices/0.pdf", 1, "Subtotal")
IN_A_SHEET = Citation("books/payables.csv", 1, ENTRIES[4].invoice)
IN_TEXT = Citation("books/memo.md", 1, "We have 250 vans.")


def pixels(png):
    return numpy.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def user(pincite, *rules):
    with (pincite.workspace.home / "policy.csv").open("a") as policy:
        policy.writelines(f"p, ann, **, {rule}\n" for rule in ("*, allow", "export, allow", *rules))
    return Pincite(pincite.workspace, acting_as="ann")


def pictures_in(path):
    return sum("/media/" in name for name in zipfile.ZipFile(path).namelist())


@pytest.mark.parametrize("citation", [IN_A_PDF, IN_A_SHEET, IN_TEXT], ids=lambda one: one.document)
def test_a_snip_is_a_strip_with_a_mark(pincite, citation):
    snip = pixels(pincite.snip(citation))
    assert 0 < (snip == (255, 236, 120)).all(axis=2).mean() < 0.3 and 3 * snip.shape[0] < snip.shape[1]


def test_a_snip_is_redacted_like_the_page(pincite):
    ann = user(pincite, "see:amount, deny")
    pngs = page_image(ann, IN_A_PDF), ann.snip(IN_A_PDF), pincite.snip(IN_A_PDF)
    page, snip, unredacted = ({line.tobytes() for line in pixels(png)} for png in pngs)
    assert snip <= page and not unredacted <= page


def test_a_snip_needs_the_right_to_quote(pincite):
    assert user(pincite, "quote, deny").snip(IN_A_PDF) == Denial("quote", IN_A_PDF.document, 1)


def test_answers_and_reviews_carry_them_when_asked(pincite, tmp_path):
    answer = Answer("", "fast", "", "answered", "", "Yes [1] [2]", citations=(IN_A_PDF, IN_TEXT), question="Is it?")
    for name, snips, count in (("a.docx", True, 2), ("a.xlsx", True, 2), ("b.docx", False, 0)):
        save_answer(pincite, answer, tmp_path / name, snips=snips)
        assert pictures_in(tmp_path / name) == count
    with pytest.raises(UsageError, match="Snips are pictures"):
        save_answer(pincite, answer, tmp_path / "a.md", snips=True)
    cell = ReviewCell(IN_A_PDF.document, "Net", "found", citations=(IN_A_PDF,))
    export_review(pincite, [Column("Net", "amount", "Net?")], [cell], tmp_path / "r.xlsx", snips=True)
    assert pictures_in(tmp_path / "r.xlsx") == 1
