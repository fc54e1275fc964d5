"""Decide whether a PDF that is cut short has lost anything but the index of its objects."""

import re

import pymupdf

_REFERENCE = re.compile(r"(?<![\d.])(\d+) \d+ R\b")
_ONLY_THE_INDEX = re.compile(rb"\s*(?:x?r?e?f?[\s\dfn]*$|xref\b|trailer\b|startxref\b|\d+ \d+ obj\s*<<[^>]*?/XRef\b)")


def is_cut_short(document: pymupdf.Document, data: bytes) -> bool:
    return b"%%EOF" not in data.rstrip(b"\0 \r\n")[-4096:] and not _has_every_object(document, data)


def _has_every_object(document: pymupdf.Document, data: bytes) -> bool:
    """The cut comes after a whole object, and everything that the pages refer to is there."""
    end = data.rfind(b"endobj")
    # The key to an encrypted file is made from its trailer.
    is_locked_out = re.search(rb"/Filter\s*/Standard", data) and document.xref_get_key(-1, "Encrypt")[0] == "null"
    if end < 0 or is_locked_out or not _ONLY_THE_INDEX.match(data, end + len(b"endobj")):
        return False
    waiting, seen = [document.pdf_catalog()], set()
    while waiting:
        if (number := waiting.pop()) not in seen:
            seen.add(number)
            if (
                not 0 < number < document.xref_length()
                or (text := document.xref_object(number, compressed=True)) == "null"
            ):
                return False
            waiting += map(int, _REFERENCE.findall(text))
    return bool(document.page_count)
