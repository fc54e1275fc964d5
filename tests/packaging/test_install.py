import fcntl
import os
import shutil
import sys

import pytest
from bundle import signing
from cryptography.hazmat.primitives.asymmetric import ec

from tests.packaging.fakes import KEY, OPENSSL, Machine, write, write_script

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not OPENSSL, reason="needs Linux and openssl")
OTHER_KEY = ec.generate_private_key(ec.SECP256R1())


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def installed(machine):
    machine.install(machine.bundle("1"))
    return machine


def test_a_first_install_outlives_its_bundle_and_is_readable_by_other_accounts(machine):
    bundle = machine.bundle()
    for path in bundle.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    said = machine.install(bundle)
    shutil.rmtree(bundle)
    assert signing.fingerprint(KEY) in said
    assert "does not show who made it" in said
    assert machine.version() == "1"
    assert (machine.root / "models/chat/model.gguf").read_text() == "weights"
    assert {path.stat().st_mode & 0o777 for path in machine.root.rglob("*")} == {0o644, 0o755}


def test_the_command_finds_its_models_and_ignores_the_callers_python(installed):
    assert (
        installed.run(installed.command, "--environment", PYTHONPATH="/x").stdout == f"{installed.root}/models unset\n"
    )
    assert installed.run(installed.command, "--environment", PINCITE_MODELS="/mine").stdout == "/mine unset\n"


def test_a_relative_prefix_installs_there_and_the_installed_script_removes_it(machine):
    machine.install(machine.bundle(), "--prefix=opt/")
    prefix = machine.folder / "opt"
    assert machine.run(prefix / "bin/pincite").stdout == "pincite 1\n"
    assert "only uninstalls" in machine.refusal(prefix / "lib/pincite/current")
    machine.install(prefix / "lib/pincite/current", "--uninstall")
    assert sorted(path.name for path in prefix.rglob("*")) == ["bin", "lib"]
    assert not list(machine.home.iterdir())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("models/chat/model.gguf", "weighs"),
        ("wheels/pincite.whl", None),
        ("wheels/extra.whl", "code"),
        ("SHA256SUMS", "nonsense"),
        ("SHA256SUMS.sig", None),
    ],
)
def test_a_damaged_bundle_is_refused_by_the_name_of_the_file(machine, name, text):
    bundle = machine.bundle()
    if text:
        write(bundle / name, text)
    else:
        (bundle / name).unlink()
    reason = machine.refusal(bundle)
    assert "damaged" in reason
    assert name in reason
    assert not list(machine.home.iterdir())


@pytest.mark.parametrize("has_openssl", [True, False])
def test_checksums_rewritten_to_match_a_change_fail_the_signature(machine, has_openssl):
    if has_openssl:
        (machine.tools / "openssl").symlink_to(OPENSSL)
    bundle = machine.bundle()
    shutil.copy(machine.bundle("2") / "SHA256SUMS.sig", bundle)
    assert "signature does not match" in machine.refusal(bundle)
    assert not machine.root.exists()
    assert not machine.command.is_symlink()


def test_an_upgrade_needs_the_first_key_unless_a_new_one_is_given(installed):
    bundle = installed.bundle("2", key=OTHER_KEY)
    assert "not signed with the key of the installed version" in installed.refusal(bundle)
    assert "not a public key" in installed.refusal(bundle, "--key", bundle / "LICENSE")
    assert "cannot be read" in installed.refusal(bundle, "--key", "absent.pem")
    assert installed.version() == "1"
    installed.install(bundle, "--key", bundle / "signing-key.pem")
    assert installed.version() == "2"
    assert "not signed with" in installed.refusal(installed.bundle("3"))


def test_a_processor_without_avx2_is_refused(machine):
    write(machine.cpuinfo, "flags\t: sse4_2 avx f16c fma4 avx2_like bmi2\n")
    assert "unsuitable: it lacks avx2 fma." in machine.refusal(machine.bundle())
    assert not list(machine.home.iterdir())


