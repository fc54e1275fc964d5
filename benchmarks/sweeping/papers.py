"""A fictional library of any size. It has more files as it grows, and its contract, ledgers and draft grow too."""

import random
from datetime import datetime, timedelta
from email.message import EmailMessage
from pathlib import Path

from reconcile_growth import write_sides

from demo.books import BOARD_NOTE
from demo.library import write_annual_report, write_library

SUBJECTS = "buoy lens crane berth ferry cable pontoon beacon dredger winch hull mast anchor radar depot tender".split()
DEEDS = "inspect repair insure deliver paint replace test store move survey clean certify".split()
DUTIES = "Inspection Delivery Insurance Records Training Storage Testing Packaging Reports Access Spares Safety".split()


def name(chance: random.Random) -> str:
    return "".join(chance.choice("bdklmnrstv") + chance.choice("aeiou") for _ in range(4)).title()


def sentence(chance: random.Random, who: str) -> str:
    deed, thing, days = chance.choice(DEEDS), chance.choice(SUBJECTS), chance.randrange(2, 90)
    return f"{who} shall {deed} the {thing} at {name(chance)} within {days} days, for ${chance.randrange(100, 9999):,}."


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_notes(folder: Path, count: int, chance: random.Random) -> None:
    for number in range(count):
        text = " ".join(sentence(chance, name(chance)) for _ in range(5))
        title = f"Note on the {chance.choice(SUBJECTS)} at {name(chance)}"
        write(folder / f"{number // 100}" / f"note-{number}.md", f"# {title}\n\n{text}\n")


def write_contract(stem: Path, clauses: int, chance: random.Random) -> str:
    """With one amendment, which replaces a tenth of the clauses."""
    parties = f'{name(chance)} Shipping Ltd (the "Customer") and {name(chance)} Works Ltd (the "Supplier")'
    bodies = [
        ("Term", "This Agreement lasts for three (3) years, and then renews for one year unless either party objects."),
        ("Governing Law", "This Agreement is governed by the laws of England and Wales."),
        *((chance.choice(DUTIES), sentence(chance, "The Supplier")) for _ in range(clauses)),
    ]
    text = f"# SERVICES AGREEMENT\n\nThis Services Agreement is made on March 3, 2024 between {parties}.\n\n"
    text += "".join(f"## {n}. {caption}\n\n{n}.1 {body}\n\n" for n, (caption, body) in enumerate(bodies, 1))
    write(stem.with_suffix(".md"), text)
    changes = "".join(
        f'{n}. Section {clause}.1 is replaced by: "{sentence(chance, "The Supplier")}"\n\n'
        for n, clause in enumerate(range(3, clauses, 10), 1)
    )
    opening = f"This Amendment is made on June 9, 2025 between {parties}, and amends their Services Agreement."
    write(Path(f"{stem}-amendment.md"), f"# AMENDMENT NO. 1 TO THE SERVICES AGREEMENT\n\n{opening}\n\n{changes}")
    return text


def write_mail(folder: Path, count: int, chance: random.Random) -> None:
    """In threads of four, where each reply quotes the message before it."""
    people, quoted = [name(chance).lower() for _ in range(12)], ""
    for number in range(count):
        message, is_reply = EmailMessage(), bool(number % 4)
        message["From"], message["To"] = (f"{each}@example.com" for each in chance.sample(people, 2))
        message["Subject"] = "Re: " * is_reply + f"Order {number // 4}"
        message["Date"] = datetime(2025, 1, 1) + timedelta(hours=7 * number)
        message["Message-ID"] = f"<{number}@example.com>"
        if is_reply:
            message["In-Reply-To"] = f"<{number - 1}@example.com>"
        body = sentence(chance, "We")
        message.set_content(body + f"\n\n> {quoted}" * is_reply)
        write(folder / f"message-{number}.eml", message.as_string())
        quoted = body


def write_papers(folder: Path, size: int) -> None:
    """About 100 files for each unit of `size`."""
    chance = random.Random(size)
    write_library(folder)
    write_notes(folder / "notes", 70 * size, chance)
    write_mail(folder / "mail", 20 * size, chance)
    for number in range(2 * size):
        write_contract(folder / "deals" / f"services-{number}", 12, chance)
    for number in range(size):
        company = name(chance)
        write_annual_report(folder / "finance" / f"report-{number}.pdf", f"{company} Docks", company[:4].upper())
    long = write_contract(folder / "long" / "agreement", 30 * size, chance)
    write(folder / "drafts" / "second.md", long.replace("shall paint", "need not paint"))
    write(folder / "drafts" / "board-note.md", BOARD_NOTE + BOARD_NOTE.split("\n\n", 1)[1] * (size - 1))
    (books := folder / "books").mkdir()
    write_sides(books, 500 * size)
    for side in ("cash", "bank"):
        (books / f"{side}-{500 * size}.csv").rename(books / f"{side}.csv")
