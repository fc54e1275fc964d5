import math
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from msgspec.structs import replace

from pincite.domain.errors import CancelledError, ModelError
from pincite.inference.chat import Prompt
from pincite.inference.llama.engine import EngineOptions
from pincite.inference.reply_forms import Line, Option, Questions
from tests.inference.grammars import Grammar

CAPITAL = Prompt("Name the capital.", (("Capital of Spain?", "Madrid"),), "Capital of France?")
COLOUR = Prompt("Name the colour.", (), "What colour is grass?")
LONG = replace(CAPITAL, user="The supplier shall deliver the goods. " * 450)


def answer(chat, prompt=CAPITAL, **options):
    return chat.generate(prompt, **{"max_tokens": 8} | options)


def test_it_answers_in_pieces_and_quietly(new_chat, capfd):
    pieces = []
    reply = answer(new_chat(), on_text=pieces.append)
    assert "Paris" in reply.text
    assert "".join(pieces) == reply.text
    assert capfd.readouterr() == ("", "")


def test_max_tokens_ends_the_reply(chat):
    assert answer(chat, replace(COLOUR, user="Tell a long story."), max_tokens=3).output_tokens == 3


@pytest.mark.parametrize("form", [Line(), Questions(), Questions(2, 3), Option(("a", 'é"'))])
def test_a_forms_grammar_and_its_schema_allow_the_same_reply(chat, form):
    asks = "Where is {0}?\nHow big is {0}?".format
    asked = Prompt("Ask two questions.", tuple((land, asks(land)) for land in ("Spain", "Peru", "Japan")), "France")
    text = answer(chat, asked, form=form, max_tokens=60).text.strip()
    jsonschema.validate(value := form.value_of(text), form.schema)
    assert form.text_of(value).split() == text.split() != []


@pytest.mark.parametrize(
    ("grammar", "text"),
    [('"Lyon" | "Paris"', "Paris"), ('"资本 🦙"', "资本 🦙"), ('"<|im_start|>"', "<|im_start|>"), ('""', "")],
)
def test_a_grammar_binds_the_reply(chat, grammar, text):
    assert answer(chat, form=Grammar(f"root ::= {grammar}"), max_tokens=20).text == text


def test_a_grammar_that_allows_the_favourite_changes_nothing(chat):
    assert answer(chat, COLOUR, form=Grammar(r"root ::= [^\n]+")).text == answer(chat, COLOUR).text


@pytest.mark.parametrize("grammar", ["", "root ::= (", 'other ::= "a"', "root ::= missing", 'root ::= root "a"'])
def test_an_invalid_grammar_is_an_error(chat, grammar):
    with pytest.raises(ModelError, match="not valid GBNF"):
        answer(chat, form=Grammar(grammar))


def test_choosing_scores_the_options(chat):
    reply = chat.choose(CAPITAL, ["Rome", "Paris", "London"])
    assert (reply.text, reply.output_tokens) == ("Paris", 0)
    assert max(reply.scores) == reply.scores[1]
    assert sum(map(math.exp, reply.scores)) == pytest.approx(1)


@pytest.mark.parametrize("options", [[], ["Yes", ""], ["Yes please", "Yes thanks"]])
def test_options_must_be_told_apart_by_their_first_token(chat, options):
    with pytest.raises(ModelError, match="different token"):
        chat.choose(CAPITAL, options)


def test_a_prefix_is_computed_once_across_prompts_and_processes(new_chat):
    chat = new_chat()
    first = chat.choose(CAPITAL, ["Paris", "Rome"])
    answer(chat, COLOUR)
    assert first.prefix_tokens > 0
    for model in (chat, new_chat()):
        again = model.choose(CAPITAL, ["Paris", "Rome"])
        assert (again.prefix_tokens, again.prompt_tokens) == (0, first.prompt_tokens - first.prefix_tokens)
        assert again.scores == first.scores


def test_text_shared_with_the_previous_call_is_not_read_again(chat):
    passage = "The supplier shall deliver the goods. " * 10
    assert answer(chat, replace(CAPITAL, user=passage + "Capital of Italy?")).prompt_tokens > 70
    reply = answer(chat, replace(CAPITAL, user=passage + "Capital of France?"))
    assert reply.prompt_tokens < 10


def test_a_saved_state_does_not_depend_on_the_users_text(new_chat, tmp_path):
    saved = []
    for secret in ("The price is $5.", "The merger with Acme closes in May, at a price yet to be agreed."):
        answer(new_chat(), replace(CAPITAL, user=secret))
        [file] = (tmp_path / "states").iterdir()
        saved.append((file.name, file.read_bytes()))
        file.unlink()
    assert saved[0] == saved[1]


def test_a_corrupt_state_is_recomputed_and_saved_again(new_chat, tmp_path):
    first = answer(new_chat())
    [file] = (tmp_path / "states").iterdir()
    file.write_bytes(file.read_bytes()[:-100] + bytes(100))
    assert replace(answer(new_chat()), seconds=0) == replace(first, seconds=0)
    assert answer(new_chat()).prefix_tokens == 0


def test_stopping_interrupts_reading_and_leaves_the_model_usable(chat):
    expected = answer(chat).text
    deadline = time.monotonic() + 0.2
    with pytest.raises(CancelledError):
        answer(chat, LONG, should_stop=lambda: time.monotonic() > deadline)
    assert time.monotonic() - deadline < 1
    assert answer(chat).text == expected


def test_stopping_interrupts_writing(chat):
    pieces = []
    with pytest.raises(CancelledError):
        answer(chat, COLOUR, on_text=pieces.append, should_stop=lambda: bool(pieces))
    assert len(pieces) == 1


def test_stopping_interrupts_loading(new_chat):
    chat, answers = new_chat(), iter([False])
    with pytest.raises(CancelledError):
        answer(chat, should_stop=lambda: next(answers, True))
    assert "Paris" in answer(chat).text


def test_ctrl_c_interrupts_reading(chat):
    expected = answer(chat).text
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    started = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            answer(chat, LONG)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - started < 1.2
    assert answer(chat).text == expected


def test_a_call_that_waits_for_its_turn_can_be_stopped(chat):
    failures = []
    with ThreadPoolExecutor() as pool:

        def queue_a_second_call(_):
            failures.append(pool.submit(answer, chat, should_stop=lambda: True).exception(timeout=1))

        answer(chat, max_tokens=1, on_text=queue_a_second_call)
    assert [type(failure) for failure in failures] == [CancelledError]


def test_threads_do_not_disturb_each_other(chat):
    expected = [answer(chat, prompt).text for prompt in (CAPITAL, COLOUR)]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda prompt: answer(chat, prompt).text, [CAPITAL, COLOUR] * 2)) == expected * 2


@pytest.mark.parametrize(
    ("file_type", "build", "repacks"),
    [("15", b"AVX2 = 1 | AVX512_VNNI = 1", False), ("15", b"AVX2 = 1", True), ("2", b"AVX512_VNNI = 1", True)],
    ids=["Q4_K_M with VNNI", "Q4_K_M with AVX2", "Q4_0 with VNNI"],
)
def test_weights_are_repacked_unless_the_tiles_are_faster(file_type, build, repacks):
    assert EngineOptions(4096, 1).suited_to(file_type, build).repack == repacks


def test_the_memory_is_in_bfloat_only_where_the_processor_multiplies_it():
    builds = b"AVX512_VNNI = 1 | AVX512_BF16 = 1", b"AVX512_VNNI = 1"
    assert [EngineOptions(4096, 1).suited_to("15", build).bfloat_memory for build in builds] == [True, False]
