"""Installs, upgrades or removes Pincite for this account. It asks nothing."""

import argparse
import ctypes
import os
import sys
from pathlib import Path

from pincite_setup import SetupError
from pincite_setup.checks import KEY, Bundle
from pincite_setup.installation import Installation, run_python

HERE = Path(sys.prefix).parent
"""The unpacked bundle, or an installed release."""
_AVX2, _FIRST_BUILD_TO_KNOW_AVX2 = 40, 19041


def check_machine() -> None:
    if (windows := sys.getwindowsversion()).major < 10:
        raise SetupError("Pincite needs Windows 10 or later.")
    if windows.build >= _FIRST_BUILD_TO_KNOW_AVX2 and not ctypes.windll.kernel32.IsProcessorFeaturePresent(_AVX2):
        raise SetupError(
            "This processor is unsuitable: Pincite needs AVX2. In a virtual machine, choose the host's processor type."
        )


def install(installation: Installation, given_key: Path | None) -> None:
    check_machine()
    print("Checking the bundle.", flush=True)
    bundle, installed = Bundle(HERE), installation.current()
    if given_key:
        key, whose = given_key.absolute(), "the key you gave"
    elif installed:
        key, whose = installed / KEY, "the key of the installed version"
    else:
        key, whose = HERE / KEY, "the bundle's own key, which does not show who made it"
    bundle.check_files()
    # A verifier from the bundle itself is the last resort.
    verifiers = (folder / "runtime/openssl.exe" for folder in (installed, HERE) if folder)
    fingerprint = bundle.check_signature(next(filter(Path.exists, verifiers)), key, whose)
    print(f"Signed with {whose}.\nKey fingerprint: {fingerprint}", flush=True)
    installation.require_closed()
    release, version = installation.install(bundle, key), bundle.field("version")
    print(f"Installed Pincite {version} as {installation.command}. The manual is in {release / 'docs'}.", flush=True)
    if not run_python(release, "-m", "pincite_setup.desktop", installation.root, version):
        raise SetupError("It could not be added to the Start menu; the reason is above. Double-click it instead.")
    print("Open Pincite from the Start menu. It offers a fictional library to try.")


def uninstall() -> None:
    if HERE.parent.name != "releases":
        raise SetupError("To remove Pincite, find it under Apps in Windows's settings.")
    from pincite_setup.desktop import unregister

    installation = Installation(HERE.parent.parent)
    installation.require_closed()
    unregister(installation)
    installation.uninstall()
    print("Removed Pincite. The data folder is untouched.")


def main() -> None:
    usual = Path(os.environ["LOCALAPPDATA"], "Programs", "Pincite")
    parser = argparse.ArgumentParser("Install Pincite", description=__doc__)
    parser.add_argument("--prefix", type=Path, default=usual, metavar="FOLDER", help="where the program goes")
    parser.add_argument("--key", type=Path, metavar="FILE", help="the public key that must have signed the bundle")
    parser.add_argument("--uninstall", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    sys.stdout.reconfigure(errors="replace")
    try:
        uninstall() if args.uninstall else install(Installation(args.prefix.absolute()), args.key)
    except SetupError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'A file'} cannot be used: {error.strerror}.")


main()
