"""Time a made-up Outlook mailbox: python -m benchmarks.long_mailbox MESSAGES [--gib N]

It is added to a library. With --gib, its messages lie at the far end of a file of that size, the rest of which is a
hole, and only its last batch is unpacked.
"""

import argparse
import resource
import tempfile
from pathlib import Path

from pincite.readers.containers import unpack
from pincite.readers.mail.pst_nodes import Node, Nodes
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from tests.readers.mailboxes import Mailbox

_IN_A_FOLDER = 400
_BATCH = 2000
_NOON, _MINUTE = 133541136000000000, 6 * 10**8


def write(path: Path, messages: int, hole: int) -> None:
    def message(n: int) -> dict[int, object]:
        body = f"Order {n} was delivered, and {n % 97} pallets of it were damaged. " * 6
        return {0x0037: f"Order {n}", 0x1000: body, 0x0039: _NOON + n * _MINUTE, 0x0C1F: "ann@tern.example"}

    starts = range(0, messages, _IN_A_FOLDER)
    Mailbox(path, hole).write({f"Box {at}": map(message, range(at, min(messages, at + _IN_A_FOLDER))) for at in starts})


def cost() -> tuple[float, int]:
    """CPU seconds with those of finished readers, and the most memory of any one process in MB."""
    uses = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(use.ru_utime + use.ru_stime for use in uses), max(use.ru_maxrss for use in uses) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=int)
    parser.add_argument("--gib", type=float, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, "mail.pst"), args.messages, int(args.gib * 1024**3))
        before = cost()[0]
        if args.gib:
            with path.open("rb") as file:
                start = [node.id for node in Nodes(file).from_on(0) if isinstance(node, Node)][-_BATCH]
            before = cost()[0]
            read = sum(bool(one.file) for one in unpack(path, Path(folder), None, 10**9, start))
        else:
            read = Pincite(Workspace(Path(folder, "home"))).add([path], text_only=True).added - 1
        seconds, memory = cost()
        print(
            f"{path.stat().st_size / 1024**3:.2f} GiB: {read:,} messages, {seconds - before:.0f} s of CPU, {memory} MB"
        )


if __name__ == "__main__":
    main()
