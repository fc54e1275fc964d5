"""Word-level changes on the screen. They are struck or underlined, so that they show without colour."""

from collections.abc import Iterable

from textual.content import Content

from pincite.domain.matter import Amendment
from pincite.service.display.changes import amendment_heading, amendment_words
from pincite.tui.literal import MUTED, lines, literal, one_line

_STYLES = {"same": "", "removed": "strike $text-error", "added": "bold underline $text-success"}


def redlined(old: str, new: str) -> Content:
    from pincite.matter.alignment import word_changes

    pieces, before = [], ""
    for how, words in word_changes(old, new):
        # Two figures side by side would read as one.
        pieces += [Content("→")] * (before == "removed" and how == "added") + [literal(words, _STYLES[how])]
        before = how
    return Content("").join(pieces)


def history(changes: Iterable[Amendment]) -> Content:
    return Content("\n\n").join(
        lines(
            one_line(amendment_heading(one), "bold"),
            one_line(one.citations[0].document, MUTED),
            *([one_line(one.reason, "$text-warning")] if one.reason else []),
            redlined(*amendment_words(one)),
        )
        for one in changes
    )
