"""A user's earlier answers, shown or exported only while today's policy and library would still give them."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec

from pincite.domain.answers import Answer, Citation
from pincite.domain.audit import Record
from pincite.domain.errors import DeniedError, NotFoundError, UsageError
from pincite.gate.access import Access
from pincite.gate.release.released import Released, hidden_fact
from pincite.gate.task import Task
from pincite.gate.vault import View
from pincite.store.holdings import Holdings
from pincite.trace.log import Trace


def recorded_answer(
    trace: Trace, holdings: Holdings, records: Sequence[Record]
) -> tuple[Answer, dict[str, str]] | None:
    """A run's answer and the hashes of the documents it cites. None if it gave none, or its text was erased."""
    for record in records:
        if record.event == "answer" and (text := trace.text_of(record)):
            answer, hashes = json.dumps(text["answer"]), dict(record.facts.get("sha256", {}))
            # A message that was named after its subject then is cited under today's name.
            for name in [name for name in hashes if name in holdings.aliases and name not in holdings.documents]:
                hashes[holdings.aliases[name]] = hashes.pop(name)
                answer = answer.replace(json.dumps(name)[1:-1], json.dumps(holdings.aliases[name])[1:-1])
            return msgspec.json.decode(answer, type=Answer), hashes
    return None


def may_quote_all(answer: Answer, view: View) -> bool:
    return all(view.rights.allows("quote", c.document, c.page) for c in _sources(answer) if c.quote)


class History:
    def __init__(self, task: Task) -> None:
        self._access = Access.of(task)
        self._trace = self._access.vault.trace

    def answers(self, limit: int) -> list[Answer]:
        if limit < 0:
            raise UsageError("The limit cannot be negative.")
        view = self._access.view()
        self._access.decided("history", view.rights, True)
        answers = list(islice(self._own_answers(view), limit))
        self._access.release("history", view.rights, _cited(answers), runs=[answer.trace for answer in answers])
        return answers

    def authorise_export(self, answer: Answer, destination: str) -> None:
        access, view, cited = self._access, self._access.view(), _cited([answer])
        try:
            released = Released.by(self._trace.records(answer.trace))
        except NotFoundError:  # Not an earlier answer, but pages that have just been read.
            released = Released()
            released.add(cited, hidden_fact(cited, view.rights))
        is_open = released.is_open(view.rights) and may_quote_all(answer, view) and cited.keys() <= set(view.documents)
        barred = [c.document for c in _sources(answer) if not view.rights.allows("export", c.document, c.page)]
        access.decided("export", view.rights, is_open and not barred, cited, {"destination": destination})
        if not is_open:
            raise DeniedError("This answer cannot be exported: it rests on text that is no longer open to you.")
        if barred:
            raise DeniedError(f"This answer cannot be exported: it needs the `export` right on {barred[0]}.")
        access.release("export", view.rights, cited, runs=[answer.trace])

    def _own_answers(self, view: View) -> Iterator[Answer]:
        for records in self._trace.runs_with("answer", self._access.user.name):
            is_open = self._access.owns(records[0]) and Released.by(records).is_open(view.rights)
            if is_open and (found := recorded_answer(self._trace, self._access.standing().holdings, records)):
                answer, hashes = found
                today = {name: view.documents[name].sha256 for name in hashes if name in view.documents}
                if today == hashes and may_quote_all(answer, view):
                    yield answer


def _sources(answer: Answer) -> tuple[Citation, ...]:
    return answer.citations + answer.beyond_scope


def _cited(answers: Sequence[Answer]) -> dict[str, list[int]]:
    pages: dict[str, list[int]] = {}
    for citation in (citation for answer in answers for citation in answer.citations):
        pages[citation.document] = sorted({*pages.get(citation.document, ()), citation.page})
    return pages
