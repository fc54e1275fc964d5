"""Write a small, fictional data folder in today's format: python -m tests.care.make_folder NAME

Run it before a release that changes a format, and keep the earlier files: `test_old_folders.py` opens them all.
"""

import sys
import tempfile
from pathlib import Path

import duckdb

from demo.library import write_library
from pincite.domain.answers import Request
from pincite.domain.reviews import Column
from pincite.domain.system import Account
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.store.catalogue import Catalogue
from tests.scripted import ScriptedChat

FOLDERS = Path(__file__).parent / "folders"
CONTRACT = "library/contracts/supply-agreement.pdf"
CAPEX = Request("What was Harbourlight's capital expenditure in 2025?")
MADE = Column("made", "date", "On what date was the agreement made?")
POLICY = f"""\
g, alice, admin
g, bob, legal
p, legal, library/contracts/**, *, allow
p, legal, {CONTRACT}#3, read, deny
p, legal, **, see:state, deny
"""


def main(name):
    with tempfile.TemporaryDirectory() as scratch:
        home, library = Path(scratch, "home"), Path(scratch, "library")
        write_library(library)
        (library / "draft.txt").write_text("A draft that is purged.")
        home.mkdir()
        (home / "policy.csv").write_text(POLICY)
        (home / "settings.toml").write_text('[ranking]\ncandidate_pages = 4\n\n[sensitive]\nstate = "Maine"\n')
        alice = Pincite(Workspace(home, chat=ScriptedChat()), account=Account("alice"))
        alice.add([library])
        alice.read("draft.txt")
        alice.remove(["draft.txt"], confirm=bool, purge=True)
        alice.ask(CAPEX)
        alice.review([MADE], scope=[CONTRACT])
        alice.decide(MADE, CONTRACT, "corrected", value="2024-03-04", comment="Signed a day later", scope=[CONTRACT])
        alice.place_hold([CONTRACT], "Tidewater dispute")
        with duckdb.connect(home / "library.duckdb") as database:
            for table, column in (("collections", "folder"), ("documents", "source")):
                database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, '/srv/harbourlight')", [scratch])
        Catalogue(home).shed_deleted()
        with (FOLDERS / f"{name}.tar.gz").open("xb") as file:
            alice.backup(file.write)


if __name__ == "__main__":
    main(sys.argv[1])
