import pytest

from pincite.inference.preparation.staging import staged
from pincite.system import host


@pytest.mark.parametrize("held", [(".new",), (".new", ".old")], ids=["the new folder", "both"])
def test_a_rename_that_fails_never_costs_the_old_model(tmp_path, monkeypatch, held):
    (folder := tmp_path / "chat").mkdir()
    (folder / "model").write_text("old")
    replace = host.replace

    def scanned(source, target):
        if source.name.endswith(held):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(host, "replace", scanned)
        with staged(folder) as new:
            (new / "model").write_text("new")
    with pytest.raises(KeyboardInterrupt), staged(folder):
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["chat"] and (folder / "model").read_text() == "old"
