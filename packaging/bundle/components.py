"""What a bundle is made of, as the SBOM and the licence folder describe it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Component:
    """`source` is the package URL's type. `requires` names components of the same source."""

    source: str
    name: str
    version: str
    purl: str
    licence: str
    sha256: str
    licence_texts: Mapping[str, bytes] = field(default_factory=dict)
    requires: tuple[str, ...] = ()
    kind: str = "library"
