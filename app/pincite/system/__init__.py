"""Everything that depends on the operating system. A port is one more module that fits `contract.System`."""

import sys

from pincite.system.contract import System

if sys.platform == "win32":
    from pincite.system.windows import Windows as _This
elif sys.platform == "darwin":
    from pincite.system.macos import MacOS as _This
else:
    from pincite.system.linux import Linux as _This

host: System = _This()
