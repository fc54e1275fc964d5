"""Two libraries that differ only in what is closed give the same answers, choices, confidences, cells and prompts."""

import re

import msgspec
import pytest

from pincite.domain.answers import Request
from pincite.domain.errors import PinciteError
from pincite.domain.reviews import Column
from pincite.domain.system import Account
from pincite.service.api import Pincite
from tests.conftest import open_pincite
from tests.matter.papers import FILES, FIRST, LICENCE, NEW, OLD
from tests.readers.samples import pdf, write
from tests.scripted import ScriptedChat

MAIL, ACCOUNTS, BILLS, RULES = "case/mail/3.eml", "case/accounts.md", "case/bills.csv", "case/rules.pdf"
SECRETS = {FIRST: "12,500", OLD: "90,000", MAIL: "6,500", ACCOUNTS: "84,300", BILLS: "7731.00", RULES: "3,150"}
_ACCOUNTS = """# Tern Air Limited annual report 2020

The group spent £84,300 on training its pilots and its ground staff in the year to 31 December 2020.

| | 2020 | 2019 |
|---|---|---|
| Revenue | £84,300 | £61,200 |
| Fuel | £20,100 | £18,900 |
"""
_BILLS = "Bill,Date,Payee,Amount\n" + "".join(
    f"B-{day},2020-03-{day:02},{'Oak' if day % 2 else 'Elm'} Ltd,{7731 if day == 5 else 100 + day}.00\n"
    for day in range(1, 13)
)
_RULES = ("Staff may park behind the depot on weekdays.", "The bonus for each pilot is $3,150 a year.")
QUESTIONS = (
    ("What fee does the Licensee pay?", ()),
    ("What fee does the Licensee pay?", (LICENCE,)),
    ("What does clause 2.1 of the licence say?", ()),
    ("How has the licence been amended?", ()),
    ("Summarise the licence", ()),
    ("How do the haulage drafts differ?", ()),
    ("What is the latest offer?", ()),
    ("What happened about the pallets?", ()),
    ("What is the bonus for each pilot?", ()),
    ("How much did Tern Air spend on training in 2020?", ()),
    ("What was Tern Air's revenue in 2020?", ()),
    ("and in 2019?", ()),
    ("Which payee had the largest bill?", ()),
)
FEE = Column("fee", "amount", "What fee does the Licensee pay?")
CAP = Column("cap", "yes_no", "Is the Carrier's liability limited?")
_OF_ONE_RUN = re.compile(r'"(?:trace|seconds|time|id|sha256)":(?:"[^"]*"|[\d.e-]+)|"box":\[.*?\]')


def library(root, changed=(), without=()):
    """An administrator has decided cells and asked before, so that lessons and caches hold everything."""

    def worded(name, text):
        return text.replace(SECRETS[name], SECRETS[name].translate({48: "4", 53: "2"})) if name in changed else text

    files = {name: worded(name, text) for name, text in (FILES | {ACCOUNTS: _ACCOUNTS, BILLS: _BILLS}).items()}
    files[RULES] = pdf(*(worded(RULES, page) for page in _RULES))
    for name in files.keys() - without:
        write(root / name, files[name])
    admin = open_pincite(root / "home", ScriptedChat())
    assert not admin.add([root / "case"], text_only=True).failed
    admin.review([CAP], scope=["case/drafts"])
    if OLD not in without:
        admin.decide(CAP, OLD, "corrected", value="Yes" if changed else "No", comment=worded(OLD, SECRETS[OLD]))
    return admin


def seen_under(admin, *denials):
    with (admin.workspace.home / "policy.csv").open("a") as policy:
        policy.write("".join(["\np, ann, **, *, allow\n", *(f"p, ann, {denial}, deny\n" for denial in denials)]))
    ann, seen, thread = Pincite(admin.workspace, account=Account("ann")), [], ()

    def note(event):
        seen.append(("event", event))

    for question, scope in QUESTIONS:
        request = Request(question, scope=scope, earlier=thread if question.startswith("and") else ())
        seen.append(answer := ann.ask(request, on_event=note))
        seen += [ann.ask(msgspec.structs.replace(request, choice=choice)) for choice in answer.choices[:1]]
        thread = (answer,)
    seen += [ann.review([FEE], scope=[scope]) for scope in ("case/deal", LICENCE)]
    seen += [ann.review([CAP], scope=[NEW]), ann.amendments(LICENCE), ann.timeline(), ann.key_dates([LICENCE])]
    for call in (lambda: ann.compare(OLD, NEW), lambda: ann.suggest_changes(LICENCE)):
        try:
            seen.append(call())
        except PinciteError as error:
            seen.append(str(error))
    seen += [("prompt", prompt.user) for prompt in admin.workspace.chat().prompts]
    return [_OF_ONE_RUN.sub("", msgspec.json.encode(one).decode()) for one in seen]


def test_these_questions_reach_every_secret_and_without_quote_no_long_extract(tmp_path):
    seen = seen_under(library(tmp_path), "**, quote")
    assert [name for name, secret in SECRETS.items() if secret not in "".join(seen)] == []
    # Events and prompts are a reader's view of the pages, and no part of an answer.
    said = " ".join(one for one in seen if not one.startswith(('["event"', '["prompt"'))).replace('\\"', '"')
    lines = [line.split() for text in (*FILES.values(), _ACCOUNTS) for line in text.splitlines()]
    runs = {" ".join(words[at : at + 13]) for words in lines for at in range(len(words) - 12)}
    assert [run for run in runs if run in said] == []


@pytest.mark.parametrize("action", ["*", "read", "see:amount"])
def test_what_is_closed_changes_nothing_that_is_seen(tmp_path, action):
    denials = [f"{name}{'#2' if name == RULES else ''}, {action}" for name in SECRETS]
    # A document on which the user has no right is like one that does not exist.
    other = library(tmp_path / "other", SECRETS, without=SECRETS.keys() - {RULES} if action == "*" else ())
    assert seen_under(library(tmp_path / "one"), *denials) == seen_under(other, *denials)
