"""Choose the reader for a file. Each is imported only when it is needed."""

import os
import re
import tempfile
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pincite.domain.documents import Block, Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.readers import limits
from pincite.readers.archives import open_archive
from pincite.readers.office.passwords import COMPOUND
from pincite.readers.options import Options

_EXTENSIONS = {
    "pdf": ".pdf",
    "image": ".png .jpg .jpeg .tif .tiff",
    "html": ".html .htm .xhtml",
    "mhtml": ".mht .mhtml",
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
    "mbox": ".mbox .mbx",
    "pst": ".pst .ost",
    "zip": ".zip",
}
_FORMATS = {extension: name for name, extensions in _EXTENSIONS.items() for extension in extensions.split()}
SPREADSHEETS = ("xlsx", "xls", "ods", "csv")
_PACKAGE = b"PK\x03\x04"
_WEB_ARCHIVE = re.compile(rb"\s*(?:[\w-]+:.*\n)*?(?:MIME-Version:|Content-Type: multipart/related)", re.I)
_WEB_PAGE = re.compile(
    rb"\s*(?:<!--.*?-->\s*|<\?xml[^>]*>\s*)*<(?:!doctype html|html|head|body|table|meta)\b", re.I | re.S
)


def _named_format(name: str) -> str | None:
    """Without a `Path`, which is slow to make: a question asks this of every document."""
    return _FORMATS.get(os.path.splitext(name)[1].lower())


def is_supported(name: str) -> bool:
    return _named_format(name) is not None


def is_spreadsheet(name: str) -> bool:
    return _named_format(name) in SPREADSHEETS


def has_fixed_pages(name: str) -> bool:
    return _named_format(name) in ("pdf", "image", "pptx", "ppt")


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
    if named in ("docx", "xlsx", "pptx") and start.startswith(COMPOUND):
        return named[:-1]
    if path.suffix.lower() not in (".doc", ".xls") or start.startswith(COMPOUND):
        return named
    if _WEB_ARCHIVE.match(start):
        return "mhtml"
    if start.startswith(_PACKAGE):
        return named + "x"
    if start.startswith(b"{\\rtf"):
        return "rtf"
    if _WEB_PAGE.match(start):
        return "html"
    is_text = b"\0" not in start or start.startswith(b"\xff\xfe")
    return "csv" if named == "xls" and is_text and not start.startswith(b"<") else named


def _text(path: Path) -> str:
    from pincite.readers.text.decoding import decode

    return decode(_text_bytes(path))


def _text_bytes(path: Path) -> bytes:
    limits.require(path.stat().st_size, limits.TEXT_BYTES, "bytes of text")
    return path.read_bytes()


def _holder(what: str) -> Content:
    """What it holds is not named here, because the policy may hide some of it."""
    return Content((Page(1, (Block(f"{what} are separate documents."),)),))


def _merged(name: str, data: bytes, options: Options) -> Content:
    """Text that a program merged into a Word document stays in its own format until Word saves the file."""
    limits.require(options.depth + 1, limits.NESTING, "levels of nesting")
    # As ".doc", its content decides the format: programs call these parts ".dat" or ".bin".
    is_known = data.startswith((b"PK", b"{\\rtf", b"MIME-"))
    suffix = ".doc" if is_known else ".txt" if name.endswith(".txt") else ".html"
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"merged{suffix}")).write_bytes(data)
        return read_as(format_of(path), path, options._replace(depth=options.depth + 1))


def read_as(kind: str, path: Path, options: Options) -> Content:
    match kind:
        case "pdf":
            from pincite.readers.pdf.document import read_pdf

            return read_pdf(path, options)
        case "image":
            from pincite.readers.ocr.images import read_image

            return read_image(path, options)
        case "html":
            from pincite.readers.text.markup import decode_html, read_html

            return read_html(decode_html(_text_bytes(path)))
        case "mhtml":
            from pincite.readers.text.markup import read_web_archive

            return read_web_archive(_text_bytes(path))
        case "markdown":
            from pincite.readers.text.markup import read_markdown

            return read_markdown(_text(path))
        case "docx":
            from pincite.readers.office.word import read_word

            return read_word(path, partial(_merged, options=options))
        case "doc" | "ppt":
            from pincite.readers.office.embedded import embedded_files
            from pincite.readers.office.libreoffice import converted

            with converted(path, kind + "x") as modern:
                content = read_as(kind + "x", modern, options)
                left_out = ["It has embedded files, which are not read."] * any(embedded_files(modern))
                return replace(content, notices=(*content.notices, *left_out))
        case "rtf":
            from pincite.readers.office.rtf import read_rtf

            return read_rtf(path.read_bytes())
        case "pptx":
            from pincite.readers.office.slides import read_slides

            return read_slides(path)
        case "xlsx":
            from pincite.readers.sheets.xlsx import read_xlsx

            return read_xlsx(path)
        case "xls":
            from pincite.readers.sheets.xls import read_xls

            return read_xls(path)
        case "ods":
            from pincite.readers.sheets.ods import read_ods

            return read_ods(path)
        case "csv":
            from pincite.readers.sheets.delimited import read_delimited

            return read_delimited(_text(path), path.stem)
        case "mail":
            from pincite.readers.mail.message import read_mail

            return read_mail(path)
        case "mbox" | "pst":
            return _holder("Mailbox. Its messages")
        case "zip":
            open_archive(path, limits.EXPANDED_BYTES).close()
            return _holder("ZIP archive. Its members")
        case _:
            from pincite.readers.text.plain import read_plain

            return read_plain(_text(path))
