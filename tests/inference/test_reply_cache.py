import pytest

from pincite.domain.errors import CancelledError
from pincite.inference.chat import Prompt
from pincite.inference.reply_cache import CachedChat
from tests.inference.grammars import Grammar

PROMPT = Prompt("Name the capital.", (), "Capital of France?")


def no_model():
    pytest.fail("the model was loaded")


def test_a_second_run_needs_no_model(chat, tmp_path):
    def run(model):
        pieces = []
        reply = model.generate(PROMPT, max_tokens=4, on_text=pieces.append)
        return reply, "".join(pieces), model.choose(PROMPT, ["Paris", "Rome"]), model.count_tokens("Paris")

    first = run(CachedChat(lambda: chat, tmp_path / "replies"))
    assert run(CachedChat(no_model, tmp_path / "replies")) == first


def test_every_part_of_the_request_counts(chat, tmp_path):
    cached = CachedChat(lambda: chat, tmp_path / "replies")
    texts = [cached.generate(PROMPT, max_tokens=4, form=Grammar(f'root ::= "{text}"')).text for text in "ab"]
    assert texts == ["a", "b"]
    assert [cached.generate(PROMPT, max_tokens=limit).output_tokens for limit in (1, 2)] == [1, 2]
    assert [cached.choose(PROMPT, [option]).text for option in "ab"] == ["a", "b"]


def test_a_half_written_line_costs_only_itself(chat, tmp_path):
    (tmp_path / "replies").write_text('{"key": "ab')
    reply = CachedChat(lambda: chat, tmp_path / "replies").generate(PROMPT, max_tokens=1)
    assert CachedChat(no_model, tmp_path / "replies").generate(PROMPT, max_tokens=1) == reply


def test_it_can_be_stopped(tmp_path):
    with pytest.raises(CancelledError):
        CachedChat(no_model, tmp_path / "replies").choose(PROMPT, ["a"], should_stop=lambda: True)
