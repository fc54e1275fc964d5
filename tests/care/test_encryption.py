"""Encrypted backups are plain age files: pyrage, which wraps the Rust implementation, is the other side here."""

import errno
import gzip
import io
import os

import pyrage
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from pincite.domain.errors import StoreError
from pincite.service.backup_files import keys, passphrases

WORDS = "grüne Tinte, 7 Akten"


@pytest.fixture(autouse=True)
def quick_passphrases(monkeypatch):
    monkeypatch.setattr(passphrases, "WORK_FACTOR", 8)


def sealed(data):
    file = io.BytesIO()
    sealer = passphrases.Sealer(file.write, WORDS)
    for start in range(0, len(data), 50_000):
        sealer.write(data[start : start + 50_000])
    sealer.finish()
    return file.getvalue()


def unsealed(data):
    return b"".join(passphrases.unsealed(io.BytesIO(data), WORDS))


@pytest.mark.parametrize("size", [0, 1, 65_535, 65_536, 65_537, 131_072, 200_000])
def test_what_is_sealed_with_a_passphrase_opens_in_age(size):
    data = os.urandom(size)
    assert pyrage.passphrase.decrypt(sealed(data), WORDS) == unsealed(sealed(data)) == data


def test_what_age_seals_with_a_passphrase_opens_here():
    data = os.urandom(131_072)
    assert unsealed(pyrage.passphrase.encrypt(data, WORDS)) == data


def test_a_sealed_file_that_is_cut_extended_or_altered_is_refused():
    data = sealed(os.urandom(131_072))
    flipped = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in (3, 40, 70, 120, 155, 500, len(data) - 1)]
    for damaged in (data[:-1], data[: -65_536 - 16], data[:100], data + b"x", *flipped):
        with pytest.raises(StoreError, match="Nothing was restored"):
            unsealed(damaged)


def test_a_full_disk_is_reported_as_such_when_sealing_to_a_key():
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"), keys.sealing(Full(), keys.recipients_in(keys.new_key()[1])) as write:
        write(bytes(300_000))


def secrets(kind, cli, folder):
    """The options that seal a backup, those that open it, and how age itself opens it."""
    file = folder / kind
    if kind == "passphrase":
        file.write_text(f"{WORDS}{folder.name}\r\n", encoding="utf-8-sig")
        options = ["--passphrase-file", file]
        return options, options, lambda data: pyrage.passphrase.decrypt(data, WORDS + folder.name)
    if kind == "key":
        public = cli("keygen", file)[1].strip()
        assert file.stat().st_mode & 0o777 == 0o600 and cli("keygen", file)[0] == 1
    else:
        key, form = Ed25519PrivateKey.generate(), serialization
        file.write_bytes(key.private_bytes(form.Encoding.PEM, form.PrivateFormat.OpenSSH, form.NoEncryption()))
        public = folder / "ssh.pub"
        public.write_bytes(key.public_key().public_bytes(form.Encoding.OpenSSH, form.PublicFormat.OpenSSH) + b" me\n")
    identities = keys.identities_in(file.read_text())
    return ["--recipient", public], ["--identity", file], lambda data: pyrage.decrypt(data, identities)


@pytest.mark.parametrize("kind", ["passphrase", "key", "ssh"])
def test_an_encrypted_backup_restores_only_with_its_secret(cli, demo_home, tmp_path, monkeypatch, kind):
    (other := tmp_path / "other").mkdir()
    (sealing, opening, decrypt), wrong = secrets(kind, cli, tmp_path), secrets(kind, cli, other)[1]
    file, listing = tmp_path / "monday.tar.gz.age", cli("list", "--json")[1]
    for _ in range(2):
        status, report, warning = cli("backup", file, *sealing, "--json")
        assert (status, report["encrypted"], warning) == (0, True, "")
    assert b"pincite-backup.json" in gzip.decompress(decrypt(file.read_bytes()))[:512]
    (cut := tmp_path / "cut.age").write_bytes(file.read_bytes()[:-1])

    assert "already holds documents" in cli("restore", file, *opening)[2]
    monkeypatch.setenv("PINCITE_HOME", str(tmp_path / "new"))
    for arguments, cause in (
        ([file], "is encrypted"),
        ([file, *wrong], "does not open"),
        ([cut, *opening], "cut short"),
    ):
        status, _, error = cli("restore", *arguments)
        assert status and cause in error and cli("list", "--json")[1] == []
    assert cli("restore", file, *opening)[0] == 0
    assert cli("list", "--json")[1] == listing


def test_bad_options_write_nothing(cli, demo_home, tmp_path):
    status, report, _ = cli("backup", tmp_path / "plain.tar.gz", "--unencrypted", "--json")
    assert (status, report["encrypted"]) == (0, False)
    key, empty, foreign, file = (tmp_path / name for name in ("key", "empty", "letters.age", "new.tar.gz.age"))
    public = cli("keygen", key)[1].strip()
    empty.write_text("\n")
    foreign.write_bytes(letters := pyrage.encrypt(b"Letters.", keys.recipients_in(public)))
    for arguments, cause in (
        ([file, "--unencrypted"], "would look encrypted"),
        ([file, "--passphrase-file", empty], "no passphrase"),
        ([file, "--recipient", key], "must be a public key"),
        ([file, "--recipient", ""], "must be a public key"),
        ([file, "--recipient", public, "--passphrase-file", key], "not allowed with"),
        ([foreign, "--recipient", public], "not a backup"),
    ):
        status, _, error = cli("backup", *arguments)
        assert status == 2 and cause in error and "AGE-SECRET" not in error
    assert cli("backup", file, "--recipient", public, "--as", "bob")[0] == 4
    assert not file.exists() and foreign.read_bytes() == letters and not list(tmp_path.glob(".*"))
