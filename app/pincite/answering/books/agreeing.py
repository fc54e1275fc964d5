"""Answer in words whether two records agree, or whether a draft's figures do."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal

from pincite.answering.books.days import UnclearDateError, spans_in
from pincite.answering.books.ledgers import own_terms
from pincite.answering.books.looking_up import Concluder, Found, look_up
from pincite.answering.books.stating import amount, state
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Read
from pincite.answering.plan.grammar import one_of
from pincite.answering.result.finding import Finding
from pincite.answering.result.numbers import unit_name
from pincite.answering.result.stopping import answered, declined
from pincite.books.reconcile.job import Reconciling
from pincite.books.reconcile.sides import side_named as listing
from pincite.domain.answers import AnswerTable, Citation
from pincite.domain.books import Item, MatchKey, Reconciliation
from pincite.domain.dates import MONTH, YEAR
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.library import Document
from pincite.domain.text import listed
from pincite.gate.task import RightsWithdrawnError
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.terms import terms

BOOKS = ("ledger", "statement", "budget", "invoice")
_LISTED = 10


class Agreement:
    def __init__(self, investigation: Investigation, question: str, conclude: Concluder) -> None:
        self._investigation, self._question, self._conclude = investigation, question, conclude
        self._documents = list(investigation.sources.documents.values())
        self._finding = answered()
        self.understood = ""

    def of_two_records(self) -> Finding | None:
        records = [document for document in self._documents if document.card.kind not in (*REPORTS, "invoice")]
        invoice = invoice_named(self._investigation, self._question)
        if len(named := [invoice, *self._named(records, 1)] if invoice else self._named(records, 2)) < 2:
            return None
        self._investigation.router.escalate("It compares two records.")
        figure = "all" if named[0].card.kind == "invoice" else self._figure()
        self.understood = f"Whether {named[0].name} agrees with {named[1].name}{f' on {figure}' * (figure != 'all')}."
        return self._lists(named) if figure == "all" else self._one_figure(figure, named)

    def of_a_draft(self) -> Finding | None:
        investigation, finding = self._investigation, self._finding
        if not (named := self._named([d for d in self._documents if d.card.kind not in (*BOOKS, *REPORTS)], 1)):
            return None
        (draft,), run = named, investigation.run
        investigation.router.escalate("It checks every figure of a draft.")
        self.understood = f"A tie-out of the figures in {draft.name}."
        investigation.reread(Read("Read the draft.", draft.name, tuple(range(1, draft.pages + 1))))
        assert run.resources.tie_out
        tying = run.resources.tie_out(
            run, self._conclude, draft, investigation.evidence.pages_of(draft.name), self._documents
        )
        run.open = [f"{len(tying.stated)} figures; `pincite tieout` has no limit on time"]
        figures = []
        for figure in tying.figures():
            figures.append(figure)
            run.move("read", "tieout", f"Checked {len(figures)} of {len(tying.stated)} figures.", counts=False)
        if not any(figure.citations for figure in figures):
            return _unsettled(f"I found a source for none of the {len(figures)} figures in {draft.name}.")
        counts = [sum(figure.status == status for figure in figures) for status in ("agrees", "differs", "not_found")]
        opening = (
            f"Of {len(figures)} figures in {draft.name}, {counts[0]} agree with their sources and {counts[1]} differ"
        )
        state(finding, opening + f"; {counts[2]} were not found" * bool(counts[2]) + ".")
        for one in sorted(figures, key=lambda one: ("differs", "not_found", "agrees").index(one.status))[: 3 * _LISTED]:
            verdict = {"agrees": "agrees", "differs": f"differs: the source has {one.source_text}"}.get(one.status)
            what = f"{one.read_as[:1].upper()}{one.read_as[1:]}: " * bool(one.read_as)
            state(finding, f"{what}{one.figure} {verdict or 'was not found'}. ", *one.citations[:1])
        rows = tuple((one.read_as, one.figure, one.source_text, one.status.replace("_", " ")) for one in figures)
        finding.table = AnswerTable(("Figure", "Draft", "Source", "Result"), rows)
        return self._quotable()

    def _named(self, documents: Sequence[Document], count: int) -> list[Document]:
        """Those whose names and titles take up the most of the question. A tie names neither."""
        asked = set(terms(re.sub(rf"(?i)(?<![\w-])(?:{MONTH}|{YEAR}\b|\d\d?\b)", " ", self._question)))
        fits, named = self._investigation.sources.fits, list[Document]()
        for _ in range(count):
            own = {d: asked & own_terms(d) - set(terms(" ".join(d.card.parties))) for d in documents if d not in named}
            ranked = sorted(own, key=lambda d: (-len(own[d]), -fits.get(d.name, 0)))[:2]
            if (
                not ranked
                or not own[ranked[0]]
                or (
                    ranked[1:]
                    and own[ranked[0]] == own[ranked[1]]
                    and fits.get(ranked[0].name) == fits.get(ranked[1].name)
                )
            ):
                break
            named.append(ranked[0])
            asked -= own[ranked[0]]
        return named

    def _figure(self) -> str:
        words = sorted(set(re.findall(r"[^\W\d_][\w&'’-]*", self._question.lower())))
        grammar = f'root ::= "all" | word (" " word){{0,7}}\nword ::= {one_of(words)}'
        return self._investigation.model.write("compared_figure", self._question, 16, grammar).lower()

    def _one_figure(self, name: str, documents: Sequence[Document]) -> Finding:
        try:
            spans = spans_in(self._question, max(d.card.period_end or date.min for d in documents).replace(day=28))
        except (UnclearDateError, OverflowError, ValueError):
            return _unsettled("The period of the comparison is not clear.")
        when = "".join(f" {'at' if span.days.first == span.days.last else 'in'} {span.days}" for span in spans[:1])
        found = []
        for document in documents:
            one = look_up(self._investigation.run, self._conclude, f"What was the {name}{when}?", [document.name])
            if not isinstance(one, Found):
                return _unsettled(f"I did not find the {name} in {document.name}. {one}")
            found.append(one)
        first, second = found
        if first.unit and second.unit and first.unit != second.unit:
            return _unsettled(f"The two are in {first.unit} and {second.unit}, and no rate is given.")
        # Two records of one balance often see it from opposite sides.
        gap = abs(abs(first.number * first.scale) - abs(second.number * second.scale))
        finding, unit = self._finding, first.unit or second.unit
        finding.verdict = gap <= (max(first.step, second.step) / 2 if first.scale * second.scale > 1 else 0)
        finding.value, finding.unit = gap, unit_name(1, unit) or None
        sides = [
            f"{amount(one.number, one.scale, one.unit)} in {d.name} " for one, d in zip(found, documents, strict=True)
        ]
        state(finding, f"The {name}{when} is {sides[0]}", *first.citations, f" and {sides[1]}", *second.citations, ".")
        state(finding, f"They differ by {amount(gap, 1, unit)}." if gap else "They are the same.")
        if first.number * second.number < 0:
            finding.assumptions.append("Their signs are opposite, and only their sizes are compared.")
        return self._quotable()

    def _lists(self, documents: Sequence[Document]) -> Finding:
        run, finding = self._investigation.run, self._finding
        run.move("read", "ledger", f"Match {documents[0].name} with {documents[1].name}.")
        try:
            result = Reconciling(run.task, documents[0].name, documents[1].name, MatchKey()).result()
        except RightsWithdrawnError:
            raise
        except (UsageError, DeniedError) as cause:
            return _unsettled(str(cause))
        pairings, is_one = result.pairings, documents[0].card.kind == "invoice"
        if is_one:
            own = {p.right.reference for p in pairings if p.left and p.right}
            pairings = tuple(p for p in pairings if p.left or (p.right and p.right.reference in own and p.note))
        else:
            counts = ", ".join(f"{one.items:,} {one.status.replace('_', ' ')}" for one in result.subtotals)
            totals = [f"{side.name} comes to {_money(side.total, result)}" for side in (result.left, result.right)]
            state(
                finding, f"{totals[0]} and {totals[1]}, a difference of {_money(result.difference, result)}: {counts}."
            )
            finding.value, finding.unit = Decimal(str(result.difference)), result.unit or None
        open_ = [pairing for pairing in pairings if pairing.status != "matched"]
        finding.verdict = not open_
        for pairing in (open_ if open_ and not is_one else pairings)[:_LISTED]:
            items = [_worded(item, result) for item in (pairing.left, pairing.right) if item]
            words = " against ".join(items) + " only" * (len(items) == 1)
            state(finding, f"{words}. {pairing.note} ".replace("  ", " "), *pairing.citations)
        finding.assumptions.append(f"They are matched by {result.key}. `pincite reconcile` lists every item.")
        return self._quotable()

    def _quotable(self) -> Finding:
        pages: dict[str, list[int]] = {}
        for citation in self._finding.citations:
            pages.setdefault(citation.document, []).append(citation.page)
        for name, numbers in pages.items():
            self._investigation.reread(Read("Read what is to be cited.", name, tuple(numbers)))
        return self._finding


def invoice_named(investigation: Investigation, question: str) -> Document | None:
    """The one invoice that bears a code in the question, in its name or in what the search found of it."""
    codes = [
        code for code in re.findall(r"[\w/-]*\d[\w/-]*", question) if len(code) > 3 and not re.fullmatch(YEAR, code)
    ]
    texts = {
        d.name: f"{d.name} {d.card.title}" for d in investigation.sources.documents.values() if d.card.kind == "invoice"
    }
    for (name, _, _), passage in investigation.evidence.passages.items():
        texts |= {name: f"{texts[name]} {passage.text}"} if name in texts else {}
    named = [
        name for name, text in texts.items() if any(re.search(rf"(?i)\b{re.escape(code)}\b", text) for code in codes)
    ]
    return investigation.sources.documents[named[0]] if len(named) == 1 else None


def beside_the_invoice(investigation: Investigation, finding: Finding, invoice: Document, *, leads: bool) -> Finding:
    """Where a ledger's amount is not the invoice's own, both are given. `leads` puts the invoice first."""
    run, documents = investigation.run, list(investigation.sources.documents.values())
    try:
        own = listing(run.task, invoice.name, documents)
    except (UsageError, DeniedError):
        return finding
    (line,), entered = own.entries, finding.value or Decimal(0)
    stated = {name: Decimal(line.values[index]) for name, index in own.named("number").items() if line.values[index]}
    if not stated or entered in stated.values():
        return finding
    investigation.reread(Read("Read the invoice itself.", invoice.name, (line.page,)))
    cited, earlier = Citation(invoice.name, line.page), finding.sentences
    amounts = listed([f"{label.lower()} {amount(value, 1, finding.unit or '')}" for label, value in stated.items()])
    finding.sentences = []
    state(finding, f"The invoice itself has {amounts}. ", cited)
    finding.sentences = [*finding.sentences, *earlier] if leads else [*earlier, *finding.sentences]
    if leads:
        finding.value = stated.get(_field_meant(investigation, stated))
    return finding


def _field_meant(investigation: Investigation, stated: Collection[str]) -> str:
    asked = investigation.question.text
    margins = {label: investigation.model.margin("label", f"{asked}\nLabel: {label}") for label in stated}
    return max((label for label in stated if margins[label] > 0), key=lambda label: margins[label], default="")


def _money(number: float, result: Reconciliation) -> str:
    return amount(Decimal(str(number)), 1, result.unit)


def _worded(item: Item, result: Reconciliation) -> str:
    return f"{item.reference or item.name} is {_money(item.amount, result)} in {item.document}".strip()


def _unsettled(gap: str) -> Finding:
    return declined(gap, reason="The records could not be compared.", settled=True)
