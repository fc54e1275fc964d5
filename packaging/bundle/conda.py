"""Takes the build's toolchain and the bundle's Python from conda-forge."""

import hashlib
import shutil
from pathlib import Path

from setup_venv import cache_folder

from bundle.commands import run

GLIBC = "sysroot_linux-64"
TRIPLE = "x86_64-conda-linux-gnu"


def read_pins(name: str) -> list[str]:
    lines = Path(__file__).with_name(f"{name}.pins").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def pinned_version(package: str, pins: str = "toolchain") -> str:
    return next(pin.split("=")[1] for pin in read_pins(pins) if pin.startswith(f"{package}="))


def create_environment(prefix: Path, pins: list[str], *options: str) -> None:
    channel = ("--override-channels", "--channel", "conda-forge")
    run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *channel, *options, *pins)


def toolchain() -> Path:
    """The prefix that holds the compiler, made once for each list of pins."""
    pins = read_pins("toolchain")
    prefix = cache_folder() / "toolchains" / hashlib.sha256(repr(pins).encode()).hexdigest()[:12]
    finished = prefix / ".finished"
    if not finished.exists():
        shutil.rmtree(prefix, ignore_errors=True)
        create_environment(prefix, pins)
        finished.touch()
    return prefix
