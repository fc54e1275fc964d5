"""A user's program, written for commit 0cf2152. Never edit it: `program.json` is what it returned there."""

import io
from pathlib import Path

from pincite.domain.answers import Request
from pincite.domain.audit import TraceQuery
from pincite.domain.errors import DeniedError, NotFoundError, PinciteError
from pincite.domain.library import Denial
from pincite.domain.reviews import Column
from pincite.domain.system import Account
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace

CONTRACT = "library/contracts/supply-agreement.pdf"


def refusal(call):
    try:
        call()
    except (DeniedError, NotFoundError) as error:
        return [type(error).__name__, error.exit_status, isinstance(error, PinciteError)]


def main(scratch: Path, library: Path, chat):
    workspace = Workspace(scratch / "home", chat=chat, embedder=lambda: None)
    admin, bob = Pincite(workspace), Pincite(workspace, account=Account("bob"))
    seen = {}

    report = admin.add([library], text_only=True)
    seen["add"] = [report.added, report.unchanged, list(report.failed)]
    seen["documents"] = [[document.name, document.pages] for document in admin.documents(["contracts", "*.pdf"])]
    seen["search"] = [[hit.document, hit.page] for hit in admin.search("paid leave", limit=1)]
    seen["grep"] = [[match.document, match.page] for match in admin.grep("27 days")]

    answer = admin.ask(Request("What was Harbourlight's capital expenditure in 2025?", "auto"))
    citation = answer.citations[0]
    seen["ask"] = [answer.outcome, answer.value, answer.unit, citation.document, citation.page, citation.cell.row]
    seen["history"] = admin.history() == [answer] and admin.recheck(answer.trace).holds

    seen["grant"] = list(admin.grant(["p", "bob", "library/contracts/**", "*", "allow"]).added)
    admin.grant(["p", "bob", f"{CONTRACT}#2", "read", "deny"])
    name, pages = bob.read("supply-agreement.pdf")
    denial = Pincite(workspace, acting_as="bob").read(CONTRACT, 2)
    seen["read"] = [name, [page.number for page in pages], isinstance(denial, Denial), denial.page]
    seen["explain"] = admin.explain("bob", "read", CONTRACT, 2).allowed
    seen["invisible"] = refusal(lambda: bob.open("handbook.md"))

    column = Column("made", "date", "On what date was the agreement made?")
    admin.decide(column, CONTRACT, "corrected", value="2024-03-04", scope=[CONTRACT])
    seen["review"] = [[cell.status, cell.value] for cell in admin.review([column], scope=[CONTRACT], saved_only=True)]

    seen["hold"] = admin.place_hold([CONTRACT], "Dispute")
    seen["held"] = refusal(lambda: admin.remove([CONTRACT], confirm=lambda names: True))
    seen["purge"] = admin.remove(["handbook.md"], confirm=lambda names: True, purge=True)
    seen["trace"] = [admin.verify_trace().ok, len(admin.search_trace(TraceQuery(tool="hold place", event="change")))]

    file = io.BytesIO()
    seen["backup"] = admin.backup(file.write).documents
    file.seek(0)
    restored = Pincite(Workspace(scratch / "new", chat=chat, embedder=lambda: None))
    seen["restore"] = [restored.restore(file.read).backup.documents, [hold.reason for hold in restored.holds()]]
    return seen