@pytest.mark.parametrize(
    ("tool", "script", "reason"),
    [
        ("uname", "echo Linux aarch64", "this machine is Linux aarch64"),
        ("getconf", "echo glibc 2.9", "needs glibc 2.28 or later, and this system has glibc 2.9"),
        ("getconf", "exit 1", "this system has none"),
    ],
)
def test_an_unsuitable_system_is_refused(machine, tool, script, reason):
    write_script(machine.tools / tool, script)
    assert reason in machine.refusal(machine.bundle())
    assert not list(machine.home.iterdir())


def test_another_program_named_pincite_is_not_replaced(machine):
    write(machine.command, "mine")
    assert "was not installed from a bundle" in machine.refusal(machine.bundle())
    assert machine.command.read_text() == "mine"


@pytest.mark.parametrize("options", [["--force"], ["--prefix"], ["--key="]])
def test_bad_usage(machine, options):
    done = machine.attempt(machine.bundle(), *options)
    assert done.returncode == 2
    assert options[0].rstrip("=") in done.stderr.splitlines()[0]


def test_upgrades_share_unchanged_models_and_keep_one_earlier_release(installed):
    chat, extra = (installed.root / "models" / name / "model.gguf" for name in ("chat", "extra"))
    inode = chat.stat().st_ino
    installed.install(installed.bundle("2", models={"chat": "weights", "extra": "more"}))
    assert chat.stat().st_ino == inode
    installed.install(installed.bundle("3", models={"chat": "better"}))
    assert (installed.version(), installed.releases()) == ("3", ["2", "3"])
    assert (chat.read_text(), extra.read_text()) == ("better", "more")
    assert (installed.root / "previous/models/chat/model.gguf").read_text() == "weights"


def test_installing_again_mends_a_damaged_model(installed):
    weights = installed.root / "models/chat/model.gguf"
    weights.write_text("rotten!")
    installed.install(installed.bundle("1"))
    assert weights.read_text() == "weights"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"pip": "exit 1"}, "Installing the Python packages failed"),
        ({"selftest": "exit 1"}, "does not start on this machine"),
        ({"program_bytes": 1 << 60}, "MB free"),
        ({"selftest": "kill -TERM $PPID"}, "unchanged"),
    ],
)
def test_a_failed_upgrade_leaves_the_old_version_and_nothing_else(installed, fault, reason):
    done = installed.attempt(installed.bundle("2", models={"chat": "better", "extra": "more"}, **fault))
    assert done.returncode
    assert reason in done.stderr
    assert (installed.version(), installed.releases()) == ("1", ["1"])
    assert os.listdir(installed.root / "models") == ["chat"]
    assert (installed.root / "models/chat/model.gguf").read_text() == "weights"


def test_a_killed_upgrade_leaves_the_old_version_and_the_next_one_sweeps_up(installed):
    assert installed.attempt(installed.bundle("2", selftest="kill -KILL $PPID")).returncode == -9
    assert (installed.version(), installed.releases()) == ("1", ["1", "2"])
    installed.install(installed.bundle("3"))
    assert (installed.version(), installed.releases()) == ("3", ["1", "3"])


def test_two_installers_do_not_run_at_once(installed):
    descriptor = os.open(installed.root, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    reason = installed.refusal(installed.bundle("2"))
    os.close(descriptor)
    assert "Another install.sh" in reason


def test_data_and_imported_models_survive_an_upgrade_and_an_uninstall(installed):
    kept = {installed.home / ".local/share/pincite/policy.csv", installed.root / "models/mine/model.gguf"}
    for path in kept:
        write(path, "mine")
    bundle = installed.bundle("2")
    installed.install(bundle)
    assert "Your own models are still in" in installed.install(bundle, "--uninstall")
    assert {path for path in installed.home.rglob("*") if path.is_symlink() or path.is_file()} == kept
    assert {path.read_text() for path in kept} == {"mine"}
    assert "not installed" in installed.refusal(bundle, "--uninstall")
