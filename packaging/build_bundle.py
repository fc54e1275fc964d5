"""Builds the offline bundle for Linux x86-64. docs/install.md describes it."""

import argparse
import platform
import sys
import tarfile
import tempfile
from pathlib import Path

from bundle import conda, layout, models, signing, wheels
from bundle.archive import write_tar
from bundle.commands import BuildError
from bundle.licences import write_licences
from bundle.runtime import write_runtime
from bundle.sbom import write_sbom
from setup_venv import ROOT

from pincite import __version__
from pincite.domain.errors import PinciteError

NAME = f"pincite-{__version__}-linux-x86_64"


def assemble(folder: Path, model_names: list[str]) -> None:
    layout.copy_own_files(folder)
    print("Packing Python.", flush=True)
    tools = conda.toolchain()
    components = write_runtime(tools, folder / "runtime.tar.gz")
    print("Gathering the wheels.", flush=True)
    components += wheels.write_wheels(tools, folder / "wheels")
    for name in model_names:
        print(f"Adding the model {name}.", flush=True)
        components.append(models.write_model(name, folder / "models"))
    write_licences(components, folder / "licences")
    write_sbom(components, folder / "sbom.cdx.json")
    with tarfile.open(folder / "runtime.tar.gz") as runtime:
        size = sum(member.size for member in runtime) + wheels.unpacked_size(folder / "wheels")
    layout.write_release(folder, version=__version__, glibc=conda.pinned_version(conda.GLIBC), program_bytes=size)


def build(out: Path, model_names: list[str], key_file: Path | None) -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise BuildError("The bundle can be built only on Linux x86-64.")
    model_names = models.choose_models(model_names)
    key = signing.load_key(key_file)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".build-", dir=out) as scratch:
        folder, draft = Path(scratch, NAME), Path(scratch, "draft")
        folder.mkdir()
        assemble(folder, model_names)
        signing.sign_folder(folder, key)
        write_tar(folder, draft, gzip_level=0)
        archive = draft.replace(out / f"{NAME}.tar.gz")
    (out / "signing-key.pem").write_bytes(signing.public_pem(key))
    print(f"Wrote {archive} ({archive.stat().st_size / 1e6:,.0f} MB).\nKey fingerprint: {signing.fingerprint(key)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help="default: the catalogue's defaults")
    parser.add_argument("--key", type=Path, help="an ECDSA private key in PEM form (default: this account's own)")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder to write to (default: dist)")
    args = parser.parse_args()
    try:
        build(args.out.absolute(), args.models, args.key)
    except (BuildError, PinciteError, OSError) as error:
        sys.exit(f"The bundle was not built. {error}")


if __name__ == "__main__":
    main()
