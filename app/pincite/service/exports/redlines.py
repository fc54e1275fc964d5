"""A comparison as a Word file with tracked changes, which Word can accept or reject one by one."""

import io
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from pincite.domain.errors import DeniedError
from pincite.domain.matter import Comparison
from pincite.service.exports.files import write_file
from pincite.service.exports.grids import check_destination
from pincite.service.exports.memos import storable
from pincite.service.protocol import Client

FORMATS = {".docx": "Word redline"}


def export_redline(pincite: Client, comparison: Comparison, path: Path) -> list[str]:
    """Returns what the sender should know."""
    from pincite.service.exports.tracking import open_word
    from pincite.service.exports.word_redlines import has_other_text_boxes, redlined

    check_destination(path, FORMATS)
    names = comparison.old, comparison.new
    pincite.authorise_review_export(names, str(path))
    if not comparison.redline:
        raise DeniedError("A redline holds both documents whole, so it needs the `quote` right on them.")
    are_word = all(name.lower().endswith(".docx") for name in names)
    old, new = (open_word(pincite.word_original(name)) if are_word else None for name in names)
    if old is None or new is None:
        write_file(path, _in_plain_text(comparison))
        return (
            ["The redline is in plain text, since a Word file is locked or partly closed to you."] if are_word else []
        )
    notes = []
    if has_other_text_boxes(old, new):
        notes.append("A text box was added or removed, so changes in text boxes are not tracked. Check them.")
    if new.element.xpath("//w:commentReference"):
        notes.append(f"The redline keeps the comments of {comparison.new}.")
    write_file(path, redlined(old, new))
    return notes


def _in_plain_text(comparison: Comparison) -> bytes:
    import docx
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    from pincite.matter.alignment import word_changes

    ids, now = count(1), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def revision(how: str) -> Any:
        facts = {qn("w:id"): str(next(ids)), qn("w:author"): "Pincite", qn("w:date"): now}
        return OxmlElement("w:ins" if how == "added" else "w:del", facts)

    document = docx.Document()
    document.core_properties.author = "Pincite"
    document.core_properties.title = storable(f"{comparison.old} to {comparison.new}")[:255]
    for one in comparison.redline:
        paragraph = document.add_paragraph(style="Heading 2" if one.is_heading else "Normal")
        whole = "added" if not one.old else "removed" if not one.new else "same"
        if whole != "same":
            # With its paragraph mark tracked too, accepting or rejecting leaves no empty line.
            mark: Any = OxmlElement("w:rPr")
            mark.append(revision(whole))
            paragraph._p.get_or_add_pPr().append(mark)
        number = [(whole, f"{one.number} ")] if one.number else []
        for how, words in [*number, *word_changes(one.old, one.new)]:
            run = paragraph.add_run(storable(words))._r
            if how != "same":
                tracked = revision(how)
                run.addprevious(tracked)
                tracked.append(run)
                for text in run.findall(qn("w:t")) if how == "removed" else ():
                    text.tag = qn("w:delText")
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
