"""Puts the checkout's own files into a bundle, where install.sh expects them."""

import shutil
from pathlib import Path

from setup_venv import ROOT

_SCRIPTS = [ROOT / "packaging/installer" / name for name in ("install.sh", "launcher.sh", "selftest.py")]
FILES = (ROOT / "README.md", ROOT / "LICENSE", *_SCRIPTS)
FOLDERS = (ROOT / "docs", ROOT / "policies", ROOT / "packaging/systemd")


def copy_own_files(folder: Path) -> None:
    """Links are followed, so that the bundle can be unpacked onto a FAT stick."""
    for file in FILES:
        shutil.copy(file, folder)
    for source in FOLDERS:
        shutil.copytree(source, folder / source.name)


def write_release(folder: Path, *, version: str, glibc: str, program_bytes: int) -> None:
    (folder / "release").write_text(f"version={version}\nglibc={glibc}\nprogram_kilobytes={program_bytes // 1024}\n")
