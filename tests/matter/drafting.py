"""Read the amendments of drafting.txt, and say what became of each."""

import re
from datetime import date
from pathlib import Path

from pincite.domain.documents import Block, Page
from pincite.matter.amending.reading import read_instructions
from pincite.matter.in_force import InForce
from pincite.matter.structure import split_paragraphs
from pincite.readers.tables.grids import grid_blocks

CLOSING = ["Except as amended hereby, the Agreement remains in full force and effect.", "By: /s/ Al Ito"]


def pages(lines):
    def block(line):
        rows = [row.split(" | ") for row in re.split(r"(?<! )\|(?! )", line[1:])]
        return grid_blocks(rows, 1)[0] if line.startswith("|") else Block(line)

    return [Page(1, tuple(map(block, lines)))]


def outcomes():
    """Each amendment's words, with "right", "shown" (not applied, with a warning) or "wrong"."""
    agreements = {}
    for case in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split("@@ ")[1:]:
        name, *lines = case.strip().splitlines()
        if name.startswith("agreement "):
            agreements[name.split()[1]] = lines[0], split_paragraphs("a", pages(lines))
            continue
        expected = [line for line in lines if re.match(r"[-+?=] ", line)]
        lines = [line for line in lines if line not in expected]
        is_signed = any(re.match("By:|Executed|Yours", line) for line in lines)
        title, paragraphs = agreements[name]
        read = read_instructions("b", pages(lines if is_signed else [*lines, *CLOSING]), date(2020, 2, 1), title)
        yield " ".join(lines), _outcome(InForce(paragraphs, read, date(2022, 1, 1)), expected)


def _outcome(in_force, expected):
    text = " ".join(shown.text for shown in in_force.conformed() if not shown.text.startswith(("[b:", "[Not applied")))
    holds = all((line[2:] in text) != (line[0] == "-") for line in expected)
    statuses = {edit.status for edit in in_force.edits}
    if expected[0][0] in "?=":
        return "right" if holds and "applied" not in statuses and (statuses or expected[0][0] == "=") else "wrong"
    is_shown = "not applied" in statuses or statuses == {"beside the clause"}
    return "right" if holds else "shown" if is_shown else "wrong"
