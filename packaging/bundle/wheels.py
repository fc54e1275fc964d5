"""Gathers the wheels that Pincite needs to run, at their locked versions."""

import re
import tempfile
import zipfile
from collections.abc import Mapping
from email import message_from_string
from email.message import Message
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from setup_venv import LOCK, ROOT, VENV, llama_requirement, pip

from bundle.commands import BuildError, run
from bundle.components import Component
from bundle.conda import GLIBC, pinned_version
from bundle.llama import write_linux_wheel, write_windows_wheel
from pincite.inference.installed import sha256_of

_WINDOWS = {"os_name": "nt", "sys_platform": "win32", "platform_system": "Windows", "platform_machine": "AMD64"}
_PURE_WITHOUT_WHEELS = ("win-unicode-console==",)
_LICENCE_FILE = re.compile(
    r"\.dist-info/licenses/|(^|/)[\w-]*(licen[cs]e|copying|notice)[^/]*(?<!\.py)(?<!\.pyi)$", re.IGNORECASE
)


def write_linux_wheels(tools: Path, folder: Path) -> list[Component]:
    with tempfile.TemporaryDirectory() as scratch:
        llama = write_linux_wheel(tools, Path(scratch))
        _write_own_wheel(Path(scratch))
        # The lock holds the development tools too. As a constraint, it pins only what Pincite's wheel asks for.
        options = ("--quiet", "--only-binary", ":all:", "--constraint", LOCK, "--dest", folder)
        platforms = (f"--platform={platform}" for platform in _platforms())
        pip(tools, "download", *options, *platforms, llama, *Path(scratch).glob("pincite-*.whl"))
    return _described(folder, {})


def write_windows_wheels(tools: Path, folder: Path) -> list[Component]:
    """pip decides what a wheel needs by the system that pip runs on, so uv makes the list."""
    python = pinned_version("python", "runtime-windows")
    target = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", python)
    plain = ("--quiet", "--no-header", "--no-annotate")
    pins = run(
        VENV / "bin/uv", "pip", "compile", ROOT / "pyproject.toml", "--constraint", LOCK, *target, *plain
    ).split()
    folder.mkdir()
    write_windows_wheel(tools, folder)
    _write_own_wheel(folder)
    sources = [pin for pin in pins if pin.startswith(_PURE_WITHOUT_WHEELS)]
    if sources:
        pip(tools, "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, *sources)
    options = ("--quiet", "--no-deps", "--only-binary", ":all:", "--platform=win_amd64", "--dest", folder)
    pip(tools, "download", *options, *sorted(set(pins) - {*sources, llama_requirement()}))
    return _described(folder, _WINDOWS | {"python_full_version": python})


def _write_own_wheel(folder: Path) -> None:
    pip(VENV, "wheel", "--quiet", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, ROOT)


def _described(folder: Path, markers: Mapping[str, str]) -> list[Component]:
    components = [describe_wheel(wheel, markers) for wheel in sorted(folder.iterdir())]
    locked = {canonicalize_name(Requirement(line).name) for line in LOCK.read_text().splitlines()}
    if loose := {component.name for component in components} - locked - {"pincite"}:
        raise BuildError(f"{LOCK.name} does not pin {', '.join(sorted(loose))}. Run `make lock`.")
    return components


def unpacked_size(folder: Path) -> int:
    """The bytes that the wheels take once installed, counting each module again for its byte code."""
    total = 0
    for wheel in folder.iterdir():
        with zipfile.ZipFile(wheel) as archive:
            sizes = ((item.file_size + 4096) * (3 if item.filename.endswith(".py") else 1) for item in archive.filelist)
            total += sum(sizes)
    return total


def describe_wheel(wheel: Path, markers: Mapping[str, str] = {}) -> Component:
    name, version, _, _ = parse_wheel_filename(wheel.name)
    with zipfile.ZipFile(wheel) as archive:
        files = [path for path in archive.namelist() if not path.endswith("/")]
        listing = next(path for path in files if re.fullmatch(r"[^/]+\.dist-info/METADATA", path))
        metadata = message_from_string(archive.read(listing).decode())
        texts = {
            re.sub(r"^[^/]+\.dist-info/(licenses/)?", "", path): archive.read(path)
            for path in files
            if _LICENCE_FILE.search(path)
        }
    environment = {"python_full_version": pinned_version("python"), "extra": "", **markers}
    environment["python_version"] = environment["python_full_version"].rpartition(".")[0]
    requires = tuple(
        canonicalize_name(requirement.name)
        for requirement in map(Requirement, metadata.get_all("Requires-Dist", []))
        if not requirement.marker or requirement.marker.evaluate(environment)
    )
    purl = f"pkg:pypi/{name}@{version}"
    return Component("pypi", name, str(version), purl, _licence(metadata), sha256_of(wheel), texts, requires)


def _licence(metadata: Message) -> str:
    """Older wheels put anything from a name to the whole text in `License`."""
    stated = (metadata["License-Expression"] or metadata["License"] or "").strip()
    if stated and "\n" not in stated:
        return stated
    classifiers = [line for line in metadata.get_all("Classifier", []) if line.startswith("License ::")]
    return "; ".join(line.rpartition(" :: ")[2] for line in classifiers) or stated.partition("\n")[0]


def _platforms() -> list[str]:
    """Newest first. Left alone, pip would take wheels that need the builder's glibc."""
    newest = int(pinned_version(GLIBC).split(".")[1])
    tags = [f"manylinux_2_{minor}" for minor in range(newest, 4, -1)]
    return [f"{tag}_x86_64" for tag in (*tags, "manylinux2014", "linux")]
