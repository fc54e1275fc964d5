"""Reads policy.csv strictly. Casbin's own loader drops the lines it does not understand, denies included."""

import codecs
import re
from collections.abc import Collection

from msgspec import Struct

from pincite.domain.errors import PolicyError
from pincite.domain.text import scrub
from pincite.policy.rules import Statement, statement_of

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_OTHER_BREAK = re.compile("[\x00\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")
_SEPARATOR = re.compile(r"[,;|]|\t(?![\t ]*[,;|])")
_NOTHING = re.compile(r"""[\s,;|"]*(?:#.*)?|"?sep=."?[\s,;]*""", re.IGNORECASE)
_FIELD_COUNTS = {"p": 5, "g": 3}
_HEADER = re.compile(
    r"p_?type|type|kind|v[0-5]|sub(?:ject)?|who|user|role|obj(?:ect)?|resource|documents?|act(?:ion)?|eft|effect", re.I
)


class PolicyText(Struct, frozen=True):
    """A file's lines with their endings, and what is needed to write them back byte for byte."""

    lines: tuple[str, ...]
    mark: bytes = b""
    encoding: str = "utf-8"

    @classmethod
    def decode(cls, data: bytes) -> "PolicyText":
        mark, encoding = next((known for known in _MARKS if data.startswith(known[0])), (b"", "utf-8"))
        try:
            text = data[len(mark) :].decode(encoding, "surrogateescape")
        except UnicodeDecodeError as error:
            raise PolicyError("policy.csv is damaged UTF-16, so nothing is allowed. Save it as UTF-8.") from error
        return cls(tuple(_LINE.findall(text)), mark, encoding)

    def encode(self) -> bytes:
        return self.mark + "".join(self.lines).encode(self.encoding, "surrogateescape")

    def statements(self, classes: Collection[str] | None = None) -> list[Statement]:
        found: list[Statement] = []
        for number, line in enumerate(self.lines, 1):
            try:
                # Bytes of an unknown code page do no harm in a comment, and are refused in a field.
                fields = _fields(re.sub("[\ud800-\udfff]", "\ufffd", line))
                is_header = not found and len(fields) > 2 and all(map(_HEADER.fullmatch, fields))
                if fields and not is_header:
                    found.append(statement_of(fields, number, classes))
            except ValueError as error:
                message = f"policy.csv line {number}: {error}. Nothing is allowed until it is mended."
                raise PolicyError(scrub(message)) from None
        return found


def separator_of(line: str) -> str:
    found = _SEPARATOR.search(line.strip())
    return found[0] if found else ","


def _fields(line: str) -> list[str]:
    if odd := _OTHER_BREAK.search(line):
        raise ValueError(f"it holds the control character U+{ord(odd[0]):04X}; save the file as plain UTF-8 text")
    # Joining two files leaves a byte-order mark at the start of a line.
    line = line.lstrip("\ufeff").strip()
    if _NOTHING.fullmatch(line):
        return []
    # A spreadsheet that took the whole line for one cell saves it in quotes, or followed by empty cells.
    if whole := re.fullmatch(r'"((?:[^"]|"")*)"[\s,;]*', line):
        line = whole[1].replace('""', '"').strip()
    return _split(line.rstrip(",;| \t"), separator_of(line))


def _split(line: str, separator: str) -> list[str]:
    space, mark = rf"[^\S{separator}]*+", re.escape(separator)
    quoted = re.compile(rf'{space}"((?:[^"]|"")*)"{space}(?:{mark}|$|(?=#))')
    bare = re.compile(rf"([^{mark}]*)(?:{mark}|$)")
    fields: list[str] = []
    position = 0
    while position < len(line):
        still_expected = _FIELD_COUNTS.get(fields[0].lower(), 0) - len(fields) if fields else None
        if still_expected == 0 and _NOTHING.fullmatch(line, position):
            break
        if found := quoted.match(line, position):
            field = found[1].replace('""', '"').strip()
        else:
            found = bare.match(line, position)
            assert found
            field = found[1].strip()
            if still_expected != 1 or "#" not in field:
                _refuse_stray_quotes(field)
        if still_expected == 1 and "#" in field:
            return [*fields, field.partition("#")[0].strip()]
        fields.append(field)
        position = found.end()
    return fields


def _refuse_stray_quotes(field: str) -> None:
    if '"' in field or field.startswith(tuple("'‘’“”„«`")):
        raise ValueError(f'the quotation marks in {field} are unclear; use a pair of plain " around a whole field')
