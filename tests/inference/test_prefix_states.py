import os
import sys

import pytest

from pincite.inference.llama.prefix_states import PrefixStates


def test_a_state_belongs_to_its_model_and_tokens(tmp_path):
    PrefixStates(tmp_path, "model a").put([1, 2], b"state")
    assert PrefixStates(tmp_path, "model a").get([1, 2]) == b"state"
    assert PrefixStates(tmp_path, "model a").get([1, 3]) is None
    assert PrefixStates(tmp_path, "model b").get([1, 2]) is None


def test_memory_serves_when_the_folder_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    states = PrefixStates(tmp_path / "file" / "states", "model")
    states.put([1], b"state")
    assert states.get([1]) == b"state"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_states_beside_the_model_are_as_readable_as_their_folder_and_the_data_folder_s_are_private(tmp_path):
    def modes(folder):
        return {file.stat().st_mode & 0o777 for file in folder.iterdir()}

    data, beside, closed = folders = [tmp_path / name for name in ("data", "beside", "closed")]
    for folder, mode in zip(folders, (0o755, 0o755, 0o700), strict=True):
        folder.mkdir()
        folder.chmod(mode)
    PrefixStates(beside, "model", shared=beside).put([1], b"fetched")
    PrefixStates(closed, "model", shared=closed).put([1], b"fetched")
    states = PrefixStates(data, "model", shared=beside)
    states.put([2], b"own")
    states.write([3], b"bundled", beside)
    assert (states.get([1]), states.get([2])) == (b"fetched", b"own")
    assert (modes(data), modes(beside), modes(closed)) == ({0o600}, {0o644}, {0o600})


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_fetching_again_opens_a_state_that_was_left_private(tmp_path):
    tmp_path.chmod(0o755)
    PrefixStates(tmp_path, "model").put([1], b"state")
    (file,) = tmp_path.iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    assert PrefixStates(tmp_path, "model", shared=tmp_path).get([1]) == b"state"
    assert file.stat().st_mode & 0o777 == 0o644


def test_the_oldest_state_makes_room(tmp_path):
    states = PrefixStates(tmp_path, "model", memory_bytes=150, disk_bytes=250)
    states.put([1], bytes(100))
    os.utime(next(tmp_path.iterdir()), (0, 0))
    states.put([2], bytes(100))
    states.put([3], bytes(100))
    assert [states.get([token]) is not None for token in (1, 2, 3)] == [False, True, True]
