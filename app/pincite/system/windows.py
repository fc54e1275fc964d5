"""Windows 10 and later, for one user."""

import ctypes
import io
import msvcrt
import os
import stat
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import pywintypes
import win32api
import win32con
import win32file
import win32job
import win32net
import win32security
import winerror

from pincite.domain.system import Account
from pincite.system import windows_names

assert sys.platform == "win32"

_GROUP_KINDS = (win32security.SidTypeGroup, win32security.SidTypeAlias, win32security.SidTypeWellKnownGroup)
_EVERYONE = "\\Everyone"
# SYSTEM, the administrators, and two that stand for the owner. Like root, they cannot be kept out.
_NO_STRANGERS = ("S-1-5-18", "S-1-5-32-544", "S-1-3-0", "S-1-3-4")
_IN_USE = "it is open in another program, such as Word or Excel, or closed to this account"
_SECONDS_FOR_OTHERS_TO_CLOSE = 3
_SECONDS_TO_SCAN_A_FOLDER = 120
_AVX2, _FIRST_BUILD_TO_KNOW_AVX2 = 40, 19041


@contextmanager
def _as_os_error(path: str | Path | None = None) -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror.rstrip("."), path and str(path), error.winerror) from None


@cache
def _token() -> tuple[Any, list[Any]]:
    """This process's user and groups, as security identifiers."""
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32con.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    return user, [group for group, _ in win32security.GetTokenInformation(token, win32security.TokenGroups)]


def _name_of(sid: Any) -> str:
    try:
        name, domain, _ = win32security.LookupAccountSid(None, sid)
    except pywintypes.error:
        return str(win32security.ConvertSidToStringSid(sid))
    return f"{domain}\\{name}"


@cache
def _own_account() -> Account:
    user, groups = _token()
    return Account(_name_of(user), tuple(sorted({_EVERYONE, *map(_name_of, groups)})))


@cache
def _look_up(name: str) -> tuple[Any, int]:
    """Cached, since it may ask a domain controller."""
    try:
        sid, _, kind = win32security.LookupAccountName(None, name)
    except (pywintypes.error, ValueError):
        return None, win32security.SidTypeUnknown
    return sid, kind


@cache
def _groups_of(account: str) -> tuple[str, ...]:
    """Another account's. There is no token to read, so a domain's groups within groups are missed."""
    domain, _, user = account.partition("\\")
    names: list[str] = []
    with suppress(pywintypes.error):
        names += win32net.NetUserGetLocalGroups(None, account)
    with suppress(pywintypes.error):
        controller = win32net.NetGetDCName(None, domain)
        names += [f"{domain}\\{group}" for group, _ in win32net.NetUserGetGroups(controller, user)]
    return tuple(sorted({_EVERYONE, *(_name_of(sid) for sid, _ in map(_look_up, names) if sid is not None)}))


@cache
def _owner_only(*, is_folder: bool) -> Any:
    """P keeps the parent's entries out, and OICI hands this one down."""
    owner = win32security.ConvertSidToStringSid(_token()[0])
    attributes = win32security.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SECURITY_DESCRIPTOR = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
        f"D:P(A;{'OICI' * is_folder};FA;;;{owner})", win32security.SDDL_REVISION_1
    )
    return attributes


