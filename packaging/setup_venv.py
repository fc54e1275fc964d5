"""Installs the locked dependencies and Pincite itself into .venv. Needs only the standard library."""

import argparse
import compileall
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
LLAMA = "llama-cpp-python"
# Pincite reads no images with llama.cpp, and that library is a large part of the build.
CMAKE_ARGS = f"-DLLAVA_BUILD=OFF {os.environ.get('CMAKE_ARGS', '')}".strip()
# GCC 12 miscompiles llama.cpp's set-up of AMX tiles, so a native build crashes on recent Xeons.
NO_AMX = "-mno-amx-tile -mno-amx-int8 -mno-amx-bf16"
LEAN = shlex.quote(f"-DCMAKE_PROJECT_llama.cpp_INCLUDE={ROOT / 'packaging/lean_llama.cmake'}")
# Ninja counts steps, and make gives a percentage.
BUILD_STEP = re.compile(r"\s*\[ *(\d+)(?:/(\d+)|%)\]")


def pip_command(prefix: Path) -> list[str]:
    return [str(prefix / "bin" / "python"), "-m", "pip", "--disable-pip-version-check"]


def pip(prefix: Path, *arguments: object, **environment: str) -> None:
    """Run the pip of the Python that is installed under `prefix`."""
    if subprocess.run([*pip_command(prefix), *map(str, arguments)], env=os.environ | environment).returncode:
        sys.exit(f"`pip {arguments[0]}` failed; its reason is above.")


def build(command: list[str], environment: dict[str, str]) -> None:
    """Show a line for each tenth of the steps, and the compiler's own words only if it fails."""
    started, shown, last_lines = time.monotonic(), 0, deque[str](maxlen=40)
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    with subprocess.Popen(command, env=os.environ | environment, **piped) as process:
        for line in process.stdout:
            last_lines.append(line)
            if (step := BUILD_STEP.match(line)) and (tenths := 10 * int(step[1]) // int(step[2] or 100)) > shown:
                shown, minutes = tenths, (time.monotonic() - started) / 60
                print(f"Building llama.cpp: {tenths / 10:.0%} of the steps after {minutes:.1f} minutes", flush=True)
    if process.returncode:
        sys.exit(f"{''.join(last_lines)}Building llama.cpp failed; its reason is above.")


@contextmanager
def downloading(models: list[str] | None) -> Iterator[None]:
    """Keep the network busy while the processor is. `models fetch` then resumes, and reports any failure."""
    if models is None:
        yield
        return
    command = [VENV / "bin/pincite", "models", "fetch", "--download-only", *models]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def cache_folder() -> Path:
    if chosen := os.environ.get("PINCITE_CACHE"):
        return Path(chosen).expanduser().absolute()
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or usual).expanduser() / "pincite"


def processor() -> str:
    """A native build uses every instruction that this processor has, and crashes on one that has fewer."""
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True)
    description = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    features = re.search(r"^(?:flags|Features)\s*:(.*)", description, re.MULTILINE)
    return " ".join(sorted(features[1].split())) if features else platform.node()


def native_options(features: str) -> str:
    has_amx = "amx_tile" in features.split()
    return " ".join([*(shlex.quote(f"-DCMAKE_{kind}_FLAGS={NO_AMX}") for kind in ("C", "CXX") if has_amx), CMAKE_ARGS])


def llama_requirement() -> str:
    return next(pin for pin in LOCK.read_text().splitlines() if pin.startswith(f"{LLAMA}=="))


def wheel_folder(target: str, options: str) -> Path:
    requirement = llama_requirement()
    build = hashlib.sha256(repr((target, platform.libc_ver(), options)).encode()).hexdigest()[:12]
    name = f"{requirement.replace('==', '-')}-{sys.implementation.cache_tag}-{platform.machine()}-{build}"
    return cache_folder() / "wheels" / name


def llama_wheel(prefix: Path, folder: Path, **environment: str) -> Path:
    """The wheel in `folder`, built first if it is not there."""
    if cached := next(folder.glob("*.whl"), None):
        return cached
    if not (os.environ.get("CXX") or any(map(shutil.which, ("c++", "g++", "clang++")))):
        sys.exit("Building llama.cpp needs a C++ compiler. Install g++ or clang, then run make again.")
    print(f"Building llama.cpp, which takes several minutes. The result is kept in {folder}.", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        # pip's own cache ignores the processor and CMAKE_ARGS. Old and new pips name the constraint differently.
        pins = {"PIP_CONSTRAINT": LOCK.as_uri(), "PIP_BUILD_CONSTRAINT": LOCK.as_uri()}
        options = ("--no-deps", "--no-cache-dir", "--wheel-dir", scratch)
        build([*pip_command(prefix), "wheel", "--verbose", *options, llama_requirement()], environment | pins)
        built = next(Path(scratch).glob("*.whl"))
        return built.replace(folder / built.name)


def install_llama() -> None:
    features = processor()
    options = native_options(features)
    wheel = llama_wheel(VENV, wheel_folder(features, options), CMAKE_ARGS=f"{LEAN} {options}")
    record = VENV / ".llama-wheel"
    if not record.exists() or record.read_text() != str(wheel):
        pip(VENV, "install", "--quiet", "--no-deps", "--force-reinstall", wheel)
        record.write_text(str(wheel))


def create_venv(folder: Path) -> None:
    probe = [*pip_command(folder), "--version"]
    if (folder / "bin" / "python").exists() and not subprocess.run(probe, capture_output=True).returncode:
        return
    try:
        venv.create(folder, with_pip=True, symlinks=True)
    except subprocess.CalledProcessError:
        sys.exit("This Python cannot create a virtual environment. On Debian or Ubuntu, install python3-venv.")


def check_lock_is_current() -> None:
    report = subprocess.run([*pip_command(VENV), "check"], capture_output=True, text=True).stdout
    if problems := [line for line in report.splitlines() if line.startswith("pincite ")]:
        sys.exit("\n".join([*problems, f"{LOCK.name} is out of date. Run `make lock`."]))


def install_packages() -> None:
    """All but llama.cpp, which has to be compiled."""
    create_venv(VENV)
    pins = LOCK.read_text().splitlines()
    llama = llama_requirement()
    print(f"Installing the packages in {LOCK.name}.", flush=True)
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as others:
        print(*(pin for pin in pins if pin != llama), sep="\n", file=others, flush=True)
        pip(VENV, "install", "--quiet", "--no-deps", "--requirement", others.name)
    pip(VENV, "install", "--quiet", "--no-deps", "--no-build-isolation", "--editable", ROOT)
    # An editable install leaves the sources uncompiled, which would slow the first start.
    compileall.compile_dir(ROOT / "app", quiet=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["packages", "llama"], help="they go in this order")
    parser.add_argument("--download", nargs="*", metavar="MODEL", help="download models while llama.cpp is built")
    arguments = parser.parse_args()
    if arguments.step == "packages":
        install_packages()
        return
    with downloading(arguments.download):
        install_llama()
    check_lock_is_current()


if __name__ == "__main__":
    main()
