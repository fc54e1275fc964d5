"""A small library in which every name, page and sensitive field carries a string found nowhere else."""

import random
from typing import NamedTuple

from demo.typesetting import Pdf

SETTINGS = "[sensitive]\nmatter = 'MX-[0-9]{12}'\n"
CLASSES = ("email", "phone", "account", "national_id", "amount", "matter")
PAGES = 4


class Marker(NamedTuple):
    text: str
    document: str
    page: int | None = None
    """None for the name and the title."""
    kind: str | None = None


MARKERS: list[Marker] = []
_chance = random.Random(4)


def _word(document, page=None, kind=None):
    word = "Zq" + "".join(_chance.choices("bcdfghjklmnprtvw", k=7))
    MARKERS.append(Marker(word, document, page, kind))
    return word


def _digits(document, page, kind, shape):
    text = "".join(str(_chance.randint(2, 8)) if letter == "#" else letter for letter in shape)
    MARKERS.append(Marker(text, document, page, kind))
    return text


def _page(name, number):
    def word():
        return _word(name, number)

    def digits(kind, shape):
        return _digits(name, number, kind, shape)

    steps = []
    if number == 1:
        steps += [("heading", f"{_word(name)} Services Agreement")]
        steps += [("paragraph", f"This Agreement is made between {word()} Holdings Inc. and {word()} Trading Ltd.")]
    if number == 3:  # The rest of page 2's table, without its title, units or header.
        steps += [
            ("table", [[f"Freight {word()}", "$" + digits("amount", "##,###"), "$9,100"], ["Duty", "910", "911"]])
        ]
    steps += [
        ("heading", f"{number}. Notice {word()}"),
        ("paragraph", f"The notice period is {number}0 days under the {word()} terms, as in Section 3."),
        (
            "paragraph",
            f"Send notice to {_word(name, number, 'email')}@example.com or call 212-{digits('phone', '###-####')}.",
        ),
        (
            "paragraph",
            f"The fee is ${digits('amount', '###,###')} a year, to account no. {digits('account', 'AB' + '#' * 11)}.",
        ),
        (
            "paragraph",
            f"The signer has SSN {digits('national_id', '4##-##-####')}, in matter MX-{digits('matter', '#' * 12)}.",
        ),
    ]
    if number == 2:
        rows = [
            [f"{item} {word()}", "$" + digits("amount", "##,###"), "$9,200"] for item in ("Revenue", "Rent", "Fuel")
        ]
        steps += [("heading", f"Charges {word()}"), ("paragraph", f"(In thousands, except {word()})")]
        steps += [("table", [["", f"{word()} 2025", "2024"], *rows])]
    if number == 3:  # Introduces the table at the top of page 4.
        steps += [("heading", f"Rebates {word()}")]
    if number == 4:
        rows = [["", "2025", "2024"], [f"Rebate {word()}", "$" + digits("amount", "##,###"), "$9,300"]]
        steps.insert(0, ("table", [*rows, ["Credit", "920", "921"]]))
    return steps


def _name(folder):
    stem = "Zq" + "".join(_chance.choices("bcdfghjklmnprtvw", k=7))
    MARKERS.append(Marker(stem, f"firm/{folder}/{stem}.pdf"))
    return MARKERS[-1].document


NAMES = [_name(folder) for folder in ("legal", "legal", "board")]
_CONTENT = {name: [_page(name, number) for number in range(1, PAGES + 1)] for name in NAMES}


def marker(document, page, kind=None):
    return next(m.text for m in MARKERS if (m.document, m.page, m.kind) == (document, page, kind))


def write_library(folder):
    for name, pages in _CONTENT.items():
        pdf = Pdf()
        for index, steps in enumerate(pages):
            if index:
                pdf.new_page()
            for method, content in steps:
                getattr(pdf, method)(content)
        pdf.save(folder / name.removeprefix("firm/"))
