import pytest

from pincite.domain.errors import ModelError
from pincite.domain.settings import Models
from pincite.inference.calibration import calibration_for
from pincite.inference.profiles import profile_for
from pincite.service.self_test import STATEMENTS
from tests.conftest import open_pincite
from tests.scripted import ScriptedChat, call, handle

SERVER = Models(server="http://127.0.0.1:9/v1")


def able(conversation):
    question = conversation.messages[0].text
    if "2022" in question:
        return call("answer", status="not_found")
    if "grow" in question:
        row = handle(conversation, "Net sales | a")
        return call(
            "answer", status="answered", claims=[{"text": "By 24%.", "formulas": [f"growth({row}b, {row}a)"]}], value=24
        )
    if len(conversation.messages) == 3:
        return call("read", document="supply.md"), call("read", document="amendment.md")
    text, words = ("45 days.", "forty-five (45) days") if "days" in question else ("1.5% a month.", "1.5% a month")
    claim = {"text": text, "sources": [{"handle": handle(conversation, words), "quote": words}]}
    return call("answer", status="answered", claims=[claim])


def without_tools(_):
    raise ModelError("The model server answered HTTP 400.")


@pytest.fixture
def examined(tmp_path, monkeypatch):
    def examine(**replies):
        chat = ScriptedChat(**{"self-test": lambda prompt: 0.8 if STATEMENTS[prompt.user] else 0.3} | replies)
        monkeypatch.setattr("pincite.service.care_checks.load_configured_chat", lambda *_, **__: chat)
        (home := tmp_path / "home").mkdir(exist_ok=True)
        (home / "settings.toml").write_text(f'[models]\nserver = "{SERVER.server}"\n')
        diagnosis = next(each for each in open_pincite(home).examine() if each.check == "chat model")
        assert calibration_for(Models(server=SERVER.server, server_model="other"), home) is None
        return diagnosis, profile_for(SERVER, calibration_for(SERVER, home))

    return examine


def test_a_model_leads_only_while_it_gets_the_investigations_right(examined):
    diagnosis, profile = examined(agent=able)
    assert (diagnosis.status, profile.calls_tools) == ("ok", True)
    diagnosis, profile = examined(agent=able, **{"self-test": 0.6})
    assert (diagnosis.status, profile.calls_tools) == ("failed", False) and "5 of 10" in diagnosis.message


@pytest.mark.parametrize(("agent", "cause"), [(None, "failed investigation 1 of 4"), (without_tools, "given tools")])
def test_a_model_that_cannot_lead_keeps_the_small_profile(examined, agent, cause):
    diagnosis, profile = examined(agent=agent)
    assert (diagnosis.status, profile.calls_tools) == ("ok", False) and cause in diagnosis.message
