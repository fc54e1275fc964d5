"""macOS, for one user. It has never been run."""

import fcntl
import os
import sys

from pincite.system.posix import Posix

assert sys.platform == "darwin"


class MacOS(Posix):
    name = "macOS"
    can_serve = False
    libreoffice = (*Posix.libreoffice, "/Applications/LibreOffice.app/Contents/MacOS/soffice")

    def sync_file(self, descriptor: int) -> None:
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # fsync stops at the drive's cache.
        except OSError:
            os.fsync(descriptor)

    def available_cores(self) -> int:
        return os.cpu_count() or 1

    def physical_cores(self) -> int:
        """About half are either second threads or slow cores."""
        return max(1, self.available_cores() // 2)

    def missing_cpu_features(self) -> list[str]:
        """There is no bundle, so llama.cpp was built for this processor."""
        return []
