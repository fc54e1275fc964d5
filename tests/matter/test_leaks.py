"""Whatever is closed of a matter stays closed, by every way that reads across its documents."""

import pytest

from pincite.domain.answers import Request
from pincite.domain.reviews import Column
from tests.matter.papers import FIRST, LICENCE, NEW, OLD

FEE = Column("fee", "amount", "What fee does the Licensee pay?")
QUESTIONS = (
    ("What fee does the Licensee pay?", "figure", "other", ()),
    ("What fee does the Licensee pay?", "fact", "other", (LICENCE,)),
    ("What does clause 2.1 of the licence say?", "clause", "other", ()),
    ("How has the licence been amended?", "explain", "changes", ()),
    ("How do the haulage drafts differ?", "explain", "changes", ()),
    ("What is the latest offer?", "fact", "latest", ()),
    ("What happened about the pallets?", "explain", "timeline", ()),
)


def everything(pincite, chat):
    chat.prompts.clear()
    seen = [pincite.amendments(LICENCE), pincite.timeline(), pincite.key_dates([LICENCE]), pincite.documents()]
    seen += [pincite.compare(NEW, name) for name in {OLD} & {document.name for document in pincite.documents()}]
    for question, kind, matter, scope in QUESTIONS:
        chat.replies |= {"kind": kind, "matter": matter, "fact": lambda prompt: prompt.user.splitlines()[1]}
        seen.append(pincite.ask(Request(question, scope=scope), on_event=seen.append))
    seen += [pincite.review([FEE], scope=scope) for scope in (["case/deal"], [LICENCE])]
    return repr([seen, chat.prompts])


@pytest.mark.parametrize("action", ["*", "read", "see:amount"])
def test_closed_amendments_drafts_and_emails_stay_closed(pincite, chat, deny, action):
    secrets = {FIRST: "12,500", OLD: "90,000", "case/mail/3.eml": "6,500"}
    while_open = everything(pincite, chat)
    assert all(secret in while_open for secret in secrets.values())
    for name in secrets:
        deny(name, action)
    seen = everything(pincite, chat)
    assert [secret for secret in [*secrets.values(), *(secrets if action == "*" else ())] if secret in seen] == []
