import os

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


def test_the_oldest_state_makes_room(tmp_path):
    states = PrefixStates(tmp_path, "model", memory_bytes=150, disk_bytes=250)
    states.put([1], bytes(100))
    os.utime(next(tmp_path.iterdir()), (0, 0))
    states.put([2], bytes(100))
    states.put([3], bytes(100))
    assert [states.get([token]) is not None for token in (1, 2, 3)] == [False, True, True]
