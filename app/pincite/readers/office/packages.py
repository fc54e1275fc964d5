"""Open the ZIP packages of XML that Office and OpenDocument files are."""

import posixpath
import zipfile
from pathlib import Path

from lxml import etree

from pincite.domain.errors import UnreadableFileError
from pincite.readers import limits

Element = etree._Element


def open_package(path: Path) -> zipfile.ZipFile:
    try:
        package = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise UnreadableFileError("it is damaged, or not the kind of file that its name says") from error
    limits.require_modest_expansion(package, path, limits.OFFICE_EXPANDED_BYTES)
    return package


def parse_part(package: zipfile.ZipFile, name: str) -> Element:
    try:
        return etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False, remove_comments=True))
    except (KeyError, etree.XMLSyntaxError) as error:
        raise UnreadableFileError("a part of it is missing, damaged or nested too deeply") from error


def related_parts(package: zipfile.ZipFile, part: str) -> dict[str, dict[str, str]]:
    """The parts that one part links to, by kind and then by the link's identifier."""
    folder, name = posixpath.split(part)
    listing, names = posixpath.join(folder, "_rels", f"{name}.rels"), set(package.namelist())
    related: dict[str, dict[str, str]] = {}
    for link in parse_part(package, listing) if listing in names else ():
        target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        if target in names:
            related.setdefault(link.get("Type", "").rpartition("/")[2], {})[link.get("Id", "")] = target
    return related
