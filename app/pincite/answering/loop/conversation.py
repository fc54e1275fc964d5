"""A large model's investigation: an ordinary tool-calling conversation over the same moves, gate and trace."""

import msgspec

from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Grep, Navigate, Open, Read, Search
from pincite.answering.loop.policy import Digest
from pincite.answering.plan.calculator import calculate
from pincite.answering.plan.grammar import one_of
from pincite.domain.errors import UsageError
from pincite.domain.text import shorten, squeeze

_DOCUMENTS, _HITS, _MATCHES, _ENTRIES = 12, 4, 6, 25
_RESULTS_IN_A_CONVERSATION = 5
_ARGUMENTS = {
    "search": ("query",),
    "open": ("document",),
    "navigate": ("document", "target"),
    "read": ("document", "page"),
    "grep": ("document", "pattern"),
    "calculate": ("formula",),
    "finish": (),
}


class _Arguments(msgspec.Struct, frozen=True):
    query: str = ""
    document: str = ""
    target: str = ""
    page: int = 0
    pattern: str = ""
    formula: str = ""


class _Call(msgspec.Struct, frozen=True):
    name: str
    arguments: _Arguments = _Arguments()


class Conversation:
    def __init__(self, investigation: Investigation) -> None:
        self._investigation = investigation

    def hold(self, digest: Digest) -> None:
        """Until the model finishes, repeats itself or runs out of room. What its calls release becomes evidence."""
        investigation, names = self._investigation, list(digest.within)[:_DOCUMENTS]
        room, made = investigation.model.evidence_characters, set[_Call]()
        transcript = f"Wanted: {digest.wanted}\nDocuments: {', '.join(names)}"
        grammar = _grammar(list(_ARGUMENTS) if investigation.all_tools else ["search", "finish"], names)
        while len(made) < investigation.run.profile.moves and len(transcript) < _RESULTS_IN_A_CONVERSATION * room:
            investigation.run.move("plan", "model", f"Choose the next call, for {digest.wanted}.", counts=False)
            written = investigation.model.write("tools", transcript, 90, grammar)
            try:
                call = msgspec.json.decode(written, type=_Call)
            except msgspec.DecodeError:
                return
            if call.name not in _ARGUMENTS or call.name == "finish" or call in made:
                return
            made.add(call)
            transcript += f"\nCall: {written}\nResult: {shorten(self._result(call, digest), room) or 'nothing'}"

    def _result(self, call: _Call, digest: Digest) -> str:
        investigation, given = self._investigation, call.arguments
        name, reason = given.document, f"The model calls {call.name}."
        if "document" in _ARGUMENTS[call.name] and name not in digest.within:
            return "There is no such document."
        investigation.rewordings += filter(None, [given.query, given.pattern])
        try:
            if call.name == "search":
                hits = investigation.search(Search(f"Search for “{given.query}”.", given.query, digest.within))
                return "\n".join(
                    f"{h.document} page {h.page}: {shorten(squeeze(h.excerpt), 300)}" for h in hits[:_HITS]
                )
            if call.name == "open":
                overview = investigation.open(Open(reason, name))
                outline = overview.contents.outline if overview else ()
                return "\n".join(f"page {entry.page}: {entry.title}" for entry in outline[:_ENTRIES])
            if call.name == "grep":
                matches = investigation.grep(Grep(f"Look for “{given.pattern}”.", name, given.pattern, pages=2))
                return "\n".join(f"page {match.page}: {match.text}" for match in matches[:_MATCHES])
            if call.name == "calculate":
                investigation.run.move("answer", "calculate", reason, counts=False)
                return str(calculate(given.formula))
        except UsageError as error:
            return str(error)
        if call.name == "navigate":
            location = investigation.navigate(Navigate(f"Go to {given.target}.", name, given.target, pages=1))
            number = location.page if location else 0
        else:
            investigation.read(Read(f"Read page {given.page} of {name}.", name, (number := given.page,)))
        page = investigation.evidence.pages_read.get((name, number))
        return f"page {number}: {page.text}" if page else ""


def _grammar(tools: list[str], documents: list[str]) -> str:
    def call(tool: str) -> str:
        values = {"document": "document", "page": "[1-9] [0-9]{0,3}"}
        pairs = ' ", " '.join(one_of([f'"{key}": ']) + " " + values.get(key, "text") for key in _ARGUMENTS[tool])
        return one_of([f'{{"name": "{tool}", "arguments": {{']) + f' {pairs} "}}}}"'

    quoted = (msgspec.json.encode(name).decode() for name in documents)
    rules = [f"root ::= {' | '.join(map(call, tools))}", f"document ::= {one_of(quoted)}"]
    return "\n".join([*rules, r'text ::= "\"" [^"\\\n]{1,120} "\""'])
