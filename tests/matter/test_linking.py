"""Amendments as they really introduce themselves, among agreements that are easy to confuse with their own."""

from datetime import date

import pytest

from pincite.domain.documents import Block, Page
from pincite.domain.library import Document
from pincite.matter.amending.timing import day_made
from pincite.matter.links import Links
from pincite.readers.cards.card import make_card

BOTH = 'Heron Systems, Inc., a Delaware corporation ("Heron"), and Plover Foods LLC, an Ohio company ("Plover")'
BODY = "\nNOW, THEREFORE, the parties agree as follows:\n1. Heron shall supply the goods.\n2. Ohio law governs."
AGREEMENTS = {
    "supply": f"SUPPLY AGREEMENT\nThis Supply Agreement is made as of March 3, 2018 between {BOTH}.{BODY}",
    "licence": f"TRADEMARK LICENSE AGREEMENT\nThis Agreement is made as of July 9, 2016 between {BOTH}.{BODY}",
    "other": "SUPPLY AGREEMENT\nThis Supply Agreement is made as of May 5, 2015 between Heron Systems, Inc., a "
    "Delaware "
    f'corporation ("Heron"), and Stint Bakeries Ltd., a company of Ontario ("Stint").{BODY}',
}
CHANGE = "\n1. Section 2 of the Agreement is hereby deleted.\nBy: /s/ Al Ito"
OPENINGS = [
    "AMENDMENT NUMBER ONE\nThis Amendment Number One is dated June 1, 2020 and amends the Supply Agreement "
    f"between {BOTH}.",
    f"Exhibit 10.4\nCONFIDENTIAL\nFIRST AMENDMENT\nTO\nSUPPLY AGREEMENT\nEffective June 1, 2020, {BOTH} agree:",
    f"Supply Agreement\nAmendment #2\nParties: {BOTH}\nAmendment date: June 1, 2020",
    f"EXTENSION AGREEMENT\nThis Extension Agreement is made on June 1, 2020 between {BOTH}.\nWHEREAS, the parties "
    "entered into a Supply Agreement dated March 3, 2018 and wish to amend it;",
    f"CHANGE ORDER NO. 3\nThis Change Order dated June 1, 2020 modifies the Supply Agreement between {BOTH}.",
    f"RIDER TO SUPPLY AGREEMENT\nThis Rider is made on June 1, 2020 between {BOTH}.",
    f"SUPPLEMENT NO. 1 TO SUPPLY AGREEMENT\nThis Supplement is made on June 1, 2020 between {BOTH}.",
    f"WAIVER AND SECOND AMENDMENT TO SUPPLY AGREEMENT\nThis Waiver is made on June 1, 2020 between {BOTH}.",
    f"ASSIGNMENT, ASSUMPTION AND AMENDMENT AGREEMENT\nThis Agreement is made on June 1, 2020 between {BOTH}, who are "
    "parties to the Supply Agreement dated March 3, 2018.",
    f"AMENDMENT NO. 1 TO AMENDED AND RESTATED SUPPLY AGREEMENT\nIt is made on June 1, 2020 between {BOTH}.",
    "Heron Systems, Inc.\n1 Lake Street\nJune 1, 2020\nPlover Foods LLC\nRe: Supply Agreement dated March 3, 2018\n"
    "Dear Ms. Roe:\nThis letter confirms our agreement to amend the above agreement as follows:",
    "June 1, 2020\nPlover Foods LLC\nLadies and Gentlemen:\nReference is made to the Supply Agreement dated March 3, "
    '2018 (the "Agreement") between Heron Systems, Inc. and Plover Foods LLC. We agree as follows:',
    f"THIS AGREEMENT is made on June 1, 2020 between {BOTH}.\nWHEREAS the parties made a Supply Agreement on March 3, "
    '2018 (the "Agreement") and now wish to vary it.',
    "ADDENDUM\nThis addendum to the supply agreement between Heron and Plover of March 3, 2018 is made June 1, 2020.",
    "Amendment 4\nHERON SYSTEMS INC and PLOVER FOODS L.L.C. agree on 1 June 2020 to amend their Supply Agreement.",
    "THIRD AMENDMENT TO SUPPLY AGREEMENT\nThis Third Amendment is made on June 1, 2020 between Egret Cold, Inc. "
    "(formerly Heron Systems, Inc.) and Plover Foods LLC.",
    f"2020 AMENDMENT\nThis 2020 Amendment to the Supply Agreement is made on June 1, 2020 between {BOTH}.",
    f"Amendment N° 1 to the Supply Agreement ref. DS/C-3957/18\nBetween {BOTH}\nSigned in Toulouse on 1 June 2020",
    f"CONTRACT MODIFICATION\nContract: Supply Agreement of March 3, 2018\nBetween {BOTH}\nDate: June 1, 2020",
    f"RENEWAL AND AMENDMENT OF SUPPLY AGREEMENT\nMade on June 1, 2020 between {BOTH}.",
    f'Exhibit 10.2 AMENDMENT TO SUPPLY AGREEMENT This AMENDMENT TO SUPPLY AGREEMENT (this "Amendment") is made as of '
    f"June 1, 2020 by and between {BOTH}.",
]


def document(name, text):
    card = make_card([Page(1, tuple(map(Block, text.splitlines())))], "scan")
    return Document(f"{name}/scan.pdf", 1, card, name, "", 1, "")


@pytest.mark.parametrize("opening", OPENINGS, ids=lambda opening: opening[:24])
def test_an_amendment_finds_its_agreement_and_its_date(opening):
    texts = AGREEMENTS | {"change": opening + CHANGE}
    documents = {name: document(name, text) for name, text in texts.items()}
    links = Links(list(documents.values()), lambda one: " ".join(texts[one.sha256].splitlines()))
    found = {name: [link.is_certain for link in links.to(documents[name])] for name in AGREEMENTS}
    assert found == {"supply": [True], "licence": [], "other": []}
    assert day_made(texts["change"].splitlines(), date(2018, 3, 3)) == date(2020, 6, 1)


@pytest.mark.parametrize(
    "clause",
    [
        "This Agreement may be amended only in writing. If Section 1 is void, it shall be deleted.",
        "The Supply Agreement dated March 3, 2018 is superseded by this Agreement.",
    ],
)
def test_an_agreement_that_speaks_of_amending_is_no_amendment(clause):
    assert not document("a", f"{AGREEMENTS['licence']}\n3. {clause}").card.amends
