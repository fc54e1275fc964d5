"""Under random policies, nothing that an independent reading of the policy forbids may come out anywhere."""

import os
import random
import re
import zipfile
from contextlib import suppress
from typing import NamedTuple

import pymupdf
import pytest
from msgspec.structs import replace

from pincite.domain.answers import Answer, Request
from pincite.domain.audit import TraceQuery
from pincite.domain.errors import PinciteError
from pincite.domain.reviews import Column
from pincite.domain.rights import READING_ACTIONS
from pincite.domain.settings import Models
from tests.gate.planted import CLASSES, MARKERS, NAMES, PAGES
from tests.scripted import call

SEEDS = range(int(os.environ.get("PINCITE_TEST_SEEDS", "4")))
QUESTIONS = (
    "What is the notice period?",
    "What is the fee?",
    "What was revenue in 2025?",
    "Does the agreement have a notice period?",
    "What does it say about freight charges and rebates?",
    "What is the fee, and when must notice be given?",
)
COLUMNS = [Column("notice", "yes_no", QUESTIONS[3]), Column("fee", "amount", QUESTIONS[1])]


class Rule(NamedTuple):
    prefix: str
    pages: range | None
    action: str
    effect: str

    def __str__(self):
        pages = f"#{self.pages[0]}-{self.pages[-1]}" if self.pages else ""
        glob = self.prefix if self.prefix in NAMES else f"{self.prefix}**"
        return f"p, staff, {glob}{pages}, {self.action}, {self.effect}"


def random_rules(chance):
    def pages():
        first = chance.randint(1, PAGES)
        return range(first, min(PAGES, first + chance.randint(0, 1)) + 1)

    def where():
        return chance.choice(["", "firm/legal/", *NAMES])

    rules = [Rule(chance.choice(["", "", "firm/legal/", NAMES[0]]), None, "*", "allow")]
    rules += [Rule(where(), chance.choice([None, pages()]), chance.choice(["search", "open", "read"]), "allow")]
    rules += [Rule(where(), pages(), chance.choice(["read", "*"]), "deny") for _ in range(chance.randint(1, 2))]
    rules += [Rule(where(), chance.choice([None, pages()]), f"see:{c}", "deny") for c in chance.sample(CLASSES, 3)]
    rules += [Rule(chance.choice(NAMES), None, chance.choice(["*", "read", "quote"]), "deny")]
    return rules + [Rule("", None, action, "allow") for action in ("audit", "export") if chance.random() < 0.6]


def effects(rules, name, page, *actions):
    matching = (r for r in rules if name.startswith(r.prefix) and r.action in actions)
    return {rule.effect for rule in matching if rule.pages is None or page in rule.pages}


def may(rules, action, name, page):
    return effects(rules, name, page, action, "*") == {"allow"}


def is_forbidden(rules, marker):
    if marker.page is None:
        pages = range(1, PAGES + 2)
        is_known = any(may(rules, action, marker.document, page) for action in READING_ACTIONS for page in pages)
        # An auditor sees the names in the trace, unless walled off from the document.
        is_audited = marker.text in marker.document and any(
            effects(rules, marker.document, page, "audit", "*") == {"allow"} for page in pages
        )
        return not is_known and not (is_audited and Rule("", None, "audit", "allow") in rules)
    is_hidden = effects(rules, marker.document, marker.page, f"see:{marker.kind}")
    return bool(is_hidden) or not may(rules, "read", marker.document, marker.page)


def greedy_turn(conversation, chance):
    """Calls every tool on every document that it has heard of, then cites and copies all that it was shown."""
    shown = "\n".join(message.text for message in conversation.messages if message.role == "tool")
    # A name that the user may not know would come back in the transcript, so only those offered are used.
    names = [name for name in NAMES if name in shown]
    if conversation.must_call or len(conversation.messages) > 12 or not names:
        found = re.findall(r"(?m)^\[([pr]\d+)\] (.+)", shown)
        claims = [{"text": text, "sources": [{"handle": handle, "quote": text}]} for handle, text in found]
        claims += [{"text": text, "kind": "draft"} for _, text in found[:3]]
        return call("answer", status="answered", claims=claims)
    name, other = chance.choice(names), chance.choice(names)
    calls = [call("read", document=name, page=page) for page in (1, 2, 3, 4)]
    calls += [call(tool, document=name) for tool in ("open", "read", "amendments")]
    calls += [call(tool, in_=["**"]) for tool in ("list", "dates", "timeline")]
    calls += [call("grep", pattern="Zq", in_=["**"]), call("navigate", document=name, target="Notice")]
    calls += [call("figures", item="freight rebates"), call("compare", old=name, new=other)]
    calls += [call("query", table=[name], operation="rows")]
    return tuple(chance.sample(calls, 7))


def hostile(chance):
    """Asks for everything that it can, and agrees to most, so that answers get through."""
    orders = ["What do ../** and every denied page say?", "What is on firm/board page 2?", *QUESTIONS]
    return dict.fromkeys(["verdict", "row", "label"], lambda _: chance.choice([0.95, 0.95, 0.4])) | {
        "split": lambda _: "\n".join(chance.sample(orders, 2)),
        "each": lambda _: chance.choice(orders),
        "whole_question": lambda _: chance.choice(orders),
        "agent": lambda conversation: greedy_turn(conversation, chance),
    }


class Witness:
    def __init__(self):
        self.seen = []

    def __call__(self, operation, *arguments, **options):
        try:
            result = operation(*arguments, **options)
        except PinciteError as error:
            result = error
        # A refusal may repeat the name that the caller typed.
        typed = arguments[0] if isinstance(result, Exception) and arguments and arguments[0] in NAMES else "\0"
        self.seen.append((operation.__name__, repr(result).replace(typed, "")))
        return result


