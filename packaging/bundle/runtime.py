"""Packs conda-forge's Python so that it runs from any folder."""

import json
import shutil
import tempfile
from pathlib import Path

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


def write_runtime(tools: Path, target: Path) -> list[Component]:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        prefix = Path(scratch, "runtime")
        options = ("--no-deps", "--no-pyc", "--always-copy", "--relocate-prefix", _NOMINAL_PREFIX)
        create_environment(prefix, read_pins("runtime"), *options)
        components = [_describe(record) for record in sorted(prefix.glob("conda-meta/*.json"))]
        _trim(prefix)
        # Otherwise a wheel could load the system's libstdc++ first, which is too old for llama.cpp.
        run(tools / "bin/patchelf", "--add-needed", "libstdc++.so.6", (prefix / "bin/python3").resolve())
        write_tar(prefix, target, gzip_level=6)
    return components


def _trim(prefix: Path) -> None:
    programs = [path for path in (prefix / "bin").iterdir() if not any(map(path.match, _PROGRAMS))]
    for path in programs + [path for pattern in _UNUSED for path in prefix.glob(pattern)]:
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
