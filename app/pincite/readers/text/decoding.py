"""Turn bytes into text."""

import codecs
from contextlib import suppress

from charset_normalizer import CharsetMatch, from_bytes
from webencodings import lookup

from pincite.domain.errors import UnreadableFileError

_IN_USE = """utf_8 utf_16 utf_16_le utf_16_be utf_32 cp1252 cp1250 cp1251 cp1253 cp1255 cp1256
    gb18030 big5 cp932 cp949""".split()
# Short text fits many encodings equally well, and the library's own favourite reads "£500" as "Ł500".
_HEAD_START = {"utf_8": 1.5, "cp1252": 0.15}


def decode(data: bytes, declared: str = "") -> str:
    """`declared` is what the file's format says, read as browsers do: "iso-8859-1" means its Windows superset."""
    if declared and "ascii" not in declared.lower() and not data.startswith(codecs.BOM_UTF8):
        with suppress(LookupError, ValueError):  # Files are mislabelled too.
            return data.decode(known.codec_info.name if (known := lookup(declared)) else declared)
    matches = from_bytes(data, cp_isolation=_IN_USE, threshold=1.5, preemptive_behaviour=False)
    if not matches:
        raise UnreadableFileError("it is binary data, or text in an unknown encoding; save it as UTF-8")
    return str(min(matches, key=_doubt))


def _doubt(match: CharsetMatch) -> float:
    return match.chaos - 0.1 * match.coherence - max(_HEAD_START.get(name, 0) for name in match.could_be_from_charset)
