"""The last look before an answer is shown: its quotations were released, and its numbers were read or computed."""

import re

from msgspec.structs import replace

from pincite.answering.findings import Finding
from pincite.answering.inquiry import Inquiry
from pincite.domain.numbers import numbers_in
from pincite.domain.text import squeeze
from pincite.gate.release.injection import gives_orders

_MARK = re.compile(r"\[\d+\]")
_LONGEST_UNQUOTED = 12


def checked(finding: Finding, inquiry: Inquiry) -> Finding:
    """The finding if it passes. A claim that fails is withheld whole."""
    if finding.outcome not in ("answered", "conflict"):
        return finding
    if not finding.citations:
        return _withheld("it had no citation")
    if not all(inquiry.desk.holding(citation) for citation in finding.citations):
        return _withheld("a quotation was not in the text released")
    cited = {(citation.document, citation.page) for citation in finding.citations}
    sources = [inquiry.question.text, *(c.quote or "" for c in finding.citations)]
    sources += [f"{name} {' '.join(inquiry.desk.documents[name].card.parties)}" for name, _ in cited]
    figures = [
        f for f in inquiry.desk.figures if (f.document.name, f.page) in cited and f.citation() in finding.citations
    ]
    sources += [f"{f.column} {' '.join(f.parents)} {f.period} {f.fiscal.year} {f.fiscal.quarter}" for f in figures]
    sources += [" ".join(p.table.columns) for key, p in inquiry.desk.passages.items() if p.table and key[:2] in cited]
    allowed = numbers_in(" ".join(sources)) | finding.computed | {abs(figure.number) for figure in figures}
    if numbers_in(_MARK.sub(" ", finding.text)) - allowed:
        return _withheld("a number in it was neither cited nor calculated")
    return finding


def _withheld(cause: str) -> Finding:
    return Finding(
        "insufficient", gaps=[f"An answer was withheld because {cause}."], stop_reason="The answer failed its check."
    )


def with_quotations(finding: Finding, inquiry: Inquiry) -> Finding:
    """Quote where the policy allows; elsewhere cite the page alone."""
    places = dict.fromkeys((citation.document, citation.page) for citation in finding.citations)
    quotable = {place for place in places if inquiry.run.tools.may_quote(*place)}
    marked = (replace(c, gives_orders=any(map(gives_orders, inquiry.desk.holding(c)))) for c in finding.citations)
    finding.citations = [c if (c.document, c.page) in quotable else replace(c, quote=None, place=None) for c in marked]
    if any(citation.gives_orders for citation in finding.citations):
        finding.assumptions.append("A cited passage tries to give orders to a program. It was read as text only.")
    if (
        finding.quoted_in_text
        and finding.outcome == "answered"
        and quotable != set(places)
        and len(finding.text.split()) > _LONGEST_UNQUOTED
    ):
        # A long extract is a quotation by another name.
        finding.text = f"See {''.join(_MARK.findall(finding.text))}."
    if finding.quoted_in_text:
        quotes = [f"“{squeeze(c.quote)}” [{mark}]" for mark, c in enumerate(finding.citations, 1) if c.quote]
        points_only = finding.text.startswith("See [")
        # Each quotation carries its own mark, so a short answer in front of them needs none.
        lead = re.sub(r" (?:\[\d+\])+$", "", finding.text) if len(quotes) == len(finding.citations) else finding.text
        finding.text = " ".join(quotes if points_only and quotes else [lead, *quotes])
        if points_only and not quotes:
            finding.text = f"The answer is on the pages cited, which the policy does not let you quote. {finding.text}"
    return finding