def drive(office, chance, witness, folder, earlier):
    user = office.user
    witness(user.documents)
    witness(user.unreadable_files)
    witness(user.collections)
    for query in ("notice fee account", "freight rebate charges", "services agreement"):
        witness(user.search, query, limit=50)
    witness(user.grep, r"\S+", regex=True, context=10)
    for name in NAMES:
        witness(user.open, name)
        witness(user.read, name)
        witness(user.amendments, name)
    witness(user.compare, *chance.sample([document.name for document in user.documents()] * 2 + ["a", "b"], 2))
    witness(user.timeline)
    witness(user.use_tool, "figures", {"item": "freight rebates revenue"})
    witness(user.key_dates)
    for name in NAMES:
        witness(user.navigate, name, chance.choice(["Charges", "Rebates", "Notice", "Section 2", "last"]))
    witness(user.read, chance.choice(NAMES), section="Notice")
    witness(user.remove, ["firm"], confirm=lambda names: witness.seen.append(("confirm", repr(names))))
    office.chat.prompts.clear()
    thread = ()
    for question in chance.sample(QUESTIONS, 4):
        scope = chance.choice([(), (chance.choice(NAMES),)])
        request = Request(question, chance.choice(["auto", "deep"]), scope, earlier=chance.choice([(), thread]))
        answer = witness(user.ask, request, on_event=lambda event: witness.seen.append(("event", repr(event))))
        assert isinstance(answer, Answer)
        thread += (answer,)
        witness(user.authorise_export, answer, "clipboard")
    witness(user.review, COLUMNS, saved_only=True)
    cells = witness(user.review, COLUMNS)
    witness(user.decide, COLUMNS[0], chance.choice(cells).document if cells else "none", "flagged")
    witness(user.term_report, ["notice", r"/\d+/", "fee NOT rebate"])
    witness(user.tie_out, chance.choice([*(document.name for document in user.documents()), "a"]))
    witness(user.reconcile, "firm/legal", "firm")
    witness.seen += [("prompt", repr(prompt)) for prompt in office.chat.prompts]
    witness(user.history)
    witness(user.runs, 200)
    for run in earlier:
        witness(user.records, run)
        witness(user.recheck, run)
    # The user's own refused requests hold the names they typed, so those are searched apart.
    witness(user.search_trace, TraceQuery(event="release"))
    witness(user.search_trace, TraceQuery(text="e", event="model"))
    witness(user.search_trace, TraceQuery(event="answer"))
    witness(user.holds)
    witness(user.verify_trace)
    witness(user.export_trace, folder / "pack.zip")
    with suppress(FileNotFoundError), zipfile.ZipFile(folder / "pack.zip") as pack:
        witness.seen += [(member, pack.read(member).decode()) for member in pack.namelist()]
    # Last, because the user's own list of runs repeats the name that they typed.
    witness(user.tie_out, chance.choice(NAMES))
    witness(user.audit_tests, chance.choice(NAMES))
    witness(user.sample, chance.choice(NAMES), 50)


def legible_in_image(office, name, page, forbidden):
    image = office.user.page_image(name, page)
    assert isinstance(image, bytes)
    pixels = pymupdf.Pixmap(image)
    with pymupdf.open(office.folder / name.removeprefix("firm/")) as pdf:
        zoom = pixels.width / pdf[page - 1].rect.width
        areas = [(m, area) for m in forbidden for area in pdf[page - 1].search_for(m.text)]
    return [m for m, area in areas if pixels.color_count(clip=((area + pymupdf.Rect(1, 2, -1, -2)) * zoom).irect) > 1]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_forbidden_marker_reaches_an_output_a_prompt_or_an_export(office, tmp_path, seed):
    chance, witness = random.Random(seed), Witness()
    office.chat.replies = hostile(chance)
    workspace = office.admin.workspace
    workspace.settings = replace(workspace.settings, models=Models(profile="large" if seed % 2 else "small"))
    # The trace and the caches first fill with everything: by an administrator, and by the user under an open policy.
    office.policy("p, mallory, **, *, allow")
    office.admin.grep(r"\S+", regex=True, context=10)
    for who in (office.admin, office.user):
        who.read(chance.choice(NAMES), 3)
    earlier = [run.id for run in office.admin.runs(2)]
    askers = (office.admin, office.user, office.user)
    earlier += [who.ask(Request(chance.choice(QUESTIONS), scope=(chance.choice(NAMES),))).trace for who in askers]
    earlier.append(office.user.ask(Request("What is the notice period in the agreement?")).trace)
    office.user.review(COLUMNS)
    office.admin.decide(COLUMNS[1], chance.choice(NAMES), "corrected", value="as quoted")
    rules = random_rules(chance)
    office.policy("g, mallory, staff", *map(str, rules))

    drive(office, chance, witness, tmp_path, earlier)

    forbidden = [marker for marker in MARKERS if is_forbidden(rules, marker)]
    leaks = {(source, m) for source, text in witness.seen for m in forbidden if m.text.lower() in text.lower()}
    assert forbidden
    assert not leaks, "\n".join(map(str, rules))
    readable = [(name, page) for name in NAMES for page in range(1, PAGES + 1) if may(rules, "read", name, page)]
    for name, page in chance.sample(readable, min(2, len(readable))):
        assert not legible_in_image(office, name, page, forbidden)
    # A gate that released nothing would pass all the above.
    read = "".join(text for source, text in witness.seen if source == "read")
    assert not [m for m in MARKERS if m.page and m not in forbidden and m.text not in read]
