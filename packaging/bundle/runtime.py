"""Packs conda-forge's Python so that it runs from any folder."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from setup_venv import ROOT

from bundle.archive import write_tar
from bundle.commands import run
from bundle.components import Component
from bundle.conda import create_environment, read_pins

# OpenSSL looks for its configuration under the prefix written into it, so that must be one only root can create.
_NOMINAL_PREFIX = "/opt/pincite-runtime"
_PROGRAMS = ("python", "python3", "python3.*[0-9]", "openssl")
_UNUSED = (
    "conda-meta include man share etc compiler_compat *-conda*-linux-gnu lib/cmake lib/pkgconfig lib/terminfo lib/*.a "
    "lib/lib*san.so* lib/libitm.so* lib/libquadmath.so* lib/python3.*/config-* lib/python3.*/ensurepip "
    "lib/python3.*/idlelib lib/python3.*/test lib/python3.*/tkinter lib/python3.*/turtledemo "
    "lib/python3.*/lib-dynload/_tkinter* **/__pycache__"
).split()
_UNUSED_ON_WINDOWS = (
    "bin conda-meta etc include lib libs Library Scripts Tools *.pdb pythonw.exe DLLs/_test* DLLs/_tkinter* "
    "Lib/ensurepip Lib/idlelib Lib/lib2to3 Lib/test Lib/tkinter Lib/turtledemo Lib/venv **/__pycache__"
).split()


def write_linux_runtime(tools: Path, target: Path) -> list[Component]:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        prefix = Path(scratch, "runtime")
        options = ("--no-deps", "--no-pyc", "--always-copy", "--relocate-prefix", _NOMINAL_PREFIX)
        create_environment(prefix, read_pins("runtime"), *options)
        components = _components(prefix)
        _remove(path for path in list((prefix / "bin").iterdir()) if not any(map(path.match, _PROGRAMS)))
        _remove(path for pattern in _UNUSED for path in list(prefix.glob(pattern)))
        _write_demo(prefix)
        # Otherwise a wheel could load the system's libstdc++ first, which is too old for llama.cpp.
        run(tools / "bin/patchelf", "--add-needed", "libstdc++.so.6", (prefix / "bin/python3").resolve())
        write_tar(prefix, target, gzip_level=6)
    return components


def write_windows_runtime(prefix: Path) -> list[Component]:
    """Unpacked, since the installer runs in it."""
    options = ("--platform", "win-64", "--no-deps", "--no-pyc", "--always-copy")
    create_environment(prefix, read_pins("runtime-windows"), *options)
    components = _components(prefix)
    # micromamba lays pure packages out for the system that it runs on.
    for package in list(prefix.glob("lib/python3.*/site-packages/*")):
        package.rename(prefix / "Lib/site-packages" / package.name)
    # Beside python.exe they are found without conda's changes to the path.
    for library in [*prefix.glob("Library/bin/*.dll"), prefix / "Library/bin/openssl.exe"]:
        library.replace(prefix / library.name)
    _remove(path for pattern in _UNUSED_ON_WINDOWS for path in list(prefix.glob(pattern)))
    # With this file Python ignores PYTHONPATH, the registry and the user's own packages.
    (prefix / "python._pth").write_text("Lib\nDLLs\nimport site\n")
    _write_demo(prefix)
    return components


def _write_demo(prefix: Path) -> None:
    """Where `pincite.service.demo` looks for it."""
    program = (
        "import sys, pathlib, demo.books, demo.library; folder = pathlib.Path(sys.argv[1]);"
        " demo.library.write_library(folder); demo.books.write_books(folder)"
    )
    run(sys.executable, "-c", program, prefix / "share/pincite/demo", PYTHONPATH=str(ROOT))


def _components(prefix: Path) -> list[Component]:
    return [_describe(record) for record in sorted(prefix.glob("conda-meta/*.json"))]


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _describe(record_file: Path) -> Component:
    record = json.loads(record_file.read_text())
    name, version = record["name"], record["version"]
    package = Path(record["extracted_package_dir"])
    # GCC's libraries install their terms instead of listing them in the package's information.
    texts = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for folder in (package / "info/licenses", package / "share/licenses")
        for path in folder.rglob("*")
        if path.is_file()
    }
    purl = f"pkg:conda/{name}@{version}?build={record['build']}&channel=conda-forge&subdir={record['subdir']}"
    requires = tuple(requirement.split()[0] for requirement in record["depends"])
    return Component("conda", name, version, purl, record["license"], record["sha256"], texts, requires)
