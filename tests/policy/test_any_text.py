"""Any digits, dates and Unicode go through every detector. PINCITE_TEST_TEXTS=20000 tries more for each seed."""

import os
import random
import string
import sys
from itertools import pairwise

import pytest
from stdnum import luhn, verhoeff
from stdnum.cn import ric

from pincite.domain.documents import Block, Card, Page
from pincite.policy.likeness import carried_pages, likeness, quoting_pages
from pincite.policy.redaction import Redactor
from pincite.policy.wording import Wording
from tests.policy.test_redaction import VALUES, table_page

TEXTS = int(os.environ.get("PINCITE_TEST_TEXTS", 250))
REDACTOR = Redactor({"matter": r"MTR-\pN+"})
LABELS = (
    "Tel: SSN Passport IBAN Account Total Amount due: fee of $ € EUR million + @ 身份证 电话 元 x ext. Section".split()
)
SHAPES = (
    *("### ## ####", "###-###-###", "### ### ####", "#### #### ####", "AAAAA####A", "# ## ## #A ### ### ##"),
    *("## ### ### ###", "########A", "X-#######-A", "AAAAAA##A##A###A", "###.###.###-##", "######-####"),
    *("########+####", "756.####.####.##", "AA## AAAA #### #### ##", "+## (#) ### ####", "00############"),
    *("##/##/####", "####-##-##", "##.##.##", "#,###.##", "(#.###,##)", "#e####", "#############"),
)
DIGITS = [chr(code) for code in range(sys.maxunicode) if chr(code).isdigit()]


def digits(chance, count):
    return "".join(chance.choices(string.digits, k=count))


def piece(chance):
    match chance.randrange(9):
        case 0:
            return digits(chance, chance.choice([*range(1, 24), 5000]))
        case 1:  # Validators look further only once the check digit holds.
            number = digits(chance, chance.randint(8, 18))
            return number + chance.choice([luhn, verhoeff]).calc_check_digit(number)
        case 2:
            year = chance.choice([0, 1, 1899, 1944, 2024, 9999])
            day = f"{year:04}{chance.randint(0, 13):02}{chance.randint(0, 32):02}"
            number = digits(chance, 6) + day + digits(chance, 3)
            return number + ric.calc_check_digit(number + "0")
        case 3 | 4:
            alphabets = {"#": string.digits if chance.random() < 0.8 else DIGITS, "A": string.ascii_uppercase}
            return "".join(chance.choice(alphabets.get(sign, sign)) for sign in chance.choice(SHAPES))
        case 5:
            return "".join(chr(chance.randrange(chance.choice([0x250, 0x10000, 0x110000]))) for _ in range(5))
        case 6:
            value = chance.choice(chance.choice(list(VALUES.values())))
            return "".join(chance.choice(DIGITS) if chance.random() < 0.1 else sign for sign in value)
    return chance.choice(LABELS)


def text(chance):
    separators = ("", " ", " ", " ", "\n", "-", ".", ",", "\u00a0", "\u200b", " | ")
    return "".join(piece(chance) + chance.choice(separators) for _ in range(chance.randint(0, 8)))


@pytest.mark.parametrize("seed", range(4))
def test_every_detector_gives_stretches_inside_the_text(seed):
    chance = random.Random(seed)
    for _ in range(TEXTS):
        spans = REDACTOR.spans(written := text(chance), {"*"})
        edges = [-1, *(edge for span in spans for edge in span), len(written) + 1]
        assert all(one < other for one, other in pairwise(edges)), ascii(written)


@pytest.mark.parametrize("seed", range(2))
def test_pages_tables_and_cards_keep_their_shape(seed):
    chance = random.Random(seed)
    for _ in range(TEXTS // 10):
        table = table_page((piece(chance), piece(chance)), *([piece(chance) for _ in range(3)] for _ in range(3)))
        page = Page(1, (Block(text(chance)), *table.blocks, Block(text(chance), "margin")), piece(chance))
        shown = REDACTOR.page(page, {"*"}, before=text(chance), after=text(chance))
        assert [len(row.cells) for row in shown.tables[0].rows] == [2, 2, 2] and len(shown.blocks) == 3
        assert len(REDACTOR.card(Card(text(chance), parties=(text(chance),)), {"*"}).parties) == 1


@pytest.mark.parametrize("seed", range(2))
def test_any_text_can_be_compared_and_is_a_copy_of_itself(seed):
    chance = random.Random(seed)
    for _ in range(TEXTS // 5):
        pages = [Page(number, (Block(text(chance)),)) for number in (1, 2, 3)]
        one, other = Wording(pages, 3), Wording(pages[: chance.randint(0, 2)], 3)
        assert likeness(one, one) == ("copy" if one.words else None)
        assert likeness(one, other) in (None, "copy", "excerpt") and len(one.sketch().phrases) % 4 == 0
        assert (carried_pages(one, [2], other) or set()) | quoting_pages(one, [2], other) <= {1, 2, 3}


def test_a_number_is_hidden_in_any_scripts_digits_and_even_if_its_validator_fails():
    assert REDACTOR.text("Card ٤١١١ ١١١١ ١١١١ ١١١١, parcel 455779914401058021.", {"*"}) == (
        "Card [REDACTED], parcel [REDACTED]."
    )


@pytest.mark.parametrize("closed", ["Price: 450", "The first page is open to all."], ids=["short", "repeated"])
def test_a_closed_page_without_a_phrase_of_its_own_is_followed_too(closed):
    def wording(*texts):
        return Wording([Page(number, (Block(text),)) for number, text in enumerate(texts, 1)], len(texts))

    pages = ("The first page is open to all.", closed, "The last page is open too.")
    assert 3 in carried_pages(wording(*pages), [2], wording("A cover sheet comes first.", *pages))
    assert carried_pages(wording(*pages), [2], wording(" ".join(pages))) is None
