"""Questions on correspondence. Each message is read once, under its own sender and date."""

from collections.abc import Sequence
from functools import cached_property

from pincite.answering.legal.deadlines import counted
from pincite.answering.legal.focus import provision, ranked
from pincite.answering.loop.investigation import Investigation
from pincite.answering.plan.grammar import one_of
from pincite.answering.result.finding import Finding, Sentence, stated
from pincite.answering.result.stopping import answered, declined
from pincite.answering.text.clauses import Provision
from pincite.answering.text.judge import judge
from pincite.answering.text.ranking import Ranked, provisions_in_evidence, within_budget
from pincite.answering.text.reading import Reading
from pincite.answering.text.spans import stated_value
from pincite.domain.library import Document
from pincite.domain.matter import KeyDate
from pincite.domain.text import listed, sentences, shorten
from pincite.matter.chronology import message_entry
from pincite.matter.counting import written
from pincite.matter.key_dates import periods_in
from pincite.matter.messages import Message, is_email
from pincite.matter.values import amounts_in
from pincite.retrieval.terms import terms

_MOST_READ, _MOST_LISTED, _MOST_WEIGHED, _PIECE = 300, 30, 6, 420
_ON_THE_POINT, _NEAR = 0.45, 0.7


class Mail:
    def __init__(self, investigation: Investigation, found: Sequence[Document]) -> None:
        """`found` are the emails that the search ranked best."""
        self._investigation, self._found, self._question = investigation, found, investigation.question.text

    @cached_property
    def _messages(self) -> list[Message]:
        """Of a large mailbox, those that share most people with what was found, and are nearest in time."""
        investigation, first = self._investigation, self._found[0].card
        people = {person for document in self._found for person in document.card.people}

        def distance(email: Document) -> tuple[int, int]:
            days = (email.card.period_end - first.period_end).days if email.card.period_end and first.period_end else 0
            return len(set(email.card.people) - people), abs(days)

        emails = sorted(filter(is_email, investigation.sources.documents.values()), key=distance)
        self._left_out = max(0, len(emails) - _MOST_READ)
        investigation.run.move("read", "read", "Read the messages, without what they quote.", counts=False)
        investigation.papers.prepare(investigation.question, [d.name for d in (*self._found, *emails[:_MOST_READ])])
        return investigation.papers.messages

    @cached_property
    def _pieces(self) -> dict[Provision, Message]:
        pieces = {}
        for message in self._messages:
            day = f", {written(message.day)}" if message.day else ""
            caption = (
                f"{message.sender} to {listed([str(person) for person in message.recipients[:2]]) or 'others'}{day}"
            )
            for line in message.body:
                for words in [line.text] if len(line.text) <= _PIECE else sentences(line.text, _PIECE):
                    pieces[provision(self._investigation, line.citation, words, caption)] = message
        return pieces

    @cached_property
    def _among_all(self) -> list[Ranked]:
        pieces = self._pieces
        others = [p for p in provisions_in_evidence(self._investigation) if not is_email(p.sentence.document)]
        return ranked(self._investigation, [*pieces, *others])

    @cached_property
    def _ranked(self) -> list[Ranked]:
        """Empty if another kind of paper speaks of it far better."""
        best = [one for one in self._among_all if one.provision in self._pieces]
        return best if best and best[0].score >= _ON_THE_POINT * self._among_all[0].score else []

    def chronology(self) -> Finding | None:
        found = {document.name for document in self._found}
        threads = {message.thread for message in self._messages if message.document in found}
        names = set(
            terms(
                " ".join(
                    [
                        *self._investigation.sources.unknown_names,
                        *(m.name for m in self._investigation.question.mentions),
                    ]
                )
            )
        )

        def is_about(message: Message) -> bool:
            people = " ".join(map(str, [message.sender, *message.recipients]))
            return (
                message.thread in threads
                or not names
                or not names.isdisjoint(terms(f"{people} {message.thread} {message.text}"))
            )

        entries = [
            message_entry(message, message.day) for message in self._messages if message.day and is_about(message)
        ]
        finding = answered()
        finding.sentences = [
            stated(
                f"{written(e.date)}, {e.who}{f' to {e.to}' * bool(e.to)}: {shorten(e.what, 260)} ",
                *e.citations[:1],
                is_extract=True,
            )
            for e in entries[:_MOST_LISTED]
        ]
        if len(entries) > _MOST_LISTED:
            finding.sentences.append(stated(f"These are the first {_MOST_LISTED} of {len(entries)} messages."))
        finding.assumptions.append("These are the messages. `pincite timeline` adds the dated events in other papers.")
        return self._with_limits(finding) if entries else None

    def in_order(self, *, latest: bool) -> Finding | None:
        if not self._ranked:
            return None
        best = (one.provision for one in self._ranked if one.score >= _ON_THE_POINT * self._ranked[0].score)
        # A better offer need not use the word, so the rest of each thread is weighed too.
        threads = {self._pieces[piece].thread for piece in best}
        near = [piece for piece, message in self._pieces.items() if message.thread in threads]
        writer = self._writer()
        theirs = [p for p in near if not writer or writer in (self._pieces[p].sender.name, self._pieces[p].sender.firm)]
        dated = sorted((p for p in theirs if self._pieces[p].day), key=lambda p: self._pieces[p].order, reverse=latest)
        for piece in dated[:_MOST_WEIGHED]:
            if self._is_it(piece) > 0:
                finding, message = self._quoting(piece), self._pieces[piece]
                later = [m.day for m in self._messages if m.thread == message.thread and m.order > message.order]
                if latest and later and later[-1]:
                    finding.assumptions.append(f"The thread goes on until {written(later[-1])}.")
                return self._with_limits(finding)
        # Any other reading of the messages would give one that is not the latest, or not the first.
        return declined(
            f"I read the messages in order of date, and none plainly answers “{shorten(self._question, 200)}”"
        )

    def author(self) -> Finding | None:
        near = (one.provision for one in self._ranked[:2] if one.score >= _NEAR * self._ranked[0].score)
        return next((self._quoting(piece) for piece in near if self._is_it(piece) > 0), None)

    def deadline(self) -> Finding | None:
        near = (one.provision for one in self._ranked[:3] if one.score >= _NEAR * self._ranked[0].score)
        for piece in near:
            message, cited = self._pieces[piece], [piece.sentence.citation()]
            if message.day and any(periods_in(piece.words)):
                sent = KeyDate(
                    message.day, message.document, "the date of the message", "", tuple(message.headers[-1:])
                )
                return counted(self._investigation, piece.for_model, cited, {sent.what: sent})
        return None

    def answer(self, kind: str) -> Finding | None:
        investigation = self._investigation
        chosen = within_budget(self._ranked, investigation.model.evidence_characters // 2, _NEAR)[:3]
        pieces = sorted((one.provision for one in chosen), key=lambda piece: self._pieces[piece].order)
        if not pieces or self._among_all[0].provision not in self._pieces:
            return None
        if kind in ("fact", "figure") and len(pieces) > 1:
            # Shown a claim beside an offer, the model takes one side's figure for the other's.
            pieces = [max(pieces[::-1], key=self._is_it)]
        investigation.run.move("answer", "model", f"Read the best {len(pieces)} of the messages.", counts=False)
        reading = Reading(investigation, pieces, self._question)
        finding = judge(investigation, reading, []) if kind == "yes" else self._worded(reading, kind)
        if finding:
            cited = [piece for piece in pieces if piece.sentence.citation() in finding.citations]
            finding.sentences += [self._attribution(piece) for piece in cited]
        return finding

    def _worded(self, reading: Reading, kind: str) -> Finding | None:
        if not reading.holds_the_answer():
            return None
        # The model gives a part for the total, and then finds its own sentence supported.
        if kind in ("fact", "figure") and len(amounts_in(reading.provisions[0].words)) > 1:
            finding = answered()
            finding.quotations = [reading.provisions[0].sentence.citation()]
            return finding
        text = reading.write(*(("fact", 45) if kind in ("fact", "figure") else ("account", 70)))
        if not (sentence := reading.checked(text)):
            return None
        finding = answered()
        finding.sentences, finding.quotations = [sentence], sentence.citations
        if kind in ("fact", "figure"):
            source = reading.sources(text)[0].sentence
            finding.value, finding.unit = stated_value(text, source, self._investigation.question) or (None, None)
        return finding

    def _writer(self) -> str:
        """Whose messages are meant, of the senders that the question names."""
        asked = set(terms(self._question))
        senders = dict.fromkeys(name for m in self._messages for name in (m.sender.firm, m.sender.name) if name)
        if not (named := [name for name in senders if asked & set(terms(name))][:4]):
            return ""
        chosen = self._investigation.model.write(
            "writer", self._question, 12, f'root ::= "someone else" | {one_of(named)}'
        )
        return chosen if chosen in named else ""

    def _is_it(self, piece: Provision) -> float:
        """The log-odds that the message is of the kind asked for."""
        message = self._pieces[piece]
        return self._investigation.model.margin(
            "message", f"Wanted: {self._question}\n{message.sender} wrote: {piece.words}"
        )

    def _quoting(self, piece: Provision) -> Finding:
        finding = answered()
        finding.sentences, finding.quotations = [self._attribution(piece)], [piece.sentence.citation()]
        return finding

    def _attribution(self, piece: Provision) -> Sentence:
        message = self._pieces[piece]
        to = listed([person.name for person in message.recipients[:3]])
        day = f" on {written(message.day)}" if message.day else ""
        return stated(f"{message.sender} wrote this{f' to {to}' * bool(to)}{day}. ", piece.sentence.citation())

    def _with_limits(self, finding: Finding) -> Finding:
        files = self._investigation.papers.files
        emails = [d for d in self._investigation.sources.documents.values() if is_email(d)]
        if self._left_out:
            finding.assumptions.append(f"{self._left_out} emails, the least related, were not read. Narrow the scope.")
        elif closed := sum(not files.pages(email) for email in emails):
            finding.assumptions.append(f"The policy does not let you read {closed} of the emails in scope.")
        return finding
