"""Convert the formats that only LibreOffice reads well."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pincite.domain.errors import UnreadableFileError
from pincite.system import host

# A document may link to pictures on the network, and may hold macros.
_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
</item></oor:items>"""


@contextmanager
def converted(path: Path, extension: str) -> Iterator[Path]:
    program = next(filter(None, map(shutil.which, host.libreoffice)), None)
    if program is None:
        raise UnreadableFileError(
            f"reading {path.suffix} needs LibreOffice; install it, or save the file as .{extension}"
        )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = shutil.copyfile(path, folder / f"source{path.suffix}")
        # Its own profile, or it would hand the work to a LibreOffice that the user has open.
        (folder / "profile" / "user").mkdir(parents=True)
        (folder / "profile" / "user" / "registrymodifications.xcu").write_text(_SETTINGS)
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = [
            program,
            profile,
            "--headless",
            "--convert-to",
            extension,
            "--outdir",
            str(folder / "out"),
            str(source),
        ]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        result = folder / "out" / f"source.{extension}"
        if not result.exists():
            raise UnreadableFileError("LibreOffice could not convert it; it may be damaged or have a password")
        yield result
