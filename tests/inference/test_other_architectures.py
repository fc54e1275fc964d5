"""With a sliding window or a recurrent state, what was read before must not change a reply."""

import pytest

from pincite.inference.chat import Prompt
from pincite.inference.llama.engine import EngineOptions
from pincite.inference.llama.session import Session
from tests.inference.architectures import RULES, SIZES, write_model


@pytest.mark.parametrize("architecture", SIZES)
def test_a_restored_state_gives_the_logits_of_a_fresh_one(architecture, tmp_path):
    model = write_model(architecture, tmp_path / "model.gguf")

    def scores(cache, *prompts):
        session = Session(model, "0" * 64, EngineOptions(1024, threads=1), tmp_path / cache)
        return [session.choose(prompt, list("YNQZ"), None).scores for prompt in prompts][-1]

    long = Prompt(RULES, (("Is fire hot, or is it cold, or is it something else again?", "Yes"),), "Ice?")
    short, other = Prompt(RULES, (), "Ice?"), Prompt(RULES, (), "Is it a ship?")
    fresh = pytest.approx(scores("fresh", short), abs=0.01)
    assert scores("shared", long) != fresh
    assert scores("shared", long, short) == fresh  # Rolled back from a state that was restored.
    assert scores("shared", short) == fresh  # From the state that this saved.
    assert scores("shared", other, short) == fresh
