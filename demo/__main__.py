"""Add the fictional library to a data folder of its own, and ask it some questions."""

import os
import sys
from pathlib import Path

from demo.books import write_books
from demo.library import write_library
from pincite.cli.main import main
from pincite.domain.settings import Models
from pincite.inference.models import model_status

FOLDER = Path(__file__).resolve().parent.parent / ".demo"
QUESTIONS = (
    "What was Harbourlight's capital expenditure in 2025?",
    "How many days of leave do I get?",
    "What was HBLM's return on assets in 2025?",
    "How long does Harbourlight have to pay an invoice under the supply agreement?",
    "What were total mooring fees in 2025?",
    "What was Harbourlight's revenue in 2012?",
)
NO_ANSWER = 3


def run(command: str, argument: str) -> None:
    print(f'\n$ pincite {command} "{argument}"', flush=True)
    if (status := main([command, argument])) not in (0, NO_ANSWER):
        sys.exit(status)


os.environ["PINCITE_HOME"] = str(FOLDER / "home")
write_library(FOLDER / "library")
write_books(FOLDER / "library")
run("add", os.path.relpath(FOLDER / "library"))
for question in QUESTIONS:
    run("ask", question)
print(f'\nAsk your own: PINCITE_HOME={os.path.relpath(FOLDER / "home")} .venv/bin/pincite ask "..."')
if model_status(Models().chat).status != "installed":
    print("These answers needed no chat model. To add it, for a second opinion on harder questions, run: make setup")
