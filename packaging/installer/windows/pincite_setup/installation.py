"""The program's folder. A release is built beside the one in use, and replacing the command switches to it."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pincite_setup import SetupError
from pincite_setup.checks import KEY, Bundle, sha256_of

UNINSTALLER = "Uninstall Pincite.cmd"
_RELEASE = re.compile(r"\d[\w.]*-[0-9a-f]{6}")
_SECONDS_FOR_A_SCANNER = 120
_BUNDLED = ".bundled"
"""Marks a model that came with a bundle. The others are the user's, and are never touched."""
# Python cannot delete itself. The last line is read whole before it deletes this file.
_UNINSTALLER_TEXT = r"""@echo off
cd /d "%SystemRoot%"
"%~dp0releases\{release}\runtime\python.exe" -B -m pincite_setup --uninstall
set status=%errorlevel%
if "%~1"=="" pause
if not %status%==0 exit /b %status%
rmdir /s /q "%~dp0releases" & del "%~f0" & rmdir "%~dp0" 2>nul & exit 0
"""


def run_python(release: Path, *arguments: object) -> bool:
    # The site's pip settings could name an index or another target.
    environment = os.environ | {"PIP_CONFIG_FILE": os.devnull}
    command = [release / "runtime/python.exe", *map(str, arguments)]
    return not subprocess.run(command, env=environment, cwd=release, stdin=subprocess.DEVNULL).returncode


