"""Puts the checkout's own files into a bundle, where its installer expects them."""

import shutil
from pathlib import Path

from setup_venv import ROOT

_INSTALLER = ROOT / "packaging/installer"
_COMMON_FILES = (ROOT / "README.md", ROOT / "LICENSE", _INSTALLER / "selftest.py")
_COMMON_FOLDERS = (ROOT / "docs", ROOT / "policies")
FILES = (*_COMMON_FILES, _INSTALLER / "install.sh", _INSTALLER / "launcher.sh")
FOLDERS = (*_COMMON_FOLDERS, ROOT / "packaging/systemd")


def copy_linux_files(folder: Path) -> None:
    _copy(FILES + FOLDERS, folder)


def copy_windows_files(folder: Path) -> None:
    own = _INSTALLER / "windows"
    _copy(_COMMON_FILES + _COMMON_FOLDERS, folder)
    _copy((own / "pincite_setup", own / "sitecustomize.py"), folder / "runtime/Lib/site-packages")
    (folder / "Install Pincite.cmd").write_text((own / "install.cmd").read_text(), newline="\r\n")


def _copy(sources: tuple[Path, ...], folder: Path) -> None:
    """Links are followed, so that the bundle can be unpacked onto a FAT stick."""
    for source in sources:
        if source.is_dir():
            shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(source, folder)


def write_release(folder: Path, *, program_bytes: int, **facts: str) -> None:
    facts["program_kilobytes"] = str(program_bytes // 1024)
    (folder / "release").write_text("".join(f"{name}={value}\n" for name, value in facts.items()))
