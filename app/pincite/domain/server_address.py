"""Where a model server may be: a Unix socket or a loopback port, and nowhere else."""

import re
from ipaddress import ip_address

from msgspec import Struct

_PORT_ADDRESS = re.compile(r"(?:http://)?(?:\[([0-9a-f:]+)\]|([0-9.]+|localhost)):([0-9]{1,5})(?:/v1)?/?", re.I | re.A)


class ServerAddress(Struct, frozen=True):
    """A socket's path, or else a numeric host and a port."""

    path: str = ""
    host: str = ""
    port: int = 0

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"unix:{self.path}" if self.path else f"http://{host}:{self.port}"


def parse_server_address(text: str) -> ServerAddress:
    """Raises ValueError with advice. No name is looked up, not even localhost: a hosts file could send it elsewhere."""
    path = text.removeprefix("unix://").removeprefix("unix:")
    if path.startswith("/") and not path.startswith("//") and path.isprintable():
        return ServerAddress(path)
    if found := _PORT_ADDRESS.fullmatch(text):
        host, port = (found[1] or found[2]).lower().replace("localhost", "127.0.0.1"), int(found[3])
        if _is_loopback(host) and 0 < port < 2**16:
            return ServerAddress(host=host, port=port)
    raise ValueError(
        "`server` must be on this machine, because document text is sent to it: "
        'give a Unix socket as "unix:/run/llama/llama.sock", or a loopback port as "http://127.0.0.1:8080"'
    )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return False