class Installation:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.command = root / "bin/pincite.exe"
        self._releases, self._models = root / "releases", root / "models"

    def current(self) -> Path | None:
        """The command holds the path of its Python, so nothing else need record which release is in use."""
        command = self.command.read_bytes() if self.command.exists() else b""
        return next((release for release in self._releases.glob("*") if release.name.encode() in command), None)

    def _require_own_folder(self) -> None:
        """Uninstalling deletes `releases`, which in a folder that is used for more could be somebody's own."""
        if not all(_RELEASE.fullmatch(each.name) for each in self._releases.glob("*")):
            raise SetupError(f"{self._releases} is not Pincite's. Choose an empty folder with --prefix.")

    def require_closed(self) -> None:
        try:
            self.command.open("r+b").close()
        except FileNotFoundError:
            pass
        except PermissionError:
            raise SetupError("Pincite is running. Close it, and any program that uses it, then try again.") from None

    def install(self, bundle: Bundle, key: Path) -> Path:
        self._require_own_folder()
        with self._alone():
            try:
                self._tidy()
                models = self._models_to_copy(bundle)
                self._require_space(bundle, models)
                release = self._releases / f"{bundle.field('version')}-{os.urandom(3).hex()}"
                self._build(bundle, release, key)
                for model in models:
                    self._stage_model(bundle, model)
                self._switch(release, models)
            finally:
                self._tidy()
        return release

    def uninstall(self) -> None:
        """All but the releases, one of which is running this."""
        self._require_own_folder()
        self.command.unlink(missing_ok=True)
        for mark in list(self._models.glob(f"*/{_BUNDLED}")):
            shutil.rmtree(mark.parent)
        self._tidy()
        if self._models.exists():
            print(f"Your own models are still in {self._models}.")

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Windows does not delete a file that is open, so a lock left by a killed run is told from one in use."""
        lock = self.root / "setup.lock"
        self.root.mkdir(parents=True, exist_ok=True)
        try:
            lock.unlink(missing_ok=True)
            held = lock.open("xb")
        except (PermissionError, FileExistsError):
            raise SetupError(f"Another installer is at work in {self.root}, or you may not write there.") from None
        try:
            with held:
                yield
        finally:
            lock.unlink()
            _remove_if_empty(self.root)

    def _models_to_copy(self, bundle: Bundle) -> list[str]:
        wanted = []
        for model in sorted({name.split("/")[1] for name in bundle.under("models")}):
            if (folder := self._models / model).exists() and not (folder / _BUNDLED).exists():
                print(f"Your own {folder} stays in use. To use the bundle's, delete it and install again.")
            elif any(sha256_of(self.root / name) != bundle.sums[name] for name in bundle.under(f"models/{model}")):
                wanted.append(model)
        return wanted

    def _require_space(self, bundle: Bundle, models: list[str]) -> None:
        files = (bundle.folder / name for model in models for name in bundle.under(f"models/{model}"))
        needed = int(bundle.field("program_kilobytes")) * 1024 + sum(file.stat().st_size for file in files)
        if (free := shutil.disk_usage(self.root).free) < needed:
            raise SetupError(f"Installing needs {needed >> 20:,} MB in {self.root}, which has {free >> 20:,} MB free.")

    def _build(self, bundle: Bundle, release: Path, key: Path) -> None:
        print(f"Installing Pincite {bundle.field('version')}. This takes a few minutes.", flush=True)
        for name in bundle.sums:
            if not name.startswith(("wheels/", "models/")) and not name.endswith(".cmd"):
                bundle.copy(name, release / name)
        shutil.copyfile(key, release / KEY)
        # Most modules are never imported, and a virus scanner reads each file. The self-test compiles the rest.
        options = "--quiet --no-index --no-deps --no-cache-dir --no-compile --no-warn-script-location".split()
        wheels = release / "wheels.txt"  # Their paths together may be longer than a command line.
        wheels.write_text("\n".join((bundle.folder / name).as_uri() for name in bundle.under("wheels")), "ascii")
        if not run_python(release, "-m", "pip", "--isolated", "install", *options, "--requirement", wheels):
            raise SetupError("Installing the Python packages failed; the reason is above.")
        wheels.unlink()
        if not run_python(release, "selftest.py"):
            raise SetupError("Pincite does not start on this machine; the reason is above.")

    def _stage_model(self, bundle: Bundle, model: str) -> None:
        print(f"Copying the model {model}.", flush=True)
        staged = self._models / f".{model}.incoming"
        for name in bundle.under(f"models/{model}"):
            bundle.copy(name, staged / name.removeprefix(f"models/{model}/"))
        (staged / _BUNDLED).touch()

    def _switch(self, release: Path, models: list[str]) -> None:
        self.require_closed()
        for model in models:
            if (folder := self._models / model).exists():
                _move(folder, self._models / f".{model}.outgoing")
            _move(self._models / f".{model}.incoming", folder)
        self.command.parent.mkdir(exist_ok=True)
        _move(release / "runtime/Scripts/pincite.exe", self.command)
        (self.root / UNINSTALLER).write_text(_UNINSTALLER_TEXT.format(release=release.name), "ascii", newline="\r\n")

    def _tidy(self) -> None:
        """What a failed or killed run left, and the release that has been replaced."""
        for outgoing in list(self._models.glob(".*.outgoing")):
            # Its successor never arrived. If it cannot be put back either, nothing is deleted.
            if not (folder := self._models / outgoing.stem.removeprefix(".")).exists():
                _move(outgoing, folder)
        kept = (self.current(), Path(sys.prefix).parent)
        stale = [release for release in self._releases.glob("*") if release not in kept]
        for folder in (*stale, *self._models.glob(".*.incoming"), *self._models.glob(".*.outgoing")):
            shutil.rmtree(folder, ignore_errors=True)
        for folder in (self._releases, self._models, self.command.parent):
            _remove_if_empty(folder)


def _move(source: Path, target: Path) -> None:
    """A virus scanner holds fresh files for a while, and their folder cannot be renamed until it lets go."""
    deadline = time.monotonic() + _SECONDS_FOR_A_SCANNER
    while True:
        try:
            source.replace(target)
            return
        except PermissionError:
            if time.monotonic() > deadline:
                raise SetupError(f"Another program, such as a virus scanner, is using {source}. Try again.") from None
            time.sleep(0.25)


def _remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
