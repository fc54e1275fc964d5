"""Seeded edits of a Word file, and accepting or rejecting tracked changes as Word does."""

import random
from copy import deepcopy

import docx
from docx.oxml.ns import qn
from lxml import etree

from pincite.service.exports.tracking import paragraphs, text_of


def edit(document, seed):
    """Reword, add, delete, move and restyle paragraphs, and change the rows of tables."""
    chance = random.Random(seed)
    for _ in range(chance.randint(3, 9)):
        worded = [
            p
            for p in paragraphs(document)
            if p.xpath("w:r/w:t") and not p.xpath(".//w:sectPr | .//w:footnoteReference")
        ]
        worded = worded or [document.add_paragraph("The notes follow.")._p]
        chosen, other = chance.choice(worded), chance.choice(worded)
        rows = document.element.xpath("//w:tr[../w:tr[2]]")
        is_loose = chosen.getparent().tag == qn("w:body") and len(worded) > 3
        match chance.choice(["word", "word", "number", "add", "delete", "move", "style", "row", "new row", "last"]):
            case "add":
                chosen.addnext(new := deepcopy(chosen))
                new.xpath("w:r/w:t")[0].text = f"The parties meet {chance.randint(2, 99)} times in Leeds. "
            case "delete" if is_loose:
                chosen.getparent().remove(chosen)
            case "move" if is_loose and other.getparent() is chosen.getparent() and other is not chosen:
                other.addnext(chosen)
            case "style":
                chosen.style = other.style
            case "row" if rows:
                (row := chance.choice(rows)).getparent().remove(row)
            case "new row" if rows:
                (row := chance.choice(rows)).addnext(new := deepcopy(row))
                for text in new.xpath(".//w:t"):
                    text.text = str(chance.randint(100, 999))
            case "last":
                document.add_paragraph(f"Notices go to box {chance.randint(2, 99)}.")
            case kind:
                text = chance.choice(chosen.xpath("w:r/w:t"))
                words = (text.text or "").split(" ")
                at = chance.randrange(len(words))
                words[at : at + chance.randint(0, 2)] = ["£7,250"] if kind == "number" else ["shall", "not"]
                text.text = " ".join(words)
                text.set(qn("xml:space"), "preserve")
    return document


def resolved(path, *, accept):
    document = docx.Document(path)
    root, gone = document.element, "del" if accept else "ins"
    for element in root.xpath(f"//w:tr[w:trPr/w:{gone}] | //w:{gone}[*]"):
        element.getparent().remove(element)
    for table in root.xpath("//w:tbl[not(w:tr)]"):
        table.getparent().remove(table)
    for change in [] if accept else root.xpath("//w:pPrChange"):
        properties = change.getparent()
        properties[:] = [*change[0], *properties.xpath("w:rPr | w:sectPr")]
    for paragraph in root.xpath(f"//w:p[w:pPr/w:rPr/w:{gone}]"):
        following = next(paragraph.itersiblings(qn("w:p"), qn("w:tbl"), qn("w:sdt")), None)
        if following is not None and following.tag == qn("w:p"):
            following.get_or_add_pPr()
            following[1:1] = paragraph[1:]
        if following is not None or paragraph.xpath("preceding-sibling::*[1][self::w:tbl]"):
            paragraph.getparent().remove(paragraph)
    for text in root.iter(qn("w:delText")):
        text.tag = qn("w:t")
    etree.strip_tags(root, qn("w:ins"), qn("w:del"))
    return document


def looks(document):
    """Each paragraph's style and list level, and each character with its run's formatting."""

    def run_look(run):
        return [(e.tag, sorted(e.attrib.items())) for e in run.xpath("w:rPr/*")]

    return [
        (p.style, p.xpath("w:pPr/w:numPr/*/@w:val"), [(c, run_look(r)) for r in p.xpath(".//w:r") for c in r.text])
        for p in paragraphs(document)
    ]


def texts(document):
    return [(text_of(p), p.getparent().tag) for p in paragraphs(document)]
