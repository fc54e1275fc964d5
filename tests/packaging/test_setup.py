import shlex
import sys
import time

import pytest
import setup_venv


def test_a_build_shows_its_progress_and_its_output_only_on_failure(capsys):
    steps = "for n in range(1, 41): print(f'  [{n}/40] g++ file{n}.cpp')"
    setup_venv.build([sys.executable, "-c", steps], {})
    shown = capsys.readouterr().out.splitlines()
    assert [line.split()[2] for line in shown] == [f"{n}0%" for n in range(1, 11)]
    with pytest.raises(SystemExit, match="no such header"):
        setup_venv.build([sys.executable, "-c", "print('[ 50%] cc'); exit('no such header')"], {})


@pytest.mark.skipif(sys.platform == "win32", reason="Set-up from source is for Linux")
def test_a_download_runs_beside_the_build_and_ends_with_it(tmp_path, monkeypatch):
    (program := tmp_path / "bin/pincite").parent.mkdir()
    program.write_text('#!/bin/sh\necho "$@" > "$0.new"; mv "$0.new" "$0.asked"; exec sleep 600\n')
    program.chmod(0o755)
    monkeypatch.setattr(setup_venv, "VENV", tmp_path)
    asked, deadline = program.with_suffix(".asked"), time.monotonic() + 60
    with setup_venv.downloading(["minilm-l6"]):
        while not asked.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
    assert asked.read_text() == "models fetch --download-only minilm-l6\n" and time.monotonic() < deadline


def test_a_native_build_leaves_out_amx_only_where_the_processor_has_it(monkeypatch):
    monkeypatch.setattr(setup_venv, "CMAKE_ARGS", "-DGGML_CUDA=ON")
    assert setup_venv.native_options("avx2 avx512f") == "-DGGML_CUDA=ON"
    assert shlex.split(setup_venv.native_options("amx_tile avx2")) == [
        "-DCMAKE_C_FLAGS=-mno-amx-tile -mno-amx-int8 -mno-amx-bf16",
        "-DCMAKE_CXX_FLAGS=-mno-amx-tile -mno-amx-int8 -mno-amx-bf16",
        "-DGGML_CUDA=ON",
    ]
