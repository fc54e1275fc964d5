import sys
from pathlib import Path

# The build scripts and the Windows installer are no part of the installed package.
sys.path += [str(Path(__file__).parents[2] / folder) for folder in ("packaging", "packaging/installer/windows")]
