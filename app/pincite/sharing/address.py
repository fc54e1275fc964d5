"""Where the service listens, and whether a command should go to it."""

import os
import socket
from pathlib import Path

from pincite.domain.errors import PinciteError
from pincite.system import host
from pincite.system.files import data_home

SYSTEM_SOCKET = Path("/run/pincite/pincite.sock")
"""Where the shipped systemd unit listens."""


def require_service_support() -> None:
    if not host.can_serve:
        raise PinciteError(
            f"The shared service runs only on Linux. On {host.name} each account has a library of its own, "
            "and its policy does not bind whoever can open the data folder."
        )


def address_for(home: Path) -> Path:
    """Beside the data folder, since nobody else can look inside it."""
    chosen = os.environ.get("PINCITE_SOCKET")
    return Path(chosen).expanduser().absolute() if chosen else Path(f"{home.resolve()}.sock")


def find_service() -> Path | None:
    """None means that the command opens the data folder itself."""
    home = data_home()
    if os.environ.get("PINCITE_SOCKET"):
        require_service_support()
        return address_for(home)
    if not host.can_serve:
        return None
    address = address_for(home)
    owner = _owner(home)
    # In a folder such as /tmp anybody could have made that socket, to be sent our files.
    if owner is not None and _owner(address) == owner and (owner != os.getuid() or _is_listening(address)):
        return address
    # The socket's folder outlives the service, so that a stopped one is reported and no private library stands in.
    is_chosen = bool(os.environ.get("PINCITE_HOME"))
    if (served_by := _owner(SYSTEM_SOCKET.parent)) is None or (is_chosen and owner != served_by):
        return None
    return SYSTEM_SOCKET if owner != os.getuid() or not is_chosen or _is_listening(SYSTEM_SOCKET) else None


def connect_to(address: Path) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(str(address))
    except OSError as error:
        connection.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            raise PinciteError(f"The service at {address} is not running. Ask the administrator to start it.") from None
        raise PinciteError(f"The service at {address} cannot be reached: {error.strerror or error}.") from error
    return connection


def _owner(path: Path) -> int | None:
    try:
        return path.stat().st_uid
    except OSError:
        return None


def _is_listening(address: Path) -> bool:
    try:
        connect_to(address).close()
    except PinciteError:
        return False
    return True
