"""Choose the reader for a file. Each is imported only when it is needed."""

import re
from pathlib import Path

from pincite.domain.documents import Content
from pincite.domain.errors import UnreadableFileError
from pincite.readers import limits
from pincite.readers.options import Options
from pincite.readers.text.plain import decode, read_plain

_EXTENSIONS = {
    "pdf": ".pdf",
    "image": ".png .jpg .jpeg .tif .tiff",
    "html": ".html .htm .xhtml",
    "markdown": ".md .markdown",
    "text": ".txt .text",
    "docx": ".docx .docm .dotx",
    "doc": ".doc .odt",
    "rtf": ".rtf",
    "pptx": ".pptx .pptm",
    "ppt": ".ppt .odp",
    "xlsx": ".xlsx .xlsm .xltx",
    "xls": ".xls",
    "ods": ".ods",
    "csv": ".csv .tsv",
    "mail": ".eml .msg",
    "zip": ".zip",
}
_FORMATS = {extension: name for name, extensions in _EXTENSIONS.items() for extension in extensions.split()}
SPREADSHEETS = ("xlsx", "xls", "ods", "csv")
_COMPOUND, _PACKAGE = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"
_WEB_PAGE = re.compile(
    rb"\s*(?:<!--.*?-->\s*|<\?xml[^>]*>\s*)*<(?:!doctype html|html|head|body|table|meta)\b", re.I | re.S
)


def is_spreadsheet(name: str) -> bool:
    return _FORMATS.get(Path(name).suffix.lower()) in SPREADSHEETS


def has_fixed_pages(name: str) -> bool:
    return _FORMATS.get(Path(name).suffix.lower()) in ("pdf", "image", "pptx", "ppt")


def format_of(path: Path) -> str:
    """By its name, except that programs give the names of old Office formats to whatever they export."""
    named = _FORMATS.get(path.suffix.lower())
    if named is None:
        raise UnreadableFileError(f"{path.suffix or 'a file with no extension'} is not a supported format")
    with path.open("rb") as file:
        start = file.read(2048).removeprefix(b"\xef\xbb\xbf")
    if not start:
        raise UnreadableFileError("it is empty")
    if named == "pdf" and _WEB_PAGE.match(start):
        raise UnreadableFileError("it is a web page, not a PDF; download it again, or rename it to .html")
    if named in ("docx", "xlsx", "pptx") and start.startswith(_COMPOUND):
        if "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
            raise UnreadableFileError("it is encrypted; save a copy without the password")
        return named[:-1]
    if path.suffix.lower() not in (".doc", ".xls") or start.startswith(_COMPOUND):
        return named
    if start.startswith(_PACKAGE):
        return named + "x"
    if start.startswith(b"{\\rtf"):
        return "rtf"
    if _WEB_PAGE.match(start):
        return "html"
    is_text = b"\0" not in start or start.startswith(b"\xff\xfe")
    return "csv" if named == "xls" and is_text and not start.startswith(b"<") else named


def _text(path: Path) -> str:
    limits.require(path.stat().st_size, limits.TEXT_BYTES, "bytes of text")
    return decode(path.read_bytes())


def read_as(kind: str, path: Path, options: Options) -> Content:
    match kind:
        case "pdf":
            from pincite.readers.pdf.document import read_pdf

            return read_pdf(path, options)
        case "image":
            from pincite.readers.ocr.images import read_image

            return read_image(path, options)
        case "html" | "markdown":
            from pincite.readers.text.markup import read_html, read_markdown

            return (read_html if kind == "html" else read_markdown)(_text(path))
        case "docx":
            from pincite.readers.office.word import read_word

            return read_word(path)
        case "doc" | "ppt":
            from pincite.readers.office.libreoffice import converted

            with converted(path, kind + "x") as modern:
                return read_as(kind + "x", modern, options)
        case "rtf":
            from pincite.readers.office.rtf import read_rtf

            return read_rtf(path.read_bytes())
        case "pptx":
            from pincite.readers.office.slides import read_slides

            return read_slides(path)
        case "xlsx" | "xls":
            from pincite.readers.sheets.excel import read_xls, read_xlsx

            return (read_xlsx if kind == "xlsx" else read_xls)(path)
        case "ods":
            from pincite.readers.sheets.ods import read_ods

            return read_ods(path)
        case "csv":
            from pincite.readers.sheets.delimited import read_delimited

            return read_delimited(_text(path), path.stem)
        case "mail":
            from pincite.readers.mail.message import read_mail

            return read_mail(path)
        case "zip":
            from pincite.readers.containers import read_archive

            return read_archive(path)
        case _:
            return read_plain(_text(path))
