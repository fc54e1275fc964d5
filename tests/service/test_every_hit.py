"""The term report counts every hit, and nothing else."""

import pytest

from tests.conftest import open_pincite
from tests.readers.samples import pdf, write


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    (docs := tmp_path_factory.mktemp("hits") / "docs").mkdir()

    def page(text, number):
        def draw(sheet):
            sheet.insert_text((30, 400), text)
            sheet.insert_text((280, 800), f"Page {number} of 4")

        return draw

    texts = ("It ends on a change", "of control or a change", "in the law. Rule", "of control follows.")
    write(docs / "deal.pdf", pdf(*(page(text, n) for n, text in enumerate(texts, 1)), size=(595, 842)))
    write(
        docs / "words.txt",
        "Two cafés, a CAFÉ and a cafe\u0301. Überfee, fee, feeß. Счета и счет. 签署NDA协议后终止本合同须通知",
    )
    pincite = open_pincite(docs.with_name("home"))
    pincite.add([docs], text_only=True)
    return pincite


@pytest.mark.parametrize(
    ("term", "hits"),
    [
        ("change of control", [(1, 1)]),
        ("law pre/4 control", [(3, 1)]),
        ("Page 2", [(2, 1)]),
        *[("café", [(1, 2)]), ("caf", []), ("café*", [(1, 3)]), ("fee", [(1, 1)]), ("счет", [(1, 1)])],
        *[("NDA", [(1, 1)]), ("终止 w/5 通知", [(1, 1)]), ("签署 w/5 通知", []), ("/caf[é]s/ OR счета", [(1, 2)])],
    ],
)
def test_hits_by_page(library, term, hits):
    assert [(found.page, found.hits) for found in library.term_report([term]).hits] == hits


def test_a_hit_has_its_own_words_and_never_crosses_a_closed_page(library):
    assert library.term_report(["счет"]).hits[0].first == "счет"
    library.grant(["p", "al", "docs/deal.pdf#1,4", "*", "allow"])
    al = open_pincite(library.workspace.home, acting_as="al")
    assert al.term_report(["change of control"]).hits == ()
