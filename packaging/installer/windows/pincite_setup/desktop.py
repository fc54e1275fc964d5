"""This account's Start menu, path and list of apps. It needs pywin32, so an installed release runs it."""

import os
import sys
import winreg
from contextlib import suppress
from pathlib import Path

import pythoncom
import pywintypes
import win32con
import win32gui
from win32com.shell import shell, shellcon

from pincite_setup.installation import UNINSTALLER, Installation

_APP = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Pincite"


def register(installation: Installation, version: str) -> None:
    link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink)
    link.SetPath(str(installation.command))
    link.SetWorkingDirectory(str(Path.home()))
    link.SetDescription("Answers about your documents, cited to the page")
    link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(_shortcut()), True)
    facts = {
        "DisplayName": "Pincite",
        "DisplayVersion": version,
        "InstallLocation": str(installation.root),
        "UninstallString": f'"{installation.root / UNINSTALLER}"',
    }
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _APP) as key:
        for name, value in facts.items():
            winreg.SetValueEx(key, name, 0, winreg.REG_SZ, value)
    _set_on_path(installation.command.parent, True)


def unregister(installation: Installation) -> None:
    _shortcut().unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        winreg.DeleteKey(winreg.HKEY_CURRENT_USER, _APP)
    _set_on_path(installation.command.parent, False)


def _shortcut() -> Path:
    return Path(shell.SHGetFolderPath(0, shellcon.CSIDL_PROGRAMS, None, 0), "Pincite.lnk")


def _set_on_path(folder: Path, is_wanted: bool) -> None:
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        others = [each for each in path.split(os.pathsep) if each and Path(each) != folder]
        winreg.SetValueEx(key, "Path", 0, kind, os.pathsep.join(others + [str(folder)] * is_wanted))
    with suppress(pywintypes.error):  # Unheard, the change waits for the next sign-in.
        message = win32con.HWND_BROADCAST, win32con.WM_SETTINGCHANGE, 0, "Environment"
        win32gui.SendMessageTimeout(*message, win32con.SMTO_ABORTIFHUNG, 2000)


if __name__ == "__main__":
    register(Installation(Path(sys.argv[1])), sys.argv[2])
