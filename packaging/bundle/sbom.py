"""Describes the bundle as a CycloneDX 1.6 bill of materials."""

import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from bundle.components import Component


def write_sbom(components: list[Component], target: Path) -> None:
    references = {(component.source, component.name): component.purl for component in components}
    product = next(component for component in components if component.purl == references["pypi", "pincite"])

    def needs(component: Component) -> list[str]:
        found = {references.get((component.source, name), "") for name in component.requires}
        if component is product:
            found |= {other.purl for other in components if other.source != "pypi"}
        return sorted(found - {""})

    document = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid.uuid4().urn,
        "version": 1,
        "metadata": {
            "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
            "component": _entry(product) | {"type": "application"},
        },
        "components": [_entry(component) for component in components if component is not product],
        "dependencies": [{"ref": component.purl, "dependsOn": needs(component)} for component in components],
    }
    target.write_text(json.dumps(document, indent=1) + "\n")


def _entry(component: Component) -> dict[str, object]:
    return {
        "type": component.kind,
        "bom-ref": component.purl,
        "name": component.name,
        "version": component.version,
        "purl": component.purl,
        "hashes": [{"alg": "SHA-256", "content": component.sha256}],
        "licenses": [_licence(component.licence)] if component.licence else [],
    }


def _licence(stated: str) -> dict[str, object]:
    try:
        return {"expression": canonicalize_license_expression(stated)}
    except InvalidLicenseExpression:
        return {"license": {"name": stated}}
