"""Tries what differs on Windows. An installed bundle's Python runs it, in an empty folder, under Wine or on Windows."""

import os
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import psutil
import win32con
import win32file

from pincite import Pincite, UsageError, Workspace
from pincite.service.exports.files import write_file
from pincite.system import host
from pincite.system.files import file_lock, write_atomically

HERE = Path.cwd()
ENVIRONMENT = dict(os.environ)


def held_as_by_excel(path):
    return win32file.CreateFileW(str(path), win32con.GENERIC_WRITE, 0, None, win32con.OPEN_EXISTING, 0, None)


def the_account_has_a_domain_and_groups():
    account = host.current_account()
    assert "\\" in account.name and len(account.groups) > 1, account
    assert host.account_named(account.name.partition("\\")[2]) == account
    assert not host.account_named("no such person").groups


def a_lock_excludes_threads_and_processes_and_ends_with_its_holder():
    program = (
        "import pathlib, sys; from pincite.system.files import file_lock\n"
        "with file_lock(pathlib.Path('lock')): print(flush=True); sys.stdin.read()"
    )
    holder = host.start_reader([sys.executable, "-c", program], ENVIRONMENT)
    holder.stdout.readline()
    with file_lock(HERE / "lock", on_wait=holder.kill):
        assert holder.wait(60)
        waiting = threading.Event()

        def second():
            with file_lock(HERE / "lock", shared=True, on_wait=waiting.set):
                pass

        (thread := threading.Thread(target=second)).start()
        assert waiting.wait(60)
    thread.join()
    with file_lock(HERE / "lock", shared=True), file_lock(HERE / "lock", shared=True, on_wait=sys.exit):
        pass


def a_file_is_replaced_byte_for_byte_once_it_is_closed():
    write_atomically(path := HERE / "grid.xlsx", b"one\n")
    threading.Timer(0.5, path.open("rb").close).start()
    write_atomically(path, b"two\n\x1a")
    assert path.read_bytes() == b"two\n\x1a"
    write_file(path := HERE / "export.xlsx", b"two\n\x1a")
    holder = held_as_by_excel(path)
    try:
        write_file(path, b"three")
    except UsageError as error:
        assert "open in another program" in str(error), error
    holder.Close()
    assert path.read_bytes() == b"two\n\x1a" and not [*HERE.glob(".grid*"), *HERE.glob("*.pincite-part")]


def what_a_reader_starts_ends_with_it():
    program = (
        "import subprocess, sys; from pincite.system import host; host.confine(2**32)\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(120)'])\n"
        "print(child.pid, flush=True); child.wait()"
    )
    reader = host.start_reader([sys.executable, "-c", program], ENVIRONMENT)
    child = psutil.Process(int(reader.stdout.readline()))
    host.kill_reader(reader)
    child.wait(30)


def odd_names_long_paths_files_in_use_rules_and_a_purge():
    deep = host.long_path((folder := HERE / "papers").joinpath(*["a long name for a folder"] * 12))
    deep.mkdir(parents=True)
    (deep / "deep.txt").write_text("The codeword is deep.")
    (note := folder / "note.txt").write_text("The codeword is held.")
    with zipfile.ZipFile(folder / "mail.zip", "w") as archive:
        for name in ("RE: what?.txt", "CON.txt"):
            archive.writestr(name, f"The codeword is in {name}")
    pincite = Pincite(Workspace(HERE / "home", embedder=lambda: None))
    report = pincite.add([folder], text_only=True)
    assert (report.added, report.failed) == (5, ()), report
    assert "papers/mail.zip/RE: what?.txt" in (names := {match.document for match in pincite.grep("codeword")})

    holder = held_as_by_excel(note)
    (failure,) = pincite.add([folder], text_only=True).failed
    holder.Close()
    assert failure.path == str(note) and "Word or Excel" in failure.reason, failure
    assert {match.document for match in pincite.grep("codeword")} == names

    pincite.remove(["papers/note.txt"], confirm=bool, purge=True)
    assert not [path for path in (HERE / "home").rglob("*") if path.is_file() and b"is held" in path.read_bytes()]
    pincite.grant(["p", host.current_account().name, "mail.zip", "read", "deny"])
    assert [match.text for match in pincite.grep("codeword")] == ["The codeword is deep."]
    assert pincite.verify_trace().ok


def the_cross_compiled_llama_cpp_computes_sense():
    from llama_cpp import Llama

    from pincite.inference.llama import kernel_name

    assert kernel_name().startswith("AVX")
    model = Llama(str(next(Path(os.environ["PINCITE_MODELS"]).glob("*/model.gguf"))), verbose=False)
    reply = model("The capital of Spain is Madrid. The capital of France is", max_tokens=3, temperature=0)
    assert "Paris" in reply["choices"][0]["text"], reply


def the_start_menu_opens_the_command():
    import pythoncom
    from win32com.shell import shell, shellcon

    link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink)
    menu = shell.SHGetFolderPath(0, shellcon.CSIDL_PROGRAMS, None, 0)
    link.QueryInterface(pythoncom.IID_IPersistFile).Load(f"{menu}\\Pincite.lnk")
    assert subprocess.check_output([link.GetPath(0)[0], "--version"]).startswith(b"pincite ")


for check in (
    the_account_has_a_domain_and_groups,
    a_lock_excludes_threads_and_processes_and_ends_with_its_holder,
    a_file_is_replaced_byte_for_byte_once_it_is_closed,
    what_a_reader_starts_ends_with_it,
    odd_names_long_paths_files_in_use_rules_and_a_purge,
    the_cross_compiled_llama_cpp_computes_sense,
    the_start_menu_opens_the_command,
):
    check()
    print(f"Shown: {check.__name__.replace('_', ' ')}.", flush=True)
