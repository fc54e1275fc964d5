"""Proves the Windows bundle under Wine, with no network. Needs root, wine, MinGW-w64, iproute2 and micromamba."""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from pincite.domain.settings import Models

HERE = Path(__file__).resolve().parent
C_RUNTIME = "ucrt=10.0.26100.0"
"""Microsoft's, which every Windows 10 has. Wine 8's lacks functions that NumPy calls."""
PATIENCE = 1200
FIGURE = "What was Harbourlight's capital expenditure in 2025?"
TWO_PARTS = "How many days of leave do I get, and by when must I file an expense claim?"


def step(title: str) -> None:
    print(f"\n== {title}", flush=True)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"NOT PROVED: {otherwise}")


def expect(statuses: tuple[int, ...], pattern: str, *command: object, cwd: Path | None = None, **variables: str) -> str:
    streams = {"input": b"", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(list(map(str, command)), env=os.environ | variables, cwd=cwd, timeout=PATIENCE, **streams)
    status, text = done.returncode, done.stdout.decode(errors="replace")
    print("\n".join(line[:300] for line in text.splitlines()[-40:]), flush=True)
    require(status in statuses, f"{command} exited with {status}")
    require(re.search(pattern, text), f"{command} did not print {pattern}")
    return text


def checksums(folder: Path) -> dict[Path, bytes]:
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


class Proof:
    def __init__(self, archive: Path, work: Path) -> None:
        self.archive, self.work, self.drive = archive, work, work / "wine/drive_c"
        os.environ.update(WINEPREFIX=str(work / "wine"), WINEDEBUG="-all")
        os.environ.update(WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=;ucrtbase=n,b")
        os.environ.update(HOME=str(work), USER="alice", LC_ALL="C.UTF-8")
        for name in [name for name in os.environ if name.startswith("PINCITE_") or name == "DISPLAY"]:
            del os.environ[name]
        self.bundle = self.drive / "Downloads (1)/Pincite für Windows"
        local = self.drive / "users/alice/AppData/Local"
        self.program, self.data = local / "Programs/Pincite", local / "pincite"
        self.command = self.windows_path(self.program / "bin/pincite.exe")

    def windows_path(self, path: Path) -> str:
        return "C:\\" + "\\".join(path.relative_to(self.drive).parts)

    def wine(self, statuses: tuple[int, ...], pattern: str, *command: object, **variables: str) -> str:
        return expect(statuses, pattern, "wine", *command, cwd=self.drive, **variables)

    def pincite(self, pattern: str, *arguments: object, statuses: tuple[int, ...] = (0,), **variables: str) -> str:
        return self.wine(statuses, pattern, self.command, *arguments, **variables)

    def installer(self, status: int, pattern: str, *options: str) -> None:
        self.wine(
            (status,), pattern, "cmd", "/c", "call", self.windows_path(self.bundle / "Install Pincite.cmd"), *options
        )

    def python(self) -> str:
        (python,) = self.program.glob("releases/*/runtime/python.exe")
        return self.windows_path(python)

    def on_linux(self, pattern: str, *arguments: object) -> None:
        expect((0,), pattern, sys.executable, "-m", "pincite", *arguments, PINCITE_HOME=str(self.work / "linux"))

    def boot(self) -> None:
        """Started by a later command, Wine's background processes would hold that command's pipe open."""
        self.drive.parent.mkdir(exist_ok=True)
        for command in (["wineserver", "--persistent"], ["wine", "wineboot"]):
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)

    def prepare(self) -> None:
        step("Wine as Windows 10, with no network")
        require(len(Path("/proc/net/route").read_text().splitlines()) <= 1, "there is a network route")
        expect((0,), "wine", "wine", "--version")
        self.boot()
        expect((0,), "", "wine", "winecfg", "-v", "win10")
        system = self.drive / "windows/system32"
        stand_in = ("-shared", "-o", system / "bcryptprimitives.dll", HERE / "bcryptprimitives.c")
        expect((0,), "", "x86_64-w64-mingw32-gcc-posix", *stand_in)
        (self.work / "ucrt/ucrtbase.dll").replace(system / "ucrtbase.dll")
        with zipfile.ZipFile(self.archive) as archive:
            archive.extractall(self.bundle)
        for source in (self.archive.with_name("signing-key.pem"), HERE / "front_ends.py", HERE / "on_windows.py"):
            shutil.copy(source, self.drive)
        documents = (sys.executable, "-B", HERE / "write_documents.py", self.drive / "library")
        expect((0,), "", *documents, PYTHONPATH=str(HERE.parents[1]))

    def install(self) -> None:
        step("A damaged bundle is refused")
        whole = (wheel := next(self.bundle.glob("wheels/pincite-*"))).read_bytes()
        wheel.write_bytes(whole + b"x")
        self.installer(1, "damaged")
        wheel.write_bytes(whole)
        require(not self.program.exists(), "the refused bundle left files")
        step("Install")
        self.installer(0, "Open Pincite from the Start menu", "--key", "C:\\signing-key.pem")

    def first_run(self) -> None:
        step("The workspace's first run offers the demo library, and answers")
        self.wine((0,), "A cited answer", self.python(), "front_ends.py", "headless", PINCITE_HOME="C:\\first run")

    def add(self) -> None:
        step("Add PDFs, a Word file, a workbook and a scan")
        self.pincite(r'"failed":\[\]', "add", "--json", "C:\\library")
        self.pincite(r"(?s)(?=.*scan\.png)(?=.*Zoë Müller)(?=.*ledger\.xlsx)", "grep", "keeper|repainted|Chandlery")

    def ask(self) -> None:
        step("Ask without the chat model")
        (settings := self.data / "settings.toml").write_text('[models]\nchat = "not-installed"\n')
        self.pincite(r'"value":187[,.].*annual-report-2025\.pdf.*"prompt_tokens":0', "ask", "--json", FIGURE)
        step("Ask with it")
        chat = next(self.program.glob("models/*/model.gguf")).parent.name
        settings.write_text(f'[models]\nchat = "{chat}"\n')
        question = ("--json", "--max-seconds", 900, TWO_PARTS)
        answer = self.pincite('"prompt_tokens":[1-9]', "ask", *question, statuses=(0, 3))
        if chat == Models().chat:  # A test model may decline.
            require(re.search(r'"answer":"[^"]*27 days', answer), "the answer is not 27 days")
            require(not (self.data / "prefixes").exists(), "the bundle's prefixes were not used")

    def review(self) -> None:
        step("Review")
        question = ("--ask", "Is the agreement governed by the law of a named place?", "--in", "library/contracts/**")
        self.pincite('"status":"(found|not_found|unsure)"', "review", *question, "--json", "--out", "grid.xlsx")
        require(zipfile.is_zipfile(self.drive / "grid.xlsx"), "the review wrote no workbook")

    def other_commands(self) -> None:
        step("mcp, serve and doctor")
        self.wine((0,), r"scan\.png", self.python(), "front_ends.py", "mcp", self.command)
        self.pincite("runs only on Linux", "serve", statuses=(1,))
        self.pincite(r"ok +trace", "doctor")

    def differences(self) -> None:
        step("Locks, replacement, jobs, names and paths")
        folder = tempfile.mkdtemp(dir=self.drive)
        expect((0,), "Shown: the start menu", "wine", self.python(), "C:\\on_windows.py", cwd=Path(folder))
        (server := self.drive.parent / "dosdevices/unc/files").mkdir(parents=True)
        (server / "legal").symlink_to(self.drive / "library")
        self.pincite("1 added", "add", "--text-only", "\\\\files\\legal\\people")

    def backups(self) -> None:
        step("Verify, back up, and restore on Linux")
        self.pincite(".", "trace", "verify")
        (secret := self.drive / "passphrase").write_text("correct horse battery staple\n")
        self.pincite("encrypted", "backup", "windows.tar.gz.age", "--passphrase-file", secret.name)
        self.on_linux("Restored", "restore", self.drive / "windows.tar.gz.age", "--passphrase-file", secret)
        with (self.work / "linux/policy.csv").open("a") as policy:  # As the restore has just advised.
            policy.write("g, root, admin\n")
        self.on_linux(".", "trace", "verify")
        self.on_linux('"value":187[,.]', "ask", "--json", FIGURE)
        step("And back")
        key = self.pincite("age1", "keygen", "backup.key").split()[0]
        self.on_linux("encrypted", "backup", self.drive / "linux.tar.gz.age", "--recipient", key)
        home = {"PINCITE_HOME": "C:\\restored"}
        self.pincite("Restored", "restore", "linux.tar.gz.age", "--identity", "backup.key", **home)
        self.pincite(".", "trace", "verify", **home)
        self.pincite('"value":187[,.]', "ask", "--json", FIGURE, **home)

    def upgrade(self) -> None:
        step("An upgrade keeps the data")
        before, first = checksums(self.data), self.python()
        self.installer(0, "key of the installed version")
        require(self.python() != first, "the old release is still in use")
        require(checksums(self.data) == before, "the upgrade changed the data")
        self.pincite('"value":187[,.]', "ask", "--json", FIGURE)

    def uninstall(self) -> None:
        step("Uninstalling leaves the data")
        before = checksums(self.data)
        self.wine((0,), "Removed", "cmd", "/c", "call", self.windows_path(self.program / "Uninstall Pincite.cmd"))
        # Wine keeps a running batch file open, so its folder stays, empty.
        require(not list(self.program.glob("*")), "the program is still there")
        require(not list(self.drive.rglob("Pincite.lnk")), "the Start menu still has it")
        require(checksums(self.data) == before, "uninstalling changed the data")


STEPS = "prepare install first_run add ask review other_commands differences backups upgrade uninstall".split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="the ZIP that `make bundle TARGET=windows` wrote")
    parser.add_argument("--cut-off-in", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.cut_off_in:
        proof = Proof(args.archive.resolve(), args.cut_off_in)
        for name in STEPS:
            getattr(proof, name)()
        step("Proved")
        return
    with tempfile.TemporaryDirectory(prefix="pincite-proof.", dir="/var/tmp") as work:
        channel = ("--platform", "win-64", "--override-channels", "--channel", "conda-forge")
        expect((0,), "", "micromamba", "create", "--yes", "--quiet", "--prefix", f"{work}/ucrt", *channel, C_RUNTIME)
        # Wine's processes end with the namespace. asyncio needs the loopback device on Windows.
        apart = "unshare --net --pid --fork --kill-child --mount-proc sh -c".split()
        again = (sys.executable, __file__, args.archive, "--cut-off-in", work)
        sys.exit(subprocess.run([*apart, 'ip link set lo up && "$@"', "sh", *again]).returncode)


if __name__ == "__main__":
    main()
