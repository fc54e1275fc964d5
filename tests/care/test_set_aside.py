"""A purge reaches the folders that Pincite has set aside, and no other account reaches the data folder."""

import io

import pytest

from pincite import StoreError
from tests.conftest import open_pincite
from tests.gate.test_removal import files_holding
from tests.readers.samples import write


@pytest.fixture
def lost(tmp_path):
    """The database of a library is gone. Its backup has one secret, and was made before the other came."""
    (docs := tmp_path / "docs").mkdir()
    pincite, backup = open_pincite(tmp_path / "home"), io.BytesIO()
    pincite.add([write(docs / "early.txt", "It is zqearly."), write(docs / "keep.txt", "zqkeep")], text_only=True)
    pincite.backup(backup.write)
    pincite.add([write(docs / "late.txt", "Soup, and zqlate.")], text_only=True)
    for name in ("early.txt", "late.txt", "keep.txt"):
        pincite.read(name)
    (tmp_path / "home" / "library.duckdb").unlink()
    return open_pincite(tmp_path / "home"), io.BytesIO(backup.getvalue())


@pytest.mark.parametrize("remedy", ["accept loss", "restore", "restore, with a damaged trace"])
def test_a_purge_reaches_what_was_set_aside(lost, remedy):
    pincite, backup = lost
    home = pincite.workspace.home
    kept = home / (pincite.accept_loss().kept if remedy == "accept loss" else pincite.restore(backup.read).kept)
    if "damaged" in remedy:
        (kept / "trace" / "signing-key.pem").write_text("?")
    for name in ("early", "late"):
        assert files_holding(kept, f"zq{name}")
        pincite.remove([f"{name}.txt"], confirm=bool, purge=True)
        assert files_holding(home, f"zq{name}") == []
    assert files_holding(kept, "zqkeep") and pincite.verify_trace().ok


def test_a_data_folder_that_others_can_enter_is_closed_or_refused(tmp_path):
    (home := tmp_path / "home").mkdir()
    home.chmod(0o755)
    open_pincite(home)
    assert home.stat().st_mode & 0o777 == 0o700

    (common := tmp_path / "common").mkdir()
    common.chmod(0o1777)
    with pytest.raises(StoreError, match="open to other accounts"):
        open_pincite(common)
    assert common.stat().st_mode & 0o777 == 0o777 and not list(common.iterdir())
