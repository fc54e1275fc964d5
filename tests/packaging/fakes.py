"""A bundle of a few kilobytes with the real scripts, and a machine to install it on."""

import os
import shutil
import subprocess

from bundle import layout, signing
from bundle.archive import write_tar
from cryptography.hazmat.primitives.asymmetric import ec

KEY = ec.generate_private_key(ec.SECP256R1())
OPENSSL = shutil.which("openssl")
TOOLS = (
    "cat chmod cmp cp cut df dirname du find flock grep gzip head ln mkdir mktemp mv readlink rm rmdir sed sha256sum "
    "sort tail tar uniq"
).split()
# Stands for Python in each of its roles: pip, the self-test and the program.
PYTHON = """\
case "$*" in
    *" pip "*) {pip} ;;
    *selftest.py) {selftest} ;;
    *--environment) echo "$PINCITE_MODELS ${{PYTHONPATH:-unset}}" ;;
    *) echo "pincite {version}" ;;
esac
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_script(path, text):
    write(path, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def make_bundle(folder, version, *, key=KEY, models=None, pip=":", selftest=":", program_bytes=0):
    for name in ("licences", *(source.name for source in layout.FOLDERS)):
        write(folder / name / "README.md", name)
    for file in layout.FILES:
        shutil.copy(file, folder)
    write(folder / "sbom.cdx.json", "{}")
    write(folder / "wheels/pincite.whl", version)
    for name, weights in (models or {"chat": "weights"}).items():
        write(folder / "models" / name / "model.gguf", weights)
    write_script(folder / "runtime/bin/python3", PYTHON.format(pip=pip, selftest=selftest, version=version))
    write_script(folder / "runtime/bin/openssl", f'exec {OPENSSL} "$@"')
    write_tar(folder / "runtime", folder / "runtime.tar.gz", gzip_level=1)
    shutil.rmtree(folder / "runtime")
    layout.write_release(folder, version=version, glibc="2.28", program_bytes=program_bytes)
    signing.sign_folder(folder, key)
    return folder


class Machine:
    """Its path holds only the base tools: no Python, and no OpenSSL."""

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home of alice"
        self.root = self.home / ".local/lib/pincite"
        self.command = self.home / ".local/bin/pincite"
        self.tools = folder / "tools"
        self.cpuinfo = folder / "cpuinfo"
        self.home.mkdir()
        write(self.cpuinfo, "flags\t: fpu sse4_2 avx f16c fma bmi2 avx2\n")
        write_script(self.tools / "uname", "echo Linux x86_64")
        write_script(self.tools / "getconf", "echo glibc 2.28")
        write_script(self.tools / "sync", ":")
        for tool in TOOLS:
            (self.tools / tool).symlink_to(shutil.which(tool))

    def bundle(self, version="1", **options):
        return make_bundle(self.folder / f"bundle {os.urandom(4).hex()}", version, **options)

    def run(self, *command, **variables):
        environment = {"HOME": str(self.home), "PATH": str(self.tools), "PINCITE_CPUINFO": str(self.cpuinfo)}
        options = {"cwd": self.folder, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, env=environment | variables, umask=0o077, **options)

    def attempt(self, bundle, *options):
        return self.run("/bin/sh", bundle / "install.sh", *options)

    def install(self, bundle, *options):
        done = self.attempt(bundle, *options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def refusal(self, bundle, *options):
        done = self.attempt(bundle, *options)
        assert done.returncode == 1
        return done.stderr

    def version(self):
        return self.run(self.command, "--version").stdout.removeprefix("pincite ").strip()

    def releases(self):
        return sorted(path.name.partition("-")[0] for path in (self.root / "releases").iterdir())
