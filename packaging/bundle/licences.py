"""Writes each component's licence texts, and an index of them."""

from pathlib import Path

from bundle.components import Component

_HEADER = """\
# Licences

Each folder holds the licence files that its component ships, including those of the libraries inside it.

| Component | Version | Stated licence | Texts |
|---|---|---|---|
"""


def write_licences(components: list[Component], folder: Path) -> None:
    # The models come with a licence's name but not its text, which OpenSSL carries unaltered.
    apache = next(component for component in components if component.name == "openssl").licence_texts
    rows = []
    for component in components:
        home = f"{component.source}/{component.name}"
        texts = component.licence_texts or (apache if component.licence.startswith("Apache") else {})
        for name, text in texts.items():
            path = folder / home / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
        where = f"[{home}]({home})" if texts else "None shipped"
        rows.append(f"| {component.name} | {component.version} | {component.licence or 'Not stated'} | {where} |\n")
    (folder / "README.md").write_text(_HEADER + "".join(rows))
