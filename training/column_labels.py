"""Training contracts and NDAs, cut into the product's clauses, with a label for each trained column."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from pincite.domain.documents import Block, Page
from pincite.matter.values import Value, durations_in
from pincite.review.candidates import VALUE_READERS, Candidate
from pincite.review.jurisdictions import jurisdictions_in
from training.column_topics import TAUGHT
from training.papers import QUESTIONS, Paper, contracts, fingerprint, plain_words, records, text_paper

_STANCES = {"Entailment": "yes", "Contradiction": "no", "NotMentioned": "silent"}
_FORMS = {one.key: one.topic.form for one in TAUGHT}
_MOSTLY = 0.95
# Columns that no public set labels. A pattern proposes their clauses. A paper with only the looser one is not used.
_PROPOSED = {
    "Indemnity": (
        r"\b(?:shall|will|must|agrees? to|undertakes? to|hereby)(?! not)\b[^.;]{0,90}"
        r"\b(?:indemnif(?:y|ies)|hold\b[^.;]{0,60}harmless)",
        r"indemnif(?:y|ied)|harmless",
    ),
    "Insurance": (
        r"\b(?:shall|will|must|agrees? to)(?! not)\b[^.;]{0,120}"
        r"\b(?:maintain|carry|procure|obtain|keep|purchase|take out)\b"
        r"[^.;]{0,160}\b(?:liability insurance|insurance (?:polic|cover|in|with|against|for|of))",
        r"\b(?:maintain|carry|procure|obtain|provide|have)\b[^.;]{0,160}\binsur",
    ),
    "Injunction": (
        r"\b(?:entitled?|seek|right to|obtain|may|apply)\b[^.]{0,200}\b(?:injuncti|equitable re|specific performance)",
        r"injuncti|equitable re|enjoin",
    ),
    "Return": (
        r"\b(?:shall|will|must|agrees?|undertakes?|promptly|immediately)\b[^.]{0,200}\b(?:return|destroy|deliver)(?:ed)?\b"
        r"[^.]{0,120}\b(?:information|copies|materials?|documents|request|destroy)",
        r"\breturn|destr[ou]",
    ),
    "Compelled": (
        r"\b(?:required|compelled|obligated|obliged|requested|pursuant)\b[^.;]{0,60}"
        r"\b(?:by (?:\w+ )?law|court|subpoena|legal process|judicial|governmental)|legally (?:compelled|required)",
        r"required by|subpoena|court order",
    ),
    "Mutual": (
        r"\b(?:each|neither|either|both|one) (?:of the )?part(?:y|ies)\b[^.]{0,140}\b(?:disclos|confiden)[^.]{0,140}"
        r"\bthe other\b|\bmutual (?:non-?disclosure|confidentiality)|\bdisclos\w+[^.]{0,60}\b(?:to each other"
        r"|by (?:one|either|a) party[^.]{0,60}to (?:the |an)other)|\beach party (?:agrees|undertakes|shall|will)\b"
        r"[^.]{0,60}\b(?:confiden|not (?:to )?(?:use|disclose))",
        r"\b(?:each|either|neither|other) party\b[^.]{0,100}\b(?:disclos|confiden)|parties (?:hereby )?(?:agree|shall)",
    ),
}
_OF_CONTRACTS = ("Indemnity", "Insurance", "Injunction")
_OF_NDAS = ("Indemnity", "Injunction", "Return", "Compelled", "Mutual")


class Label(NamedTuple):
    stance: str
    clauses: Sequence[int] = ()
    quoted: str = ""
    values: frozenset[str] = frozenset()
    """Any of these is right."""

    def holds(self, candidate: Candidate) -> bool:
        """Whether the candidate is part of the evidence."""
        if candidate.value:
            return candidate.value.text in self.values and (candidate.clause in self.clauses or not self.clauses)
        return candidate.clause in self.clauses


@dataclass
class Labelled:
    name: str
    paper: Paper
    is_whole: bool = True
    labels: dict[str, Label] = field(default_factory=dict)


def labelled_contracts(data: Path, work: Path, is_wanted: Callable[[str], bool] = bool) -> Iterator[Labelled]:
    for contract in (one for one in contracts(data) if is_wanted(one["contract"])):
        paper = text_paper(contract["contract"], contract["text"], work)
        labels = {row["category"]: _contract_label(paper, row) for row in contract["labels"]}
        labels |= _proposed(paper, _OF_CONTRACTS) | _marked(paper, "Payment period")
        labels |= _initial_term(paper, labels["Expiration Date"])
        yield Labelled(paper.name, paper, labels=labels)


def _contract_label(paper: Paper, row: dict[str, Any]) -> Label:
    if not row["clauses"]:
        return Label("silent")
    form = _FORMS.get(row["category"], "yes_no")
    found = list(dict.fromkeys(at for quotation in row["clauses"] for at in paper.holding(quotation)))
    values = frozenset() if form == "yes_no" else frozenset(_values(form, row["answer"] or ""))
    if row["category"] == "Warranty Duration":  # Its answer is only Yes.
        values = frozenset(value.text or "" for value in durations_in(" ".join(row["clauses"])))
    if form == "date" and not _stated(paper, found, form) & values:
        found += [at for at in range(len(paper.clauses)) if _stated(paper, [at], form) & values][:1]
    return Label("yes", found, " ".join(row["clauses"]), values)


def _stated(paper: Paper, clauses: Sequence[int], form: str) -> set[str | None]:
    return {value.text for at in clauses for value in VALUE_READERS[form](paper.clauses[at].words)}


def _values(form: str, answer: str) -> Iterator[str]:
    if form == "date":
        for month, day, year in re.findall(r"(\d\d?)/(\d\d?)/(\d{2,4})", answer):
            century = "" if len(year) == 4 else "19" if int(year) > 60 else "20"
            yield f"{century}{year}-{int(month):02}-{int(day):02}"
    elif form == "duration":
        yield from (value.text or "" for value in durations_in(answer))
    else:
        yield from (value.text or "" for value in jurisdictions_in(f"laws of {answer}"))


def _initial_term(paper: Paper, expiry: Label) -> dict[str, Label]:
    """The first period in the sentence that is labelled as giving the expiry."""
    periods = [one for one in durations_in(expiry.quoted) if re.search("month|year", one.text or "")]
    if not periods:
        return {"Initial term": Label("silent")}
    if re.search(r"renew|notice|extend|expir\w+ of|after (?:the )?termin", expiry.quoted[: periods[0].start], re.I):
        return {}
    return {"Initial term": expiry._replace(values=frozenset([periods[0].text or ""]))}


def _proposed(paper: Paper, keys: Sequence[str]) -> dict[str, Label]:
    labels = {}
    for key in keys:
        strict, loose = _PROPOSED[key]
        near = [(at, clause.text) for at, clause in enumerate(paper.clauses)]
        if found := {at: one[0] for at, text in near if (one := re.search(strict, text, re.I))}:
            labels[key] = Label("yes", list(found), " ".join(found.values()))
        elif not any(re.search(loose, text, re.I) for _, text in near):
            labels[key] = Label("silent")
    return labels


def _marked(paper: Paper, key: str) -> dict[str, Label]:
    """Periods that a model picked out by reading, filed under a fingerprint of the words around them."""
    marked = next(row["fingerprints"] for row in records(QUESTIONS / "column_values.jsonl") if row["topic"] == key)
    found = [
        (at, clause.words, value)
        for at, clause in enumerate(paper.clauses)
        for value in durations_in(clause.words)
        if _around(clause.words, value) in marked
    ]
    if not found:
        # Only the periods near the word "invoice" were read for this column.
        due = r"\b(?:pay|paid|payable|due)\b[^.]{0,120}\bdays\b|\bdays\b[^.]{0,120}\b(?:pay|invoice)"
        is_unread = key == "Payment period" and any(re.search(due, clause.words) for clause in paper.clauses)
        return {} if is_unread else {key: Label("silent")}
    quoted = " ".join(text[max(0, value.start - 150) : value.end + 80] for _, text, value in found)
    return {key: Label("yes", [at for at, _, _ in found], quoted, frozenset(value.text or "" for _, _, value in found))}


def _around(text: str, value: Value) -> str:
    return fingerprint(plain_words(" ".join([*text[: value.start].split()[-12:], *text[value.end :].split()[:5]])))


def labelled_ndas(data: Path, work: Path) -> Iterator[Labelled]:
    """Fifty are public whole. Each of the others is put together from the passages that its rows quote."""
    rows = list(records(data / "training/nda_evidence.jsonl.gz"))
    texts = [document["text"] for document in records(data / "training/nda_documents.jsonl.gz")]
    keys = {text: f"nda{at}" for at, text in enumerate(dict.fromkeys(row["statement"] for row in rows))}
    for number, group in groupby(rows, lambda row: row["agreement"]):
        own, name = list(group), f"nda-{number}"
        lines = _in_order(own)
        whole = next((text for text in texts if sum(line in text for line in lines) > _MOSTLY * len(lines)), None)
        paper = text_paper(name, whole, work) if whole else Paper(name, [Page(1, tuple(map(Block, lines)))])
        labels = {
            keys[row["statement"]]: Label(_STANCES[row["stance"]], paper.holding(row["text"]), row["text"])
            if row["stance"] != "NotMentioned"
            else Label("silent")
            for row in own
        }
        labels |= _proposed(paper, _OF_NDAS) | _marked(paper, "Initial term") | _marked(paper, "Confidentiality period")
        labels["Representatives"] = labels["nda11" if labels["nda11"].stance == "yes" else "nda15"]
        if labels["nda1"].stance == "yes":
            labels["Return"] = labels["nda1"]
        if labels["nda13"].stance == "yes":
            labels["Compelled"] = labels["nda13"]
        yield Labelled(name, paper, bool(whole), labels)


def _in_order(rows: Sequence[dict[str, Any]]) -> list[str]:
    """Items that share a lead-in come together again, as in the agreement."""
    lines: list[str] = []
    for row in sorted(rows, key=lambda row: row["stance"] == "NotMentioned"):
        at = len(lines)
        for line in filter(None, map(str.strip, row["text"].splitlines())):
            if line not in lines:
                lines.insert(len(lines) if row["stance"] == "NotMentioned" else at, line)
            at = lines.index(line) + 1
    return lines
