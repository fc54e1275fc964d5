"""Builds an offline bundle for Linux or Windows on x86-64. docs/install.md describes it."""

import argparse
import platform
import sys
import tarfile
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bundle import conda, layout, models, signing, wheels
from bundle.archive import write_tar, write_zip
from bundle.commands import BuildError
from bundle.components import Component
from bundle.licences import write_licences
from bundle.runtime import write_linux_runtime, write_windows_runtime
from bundle.sbom import write_sbom
from setup_venv import ROOT

from pincite import __version__
from pincite.domain.errors import PinciteError
from pincite.inference.installed import sha256_of


def linux_program(tools: Path, folder: Path) -> list[Component]:
    layout.copy_linux_files(folder)
    components = write_linux_runtime(tools, folder / "runtime.tar.gz")
    components += wheels.write_linux_wheels(tools, folder / "wheels")
    with tarfile.open(folder / "runtime.tar.gz") as runtime:
        size = sum(member.size for member in runtime) + wheels.unpacked_size(folder / "wheels")
    layout.write_release(folder, version=__version__, glibc=conda.pinned_version(conda.GLIBC), program_bytes=size)
    return components


def windows_program(tools: Path, folder: Path) -> list[Component]:
    components = write_windows_runtime(folder / "runtime")
    layout.copy_windows_files(folder)
    size = sum(path.stat().st_size for path in folder.rglob("*"))
    components += wheels.write_windows_wheels(tools, folder / "wheels")
    layout.write_release(folder, version=__version__, program_bytes=size + wheels.unpacked_size(folder / "wheels"))
    return components


class Target(NamedTuple):
    write_program: Callable[[Path, Path], list[Component]]
    ending: str
    pack: Callable[[Path, Path], None]


TARGETS = {
    "linux": Target(linux_program, ".tar.gz", partial(write_tar, gzip_level=0)),
    "windows": Target(windows_program, ".zip", write_zip),
}


def assemble(target: Target, folder: Path, model_names: list[str]) -> None:
    print("Gathering Python and the wheels.", flush=True)
    components = target.write_program(conda.toolchain(), folder)
    for name in model_names:
        print(f"Adding the model {name}.", flush=True)
        components.append(models.write_model(name, folder / "models"))
    write_licences(components, folder / "licences")
    write_sbom(components, folder / "sbom.cdx.json")


def build(system: str, out: Path, model_names: list[str], key_file: Path | None) -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise BuildError("A bundle can be built only on Linux x86-64.")
    target, name = TARGETS[system], f"pincite-{__version__}-{system}-x86_64"
    model_names = models.choose_models(model_names)
    key = signing.load_key(key_file)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".build-", dir=out) as scratch:
        folder, draft = Path(scratch, name), Path(scratch, "draft")
        folder.mkdir()
        assemble(target, folder, model_names)
        signing.sign_folder(folder, key)
        target.pack(folder, draft)
        archive = draft.replace(out / f"{name}{target.ending}")
    (out / "signing-key.pem").write_bytes(signing.public_pem(key))
    print(f"Wrote {archive} ({archive.stat().st_size / 1e6:,.0f} MB).")
    print(f"Its SHA-256: {sha256_of(archive)}\nKey fingerprint: {signing.fingerprint(key)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help="default: the catalogue's defaults")
    parser.add_argument("--target", choices=TARGETS, default="linux", help="the system to build for (default: linux)")
    parser.add_argument("--key", type=Path, help="an ECDSA private key in PEM form (default: this account's own)")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder to write to (default: dist)")
    args = parser.parse_args()
    try:
        build(args.target, args.out.absolute(), args.models, args.key)
    except (BuildError, PinciteError, OSError) as error:
        sys.exit(f"The bundle was not built. {error}")


if __name__ == "__main__":
    main()
