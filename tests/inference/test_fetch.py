import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from pincite.domain.errors import ModelError
from pincite.inference.chat import Prompt
from pincite.inference.models import load_chat
from pincite.inference.preparation.fetch import download_ahead, fetch
from tests.inference.grammars import Grammar

WEIGHTS = bytes(range(250)) * 400
FILES = {"onnx/weights.onnx": WEIGHTS, "tokenizer.json": b"{}"}


def weights(models):
    return (models / "m" / "model.onnx").read_bytes()


def leave_half_a_download(hub, entry, models):
    hub.faults = ["cut", 503, 503, 503]
    with pytest.raises(ModelError, match=r"503.*again to resume"):
        fetch("m", entry, models)
    assert not (models / "m").exists()
    hub.requests.clear()


def test_a_model_is_downloaded_once_with_progress(hub, empty_models):
    entry, reports = hub.publish(FILES), []
    assert fetch("m", entry, empty_models, lambda *report: reports.append(report))
    assert not fetch("m", entry, empty_models)
    assert weights(empty_models) == WEIGHTS
    assert ("Downloading onnx/weights.onnx", len(WEIGHTS), len(WEIGHTS)) in reports
    assert len(hub.requests) == 2


def test_the_hub_is_told_nothing_about_this_machine_or_its_user(hub, empty_models, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    fetch("m", hub.publish(FILES), empty_models)
    assert (hub.headers["User-Agent"], hub.headers["Authorization"]) == ("pincite", None)


def test_what_was_downloaded_ahead_is_prepared_without_the_network(hub, empty_models):
    entry = hub.publish(FILES)
    download_ahead("m", entry, empty_models)
    assert not (empty_models / "m").exists()
    hub.files.clear()
    assert fetch("m", entry, empty_models) and weights(empty_models) == WEIGHTS
    download_ahead("m", entry, empty_models)
    assert len(hub.requests) == 2


def test_another_model_folder_is_filled_from_the_cache(hub, empty_models, tmp_path):
    entry = hub.publish(FILES)
    fetch("m", entry, empty_models)
    hub.files.clear()
    fetch("m", entry, tmp_path / "other")
    assert weights(tmp_path / "other") == WEIGHTS


def test_sound_files_in_the_hugging_face_cache_are_borrowed(hub, empty_models, tmp_path):
    snapshot = tmp_path / "hub/models--firm--model/snapshots/r1"
    (snapshot / "onnx").mkdir(parents=True)
    (snapshot / "onnx/weights.onnx").write_bytes(WEIGHTS)
    (snapshot / "tokenizer.json").write_bytes(b"[]")
    fetch("m", hub.publish(FILES), empty_models)
    assert hub.requests == [("tokenizer.json", 0)]
    assert weights(empty_models) == (snapshot / "onnx/weights.onnx").read_bytes()


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_dropped_connection_is_resumed(hub, empty_models, honours_ranges):
    hub.faults, hub.honours_ranges = ["cut"], honours_ranges
    fetch("m", hub.publish(FILES), empty_models)
    assert hub.requests[1] == ("onnx/weights.onnx", len(WEIGHTS) // 2)
    assert weights(empty_models) == WEIGHTS


def test_a_later_run_resumes(hub, empty_models):
    entry = hub.publish(FILES)
    leave_half_a_download(hub, entry, empty_models)
    fetch("m", entry, empty_models)
    assert hub.requests[0] == ("onnx/weights.onnx", len(WEIGHTS) // 2)


def test_a_spoiled_partial_download_starts_again(hub, empty_models, tmp_path):
    entry = hub.publish(FILES)
    leave_half_a_download(hub, entry, empty_models)
    next(tmp_path.rglob("*.part")).write_bytes(b"rubbish")
    fetch("m", entry, empty_models)
    assert weights(empty_models) == WEIGHTS


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        ({"onnx/weights.onnx": WEIGHTS[::-1]}, "SHA-256"),
        ({"onnx/weights.onnx": b"<html>"}, "6 bytes"),
        ({"onnx/weights.onnx": WEIGHTS * 2}, "more than"),
        ({}, "404"),
    ],
)
def test_the_wrong_file_is_refused(hub, empty_models, served, cause):
    entry = hub.publish(FILES)
    hub.files = served
    with pytest.raises(ModelError, match=cause):
        fetch("m", entry, empty_models)
    assert not (empty_models / "m").exists()


def test_a_damaged_model_is_repaired(hub, empty_models):
    entry = hub.publish(FILES)
    fetch("m", entry, empty_models)
    (empty_models / "m/model.onnx").write_bytes(WEIGHTS[::-1])
    assert fetch("m", entry, empty_models)
    assert weights(empty_models) == WEIGHTS


def test_a_failed_update_keeps_the_installed_model(hub, empty_models):
    fetch("m", hub.publish(FILES), empty_models)
    newer = hub.publish(FILES | {"onnx/weights.onnx": b"newer"})
    hub.faults = [403]
    with pytest.raises(ModelError, match="403"):
        fetch("m", newer, empty_models)
    assert weights(empty_models) == WEIGHTS
    fetch("m", newer, empty_models)
    assert weights(empty_models) == b"newer"


def test_fetches_at_the_same_time_download_once(hub, empty_models):
    entry = hub.publish(FILES)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: fetch("m", entry, empty_models), range(3)))
    assert len(hub.requests) == 2
    assert weights(empty_models) == WEIGHTS


def test_a_full_disk_is_reported_before_downloading(hub, empty_models, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(ModelError, match="free space"):
        fetch("m", hub.publish(FILES), empty_models)
    assert hub.requests == []


def test_a_malformed_endpoint_is_named(hub, empty_models, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", "no scheme")
    with pytest.raises(ModelError, match="HF_ENDPOINT"):
        fetch("m", hub.publish(FILES), empty_models)


def test_a_checkpoint_becomes_a_quantized_model_that_runs(hub, empty_models, tiny_checkpoint, tmp_path):
    entry = hub.publish(tiny_checkpoint, kind="chat", quantization="Q8_0", pre_tokenizer="smollm")
    reports = []
    fetch("m", entry, empty_models, lambda *report: reports.append(report))
    assert sorted(os.listdir(empty_models / "m")) == ["manifest.json", "model.gguf"]
    assert (empty_models / "m/model.gguf").stat().st_size < 0.7 * len(tiny_checkpoint["model.safetensors"])
    step, done, total = reports[-1]
    assert (step, done) == ("Quantizing to Q8_0", total)
    model = load_chat("m", threads=1, cache=tmp_path / "states")
    assert model.generate(Prompt("", (), "Hi"), max_tokens=9, form=Grammar('root ::= "né 好"')).text == "né 好"
