"""Builds llama.cpp for any processor with AVX2."""

import re
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path

from setup_venv import llama_wheel, wheel_folder

from bundle.commands import BuildError, run
from bundle.conda import TRIPLE, read_pins

_SETTINGS = Path(__file__).with_name("portable_llama.cmake")
# The second entry leads from site-packages/llama_cpp/lib to the runtime's libgomp and libstdc++.
_SEARCH_PATH = "$ORIGIN:$ORIGIN/../../../.."
# A line of objdump's listing. In 64-bit code every EVEX instruction starts with 62, after any segment or size prefix.
_INSTRUCTION = re.compile(r"^ *[0-9a-f]+:\t(?:6[457] )*(?P<first>[0-9a-f]{2}) [^\t\n]*\t(?P<text>.*)$", re.MULTILINE)
# Mask, AMX and AVX-VNNI instructions are not EVEX-encoded.
_NEWER_THAN_AVX2 = re.compile(r"%k[0-7]|%tmm|\bvpdp")


def write_portable_wheel(tools: Path, folder: Path) -> Path:
    """Write the wheel into `folder`, with its libraries checked and freed of the toolchain's paths."""
    wheel = (tools / "bin/python", "-m", "wheel")
    with tempfile.TemporaryDirectory() as scratch:
        run(*wheel, "unpack", "--dest", scratch, _compile(tools))
        (tree,) = Path(scratch).iterdir()
        listings = []
        for library in sorted(tree.rglob("*.so*")):
            listings.append(run(tools / f"bin/{TRIPLE}-objdump", "--disassemble", "--insn-width=15", library))
            if found := next(beyond_avx2(listings[-1]), None):
                raise BuildError(f"{library.name} needs more than AVX2: it holds `{found}`.")
            run(tools / "bin/patchelf", "--set-rpath", _SEARCH_PATH, library)
        if not any("vpmaddubsw %ymm" in listing for listing in listings):
            raise BuildError("llama.cpp was built without its AVX2 kernels, and would be several times slower.")
        run(*wheel, "pack", "--dest-dir", folder, tree)
    return next(folder.glob("llama_cpp_python-*.whl"))


def beyond_avx2(listing: str) -> Iterator[str]:
    """The instructions in a disassembly that need AVX-512, AMX or VNNI."""
    for match in _INSTRUCTION.finditer(listing):
        if match["first"] == "62" or _NEWER_THAN_AVX2.search(match["text"]):
            yield match["text"].strip()


def _compile(tools: Path) -> Path:
    settings = shlex.quote(f"-DCMAKE_PROJECT_llama.cpp_INCLUDE={_SETTINGS}")
    return llama_wheel(
        tools,
        wheel_folder("AVX2", repr((_SETTINGS.read_text(), read_pins("toolchain")))),
        CMAKE_ARGS=f"-DLLAVA_BUILD=OFF {settings}",
        CC=str(tools / f"bin/{TRIPLE}-gcc"),
        CXX=str(tools / f"bin/{TRIPLE}-g++"),
        # The builder's own flags may hold -march=native.
        CFLAGS="",
        CXXFLAGS="",
        LDFLAGS="",
        # Headers and second copies of the libraries.
        SKBUILD_WHEEL_EXCLUDE="/include;/lib;/lib64",
    )