class Windows:
    name = "Windows"
    can_serve = False
    has_unix_sockets = False
    libreoffice: tuple[str, ...] = (
        os.path.expandvars(r"%ProgramFiles%\LibreOffice\program\soffice.exe"),
        os.path.expandvars(r"%ProgramFiles(x86)%\LibreOffice\program\soffice.exe"),
    )
    """Not by its bare name, which Windows would look for in the working folder first."""

    def current_account(self) -> Account:
        return _own_account()

    def account_named(self, name: str) -> Account:
        sid, kind = _look_up(name)
        if kind != win32security.SidTypeUser:
            return Account(name)
        return _own_account() if sid == _token()[0] else Account(full := _name_of(sid), _groups_of(full))

    def group_members(self, name: str) -> list[str] | None:
        """Only this account is listed: no other can open the data folder."""
        sid, kind = _look_up(name) if "\\" in name else (None, None)
        return [_own_account().name] * (sid in _token()[1]) if kind in _GROUP_KINDS else None

    def open_private(self, path: str | Path, flags: int) -> int:
        """`os.open` cannot give a new file its ACL, and setting it afterwards would leave a gap."""
        if flags & os.O_EXCL:
            disposition = win32con.CREATE_NEW
        else:
            disposition = win32con.CREATE_ALWAYS if flags & os.O_TRUNC else win32con.OPEN_ALWAYS
        access = win32con.GENERIC_READ | win32con.GENERIC_WRITE
        sharing = win32con.FILE_SHARE_READ | win32con.FILE_SHARE_WRITE | win32con.FILE_SHARE_DELETE
        name, attributes = str(self.long_path(Path(path))), _owner_only(is_folder=False)
        with _as_os_error(path):
            handle = win32file.CreateFileW(name, access, sharing, attributes, disposition, 0, None)
        return msvcrt.open_osfhandle(handle.Detach(), os.O_BINARY | os.O_NOINHERIT)

    def open_unnamed(self, folder: Path) -> int | None:
        return None

    def give_name(self, descriptor: int, path: Path) -> None:
        raise NotImplementedError

    def make_private_folder(self, path: Path) -> None:
        if not path.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError), _as_os_error(path):
                win32file.CreateDirectoryW(str(self.long_path(path)), _owner_only(is_folder=True))
            path.mkdir(exist_ok=True)  # Raises if what was in the way is no folder.

    def others_admitted(self, folder: Path) -> str:
        with _as_os_error(folder):
            security = win32security.GetFileSecurity(str(folder), win32security.DACL_SECURITY_INFORMATION)
        if (entries := security.GetSecurityDescriptorDacl()) is None:
            return "its disk keeps no permissions"
        admitted = (
            entry[-1]
            for entry in map(entries.GetAce, range(entries.GetAceCount()))
            if entry[0][0] == win32security.ACCESS_ALLOWED_ACE_TYPE and entry[-1] != _token()[0]
        )
        strangers = (sid for sid in admitted if win32security.ConvertSidToStringSid(sid) not in _NO_STRANGERS)
        return ", ".join(sorted({_name_of(sid).lstrip("\\") for sid in strangers}))

    def close_folder(self, folder: Path) -> None:
        """What is inside and inherits its rights is closed with it."""
        entries = _owner_only(is_folder=True).SECURITY_DESCRIPTOR.GetSecurityDescriptorDacl()
        parts = win32security.DACL_SECURITY_INFORMATION | win32security.PROTECTED_DACL_SECURITY_INFORMATION
        with _as_os_error(folder):
            win32security.SetNamedSecurityInfo(
                str(folder), win32security.SE_FILE_OBJECT, parts, None, None, entries, None
            )

    def command_to_close(self, folder: Path) -> str:
        grant = f"{_own_account().name}:(OI)(CI)F"
        # As two commands, because PowerShell 5.1 has no &&.
        return f'icacls "{folder}" /reset, and then: icacls "{folder}" /inheritance:r /grant:r "{grant}"'

    def advice_to_own(self, folder: Path) -> str:
        grant = f"{_own_account().name}:F"
        return f'Clear its read-only mark, or as an administrator run: icacls "{folder}" /grant "{grant}" /t'

    def copy_access(self, source: Path, descriptor: int) -> None:
        """The replacement stays private."""

    def lock(self, descriptor: int, *, shared: bool, wait: bool) -> bool:
        """It polls, because Ctrl-C cannot end a wait inside LockFileEx."""
        flags = win32con.LOCKFILE_FAIL_IMMEDIATELY | (0 if shared else win32con.LOCKFILE_EXCLUSIVE_LOCK)
        while True:
            try:
                with _as_os_error():
                    win32file.LockFileEx(msvcrt.get_osfhandle(descriptor), flags, 1, 0, pywintypes.OVERLAPPED())
                return True
            except OSError as error:
                if error.winerror != winerror.ERROR_LOCK_VIOLATION:
                    raise
            if not wait:
                return False
            time.sleep(0.005)

    def unlock(self, descriptor: int) -> None:
        with _as_os_error():
            win32file.UnlockFileEx(msvcrt.get_osfhandle(descriptor), 1, 0, pywintypes.OVERLAPPED())

    def write_some(self, descriptor: int, data: bytes, offset: int) -> int:
        os.lseek(descriptor, offset, os.SEEK_SET)
        return os.write(descriptor, data)

    def sync_file(self, descriptor: int) -> None:
        os.fsync(descriptor)

    def sync_folder(self, folder: Path) -> None:
        """Windows has no such call. NTFS journals a folder's entries, and `replace` writes through."""

    def replace(self, source: Path, target: Path) -> None:
        """An open file cannot be replaced. Another Pincite or a virus scanner soon lets go of it; Excel does not."""
        flags = win32file.MOVEFILE_REPLACE_EXISTING | win32file.MOVEFILE_WRITE_THROUGH
        deadline = time.monotonic() + (_SECONDS_TO_SCAN_A_FOLDER if source.is_dir() else _SECONDS_FOR_OTHERS_TO_CLOSE)
        while True:
            try:
                with _as_os_error(target):
                    win32file.MoveFileExW(str(self.long_path(source)), str(self.long_path(target)), flags)
                return
            except PermissionError as error:
                if time.monotonic() > deadline:
                    raise PermissionError(error.errno, _IN_USE, str(target)) from error
            time.sleep(0.02)

    def is_link(self, path: Path) -> bool:
        """`islink` would miss a junction."""
        try:
            return path.lstat().st_reparse_tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
        except OSError:
            return False

    def file_name(self, wanted: str) -> str:
        return windows_names.file_name(wanted)

    def long_path(self, path: Path) -> Path:
        return Path(windows_names.long_spelling(os.path.abspath(path)))

    def plain_path(self, path: Path) -> Path:
        return Path(windows_names.plain_spelling(str(path)))

    def really_opened(self, descriptor: int) -> str | None:
        return None

    def why_unopened(self, error: OSError) -> str:
        return _IN_USE if isinstance(error, PermissionError) else f"it cannot be opened: {error.strerror}"

    def quote(self, argument: str) -> str:
        return f'"{argument}"'

    def start_reader(self, command: Sequence[str], environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
        pipe, nowhere, apart = subprocess.PIPE, subprocess.DEVNULL, subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment, creationflags=apart)

    def confine(self, memory_bytes: int) -> None:
        """This process holds the job's only handle, so whatever it starts ends with it."""
        with _as_os_error():
            job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
            limits = win32job.QueryInformationJobObject(job, kind)
            limits["ProcessMemoryLimit"] = memory_bytes
            limits["BasicLimitInformation"]["LimitFlags"] = (
                win32job.JOB_OBJECT_LIMIT_PROCESS_MEMORY
                | win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
                | win32job.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            )
            win32job.SetInformationJobObject(job, kind, limits)
            win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())
        job.Detach()

    def kill_reader(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(PermissionError):  # It is ending already.
            process.kill()

    def prepare_streams(self) -> None:
        """Redirected, they would use the ANSI code page."""
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)

    def c_library(self) -> ctypes.CDLL:
        return ctypes.cdll.ucrtbase

    def available_cores(self) -> int:
        import psutil

        return max(1, len(psutil.Process().cpu_affinity()))

    def physical_cores(self) -> int:
        import psutil

        return min(int(psutil.cpu_count(logical=False) or 1), self.available_cores())

    def memory_bytes(self) -> int:
        return int(win32api.GlobalMemoryStatusEx()["TotalPhys"])

    def missing_cpu_features(self) -> list[str]:
        """Every processor with AVX2 has the others."""
        can_tell = sys.getwindowsversion().build >= _FIRST_BUILD_TO_KNOW_AVX2
        return ["AVX2"] if can_tell and not ctypes.windll.kernel32.IsProcessorFeaturePresent(_AVX2) else []
