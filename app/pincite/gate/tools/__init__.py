"""Every way in which document content leaves the gate."""

from pincite.gate.tools.reading import Tools
from pincite.gate.vault import in_scope

__all__ = ["Tools", "in_scope"]
