"""Every way in which document content leaves the gate."""

from pincite.gate.scopes import in_scope
from pincite.gate.tools.reading import Tools

__all__ = ["Tools", "in_scope"]
