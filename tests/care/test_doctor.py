import shutil
from types import SimpleNamespace

import duckdb
import pytest

from pincite.domain.errors import ModelError
from pincite.inference.installed import Manifest, record_files, write_manifest
from pincite.readers.cards import preamble
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.system import host
from tests.conftest import only_the_trained_models
from tests.scripted import ScriptedChat

HANDBOOK = "library/people/handbook.md"


@pytest.fixture
def doctor(cli, demo_home, tmp_path, monkeypatch):
    """Runs the command on a roomy machine with a stand-in chat model. Returns each check that is not ok."""
    folder = only_the_trained_models(tmp_path / "models") / "smollm3-3b"
    folder.mkdir(parents=True)
    (folder / "model.gguf").write_bytes(b"weights")
    write_manifest(folder, Manifest("chat", "", "", record_files(folder), 4096))
    monkeypatch.setenv("PINCITE_MODELS", str(folder.parent))
    monkeypatch.setattr(host, "memory_bytes", lambda: 8 * 10**9)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**11))
    demo_home.chmod(0o700)

    def run(*options):
        status, report, _ = cli("doctor", "--json", *options)
        found = [each for each in report["checks"] if each["status"] in ("failed", "warning")]
        assert all(each["remedy"] for each in found)
        assert status == any(each["status"] == "failed" for each in found) != report["ok"]
        return {
            each["check"]: f"{each['status']}: {each['message']}" for each in found if "search" not in each["check"]
        }

    return run


def spoil(paths):
    for path in (found := list(paths)):
        path.write_bytes(b"spoilt")
    assert found


def test_a_sound_folder_passes(doctor, cli):
    assert doctor() == {}
    status, text, _ = cli("doctor", "--quick")
    assert status == 0 and "kernel" in text and "To mend" not in text


def test_only_an_embedder_that_the_site_chose_is_optional(doctor, cli, demo_home, tmp_path):
    (demo_home / "settings.toml").write_text('[models]\nembedder = "ours"\n')
    assert cli("doctor", "--quick")[0] == 0
    shutil.rmtree(tmp_path / "models/minilm-l6")
    status, text, _ = cli("doctor", "--quick")
    assert status == 1 and "To mend: Run `pincite models fetch minilm-l6`" in text


@pytest.mark.parametrize(
    ("pattern", "check", "finding"),
    [
        ("settings.toml", "settings", "settings.toml cannot be read"),
        ("glossary.toml", "settings", "glossary.toml"),
        ("policy.csv", "policy", "line 1"),
        ("trace/signing-key.pem", "trace", "signing key"),
        ("trace/000000000001.jsonl", "trace", "ecord 1"),
        ("library.duckdb", "store", "cannot be used"),
    ],
)
def test_a_spoilt_file_is_named_even_if_it_closes_the_gate(doctor, demo_home, pattern, check, finding):
    spoil([demo_home / pattern])
    found = doctor()
    assert list(found) == [check]
    assert found[check].startswith("failed") and finding in found[check]


@pytest.mark.parametrize(
    ("damage", "cause"), [(('"bias": -', '"bias": '), "checksum"), (("sha256", "other"), "sha256")]
)
def test_damaged_weights_for_the_parties_are_reported_and_not_used(doctor, tmp_path, monkeypatch, damage, cause):
    (tmp_path / "weights.json").write_text(preamble.WEIGHTS.read_text("utf-8").replace(*damage, 1), "utf-8")
    monkeypatch.setattr(preamble, "WEIGHTS", tmp_path / "weights.json")
    preamble.party_model.cache_clear()
    assert "failed: The trained model 'parties' is missing or damaged" in doctor()["trained models"]
    with pytest.raises(ModelError, match=cause):
        preamble.contract_parties("This Agreement is between Wren, Inc. and Kite LLC.")


def test_the_machine_is_checked(doctor, demo_home, tmp_path, monkeypatch):
    (tmp_path / "models/smollm3-3b/model.gguf").write_bytes(b"WEIGHTS")
    demo_home.chmod(0o755)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    monkeypatch.setattr(host, "close_folder", lambda _: None)  # As on a disk that keeps no permissions.
    assert set(doctor("--quick")) == {"disk", "folder"}
    found = doctor()
    assert "checksum" in found["chat model"] and "mode 755" in found["folder"] and "failed" in found["disk"]
    monkeypatch.setattr(host, "missing_cpu_features", lambda: ["AVX2"])
    monkeypatch.setenv("PINCITE_HOME", str(demo_home / "policy.csv"))
    found = doctor()
    assert "lacks AVX2" in found["cpu"] and "not a folder" in found["folder"]


def test_damaged_documents_are_counted_and_named_only_if_they_may_be_known(doctor, demo_home, pincite):
    spoil(demo_home.glob("originals/*"))
    with duckdb.connect(demo_home / "library.duckdb") as database:
        query = "UPDATE pages SET page = '{' WHERE document = (SELECT id FROM documents WHERE name = ?)"
        database.execute(query, [HANDBOOK])
    found = doctor()
    assert f"1 document ({HANDBOOK})" in found["store"] and "6 documents" in found["originals"]
    pincite.grant(["p", host.current_account().name, HANDBOOK, "*", "deny"])
    assert doctor()["store"].endswith("in 1 document.")


@pytest.mark.parametrize("damage", ["data", "_indices", "_versions", "rows", "all"])
def test_a_damaged_index_is_found_and_rebuilt(doctor, demo_home, pincite, damage):
    (demo_home / "settings.toml").write_text("[ranking]\ncandidate_pages = 1\n")
    running = Pincite(Workspace(demo_home, chat=ScriptedChat(), embedder=lambda: None))
    before = running.search("paid leave", limit=1)
    if damage == "all":
        shutil.rmtree(demo_home / "index")
    elif damage == "rows":
        library = pincite.workspace.gate._vault.library
        library.index.tidy({d.id for name, d in library.catalogue.documents().items() if name != HANDBOOK})
    else:
        spoil(path for path in demo_home.glob(f"index/*/{damage}/**/*") if path.is_file())
    assert list(doctor()) == ["index"]
    assert doctor("--rebuild-index") == {}
    assert running.search("paid leave", limit=1) == before


def test_a_rebuild_keeps_sound_vectors_and_remakes_damaged_ones(demo_home):
    pincite = Pincite(Workspace(demo_home, chat=ScriptedChat()))

    def vectors():
        return next(each.status for each in pincite.examine(quick=True) if each.check == "vectors")

    def stages():
        seen = set()
        assert pincite.rebuild_index(on_progress=lambda progress: seen.add(progress.stage)) == 6
        return seen

    assert (vectors(), stages(), vectors()) == ("skipped", {"indexing", "embedding"}, "ok")
    assert stages() == {"indexing"}
    spoil(demo_home.glob("index/vectors-*/data/*"))
    assert (vectors(), stages(), vectors()) == ("failed", {"indexing", "embedding"}, "ok")
