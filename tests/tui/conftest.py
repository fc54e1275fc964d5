import pytest

from pincite.service import readiness


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    """Where the dialogs start and exports land."""
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("XDG_CONFIG_HOME", "XDG_DOCUMENTS_DIR", "NO_COLOR", "COLORFGBG"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture(autouse=True)
def models_seem_installed(request, monkeypatch):
    """The scripted model stands in, whatever this machine has."""
    if "no_models" not in request.fixturenames:
        monkeypatch.setattr(readiness, "model_notices", lambda workspace: [])


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    monkeypatch.setenv("PINCITE_MODELS", str(tmp_path / "no-models"))


@pytest.fixture
def deny(demo_home):
    def add_rule(target, action):
        with (demo_home / "policy.csv").open("a") as policy:
            policy.write(f"\np, admin, {target}, {action}, deny\n")

    return add_rule
