"""Builds llama.cpp for any processor with AVX2, with faster kernels for newer ones."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from setup_venv import llama_wheel, wheel_folder

from bundle.commands import BuildError, run
from bundle.conda import TRIPLE, read_pins

BASELINE = "haswell"
KERNELS = {
    BASELINE: r"vpmaddubsw %ymm",
    "alderlake": r"\{vex\} vpdpbusd",
    "cascadelake": r"vpdpbusd %zmm",
    "zen4": r"vdpbf16ps",
}
"""llama.cpp's name for each kernel, and an instruction that shows it was compiled for what makes it faster."""

_SETTINGS = Path(__file__).with_name("portable_llama.cmake")
_CROSS_SETTINGS = Path(__file__).with_name("mingw.cmake")
_MINGW = "x86_64-w64-mingw32"
_MINGW_COMPILER = f"{_MINGW}-g++-posix"
_MINGW_LIBRARIES = ("libgcc_s_seh-1.dll", "libstdc++-6.dll", "libwinpthread-1.dll")
_MINGW_PACKAGES = ("gcc-mingw-w64-base", "mingw-w64-common")
# The second entry leads from site-packages/llama_cpp/lib to the runtime's libgomp and libstdc++.
_SEARCH_PATH = "$ORIGIN:$ORIGIN/../../../.."
# A line of objdump's listing. In 64-bit code every EVEX instruction starts with 62, after any segment or size prefix.
_INSTRUCTION = re.compile(r"^ *[0-9a-f]+:\t(?:6[457] )*(?P<first>[0-9a-f]{2}) [^\t\n]*\t(?P<text>.*)$", re.MULTILINE)
# Mask, AMX and AVX-VNNI instructions are not EVEX-encoded.
_NEWER_THAN_AVX2 = re.compile(r"%k[0-7]|%tmm|\bvpdp")


def write_linux_wheel(tools: Path, folder: Path) -> Path:
    """Write the wheel into `folder`, with its libraries checked and freed of the toolchain's paths."""
    with _repacked(tools, _compile_for_linux(tools), folder) as tree:
        libraries = sorted(tree.rglob("*.so*"))
        _check_instructions(tools / f"bin/{TRIPLE}-objdump", libraries)
        for library in libraries:
            run(tools / "bin/patchelf", "--set-rpath", _SEARCH_PATH, library)
    return next(folder.glob("llama_cpp_python-*.whl"))


def write_windows_wheel(tools: Path, folder: Path) -> Path:
    """Write the wheel into `folder`, with its libraries checked and the compiler's own beside them."""
    with _repacked(tools, _compile_for_windows(tools), folder) as tree:
        libraries = tree / "llama_cpp/lib"
        _check_instructions(f"{_MINGW}-objdump", sorted(libraries.glob("*.dll")))
        for name in _MINGW_LIBRARIES:
            run(f"{_MINGW}-strip", "-o", libraries / name, run(_MINGW_COMPILER, f"-print-file-name={name}").strip())
        for package in _MINGW_PACKAGES:
            shutil.copyfile(f"/usr/share/doc/{package}/copyright", libraries / f"LICENSE.{package}")
        # The build takes its tag from the machine that it runs on.
        (description,) = tree.glob("*.dist-info/WHEEL")
        description.write_text(description.read_text().replace("linux_x86_64", "win_amd64"))
    return next(folder.glob("llama_cpp_python-*.whl"))


@contextmanager
def _repacked(tools: Path, wheel: Path, folder: Path) -> Iterator[Path]:
    program = (tools / "bin/python", "-m", "wheel")
    with tempfile.TemporaryDirectory() as scratch:
        run(*program, "unpack", "--dest", scratch, wheel)
        (tree,) = Path(scratch).iterdir()
        yield tree
        run(*program, "pack", "--dest-dir", folder, tree)


def _check_instructions(objdump: Path | str, libraries: list[Path]) -> None:
    check_listings((path.name, run(objdump, "--disassemble", "--insn-width=15", path)) for path in libraries)


def check_listings(listings: Iterable[tuple[str, str]]) -> None:
    """Each library's name and disassembly. Only the newer kernels may need more than AVX2."""
    missing = set(KERNELS)
    for name, listing in listings:
        kernel = next((kernel for kernel in KERNELS if f"ggml-cpu-{kernel}." in name), None)
        if kernel in (None, BASELINE) and (found := next(beyond_avx2(listing), None)):
            raise BuildError(f"{name} needs more than AVX2: it holds `{found}`.")
        if kernel and re.search(KERNELS[kernel], listing):
            missing.discard(kernel)
    if missing:
        raise BuildError(f"llama.cpp was built without the instructions of {', '.join(sorted(missing))}.")


def beyond_avx2(listing: str) -> Iterator[str]:
    """The instructions in a disassembly that need AVX-512, AMX or VNNI."""
    for match in _INSTRUCTION.finditer(listing):
        if match["first"] == "62" or _NEWER_THAN_AVX2.search(match["text"]):
            yield match["text"].strip()


def _compile_for_linux(tools: Path) -> Path:
    compilers = {"CC": str(tools / f"bin/{TRIPLE}-gcc"), "CXX": str(tools / f"bin/{TRIPLE}-g++")}
    return _compile(tools, "Linux", read_pins("toolchain"), **compilers)


def _compile_for_windows(tools: Path) -> Path:
    toolchain = _CROSS_SETTINGS.read_text(), run(_MINGW_COMPILER, "--version")
    return _compile(tools, "Windows", toolchain, f"-DCMAKE_TOOLCHAIN_FILE={_CROSS_SETTINGS}")


def _compile(tools: Path, target: str, toolchain: object, *options: str, **compilers: str) -> Path:
    settings = (f"-DCMAKE_PROJECT_llama.cpp_INCLUDE={_SETTINGS}", f"-DPINCITE_KERNELS={'|'.join(KERNELS)}")
    return llama_wheel(
        tools,
        wheel_folder(target, repr((_SETTINGS.read_text(), list(KERNELS), toolchain))),
        CMAKE_ARGS=shlex.join(["-DLLAVA_BUILD=OFF", *settings, *options]),
        **compilers,
        # The builder's own flags may hold -march=native.
        CFLAGS="",
        CXXFLAGS="",
        LDFLAGS="",
        # Headers and second copies of the libraries.
        SKBUILD_WHEEL_EXCLUDE="/bin;/include;/lib;/lib64;*.dll.a",
    )
