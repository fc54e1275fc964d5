"""The Windows installer's checks and its switch between releases. `prove_windows.py` runs it whole, under Wine."""

import shutil
import zipfile
from contextlib import nullcontext
from pathlib import Path

import pytest
from bundle import layout, signing
from bundle.archive import write_zip
from cryptography.hazmat.primitives.asymmetric import ec
from pincite_setup import SetupError, installation
from pincite_setup.checks import Bundle
from pincite_setup.installation import UNINSTALLER, Installation

from tests.packaging.fakes import KEY, OPENSSL, write


@pytest.fixture
def make_bundle(tmp_path):
    def make(version, weights="weights", program_bytes=0):
        folder = tmp_path / f"bundle {version}"
        write(folder / "runtime/python.exe", version)
        write(folder / "wheels/pincite.whl", version)
        write(folder / "models/chat/model.gguf", weights)
        layout.write_release(folder, version=version, program_bytes=program_bytes)
        signing.sign_folder(folder, KEY)
        return Bundle(folder)

    return make


@pytest.fixture
def program(tmp_path, monkeypatch):
    def run_python(release, *arguments):
        """As pip does, it writes a command that holds the path of its Python."""
        write(release / "runtime/Scripts/pincite.exe", f"#!{release}/runtime/python.exe")
        return not (release.name.startswith("9") and "selftest.py" in arguments)

    monkeypatch.setattr(installation, "run_python", run_python)
    return Installation(tmp_path / "Programs/Pincite")


def install(program, bundle):
    return program.install(bundle, bundle.folder / "signing-key.pem")


def test_a_changed_or_missing_file_is_named(make_bundle):
    (bundle := make_bundle("1")).check_files()
    write(bundle.folder / "wheels/pincite.whl", "other")
    (bundle.folder / "runtime/python.exe").unlink()
    with pytest.raises(SetupError, match=r"damaged.*\nruntime/python.exe\nwheels/pincite.whl"):
        bundle.check_files()


def test_the_signature_must_be_the_keys_and_cover_the_list(make_bundle, tmp_path):
    bundle, openssl = make_bundle("1"), Path(OPENSSL)
    own, other = bundle.folder / "signing-key.pem", tmp_path / "other.pem"
    assert bundle.check_signature(openssl, own, "it") == signing.fingerprint(KEY)
    other.write_bytes(signing.public_pem(ec.generate_private_key(ec.SECP256R1())))
    with pytest.raises(SetupError, match="not signed with yours"):
        bundle.check_signature(openssl, other, "yours")
    with pytest.raises(SetupError, match="not a public key"):
        bundle.check_signature(openssl, bundle.folder / "release", "yours")
    with (bundle.folder / "SHA256SUMS").open("a") as listing:
        listing.write(f"{'0' * 64}  wheels/other.whl\n")
    with pytest.raises(SetupError, match="signature does not match"):
        Bundle(bundle.folder).check_signature(openssl, own, "it")


def test_a_file_that_is_slipped_in_is_not_installed(make_bundle, program):
    write((bundle := make_bundle("1")).folder / "runtime/other.dll", "")
    assert {path.name for path in (install(program, bundle) / "runtime").glob("*.*")} == {"python.exe"}


def test_an_upgrade_replaces_the_release_and_the_bundles_models_only(make_bundle, program):
    install(program, make_bundle("1"))
    write(own := program.root / "models/own/model.gguf", "mine")
    release = install(program, make_bundle("2", "newer"))
    assert list(release.parent.iterdir()) == [release] == [program.current()]
    assert release.name in (program.root / UNINSTALLER).read_text()
    assert (program.root / "models/chat/model.gguf").read_text() == "newer"
    program.uninstall()
    assert list(program.root.rglob("*.gguf")) == [own] and not program.command.exists()


@pytest.mark.parametrize(("version", "size", "cause"), [("9", 0, "does not start"), ("2", 10**18, "MB free")])
def test_a_failed_upgrade_changes_nothing(make_bundle, program, version, size, cause):
    def files():
        return {path: path.read_bytes() for path in program.root.rglob("*") if path.is_file()}

    install(program, make_bundle("1"))
    before = files()
    with pytest.raises(SetupError, match=cause):
        install(program, make_bundle(version, "newer", size))
    assert files() == before


def test_a_failed_first_install_leaves_nothing_and_anothers_folder_is_refused(make_bundle, program):
    with pytest.raises(SetupError, match="does not start"):
        install(program, make_bundle("9"))
    assert not program.root.exists()
    write(own := program.root / "releases/press/2025.txt", "mine")
    with pytest.raises(SetupError, match="not Pincite's"):
        install(program, make_bundle("1"))
    assert own.exists()


def test_the_zip_has_the_installer_at_its_top_with_windows_line_ends(tmp_path):
    (folder := tmp_path / "bundle/runtime/Lib/site-packages").mkdir(parents=True)
    layout.copy_windows_files(folder.parents[2])
    shutil.rmtree(tmp_path / "bundle/docs")
    write_zip(tmp_path / "bundle", tmp_path / "bundle.zip")
    with zipfile.ZipFile(tmp_path / "bundle.zip") as archive:
        assert archive.read("Install Pincite.cmd").startswith(b"@echo off\r\n")
        assert "runtime/Lib/site-packages/pincite_setup/__main__.py" in archive.namelist()


@pytest.mark.parametrize("refusals", [1, 1000])
def test_a_virus_scanner_never_costs_both_models(make_bundle, program, monkeypatch, refusals):
    install(program, make_bundle("1"))
    old, replace, left = (model := program.root / "models/chat/model.gguf").read_text(), Path.replace, [refusals]

    def held(source, target):
        left[0] -= source.name.endswith(".incoming")
        if source.name.endswith(".incoming") and left[0] >= 0:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr("pincite_setup.installation._SECONDS_FOR_A_SCANNER", 60 if refusals == 1 else 0)
    with pytest.raises(SetupError, match="virus scanner") if refusals > 1 else nullcontext():
        install(program, make_bundle("2", "newer"))
    assert model.read_text() == (old if refusals > 1 else "newer")
