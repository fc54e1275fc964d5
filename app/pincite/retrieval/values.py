"""Names as they are compared: without accents, case or a legal form."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_LEGAL_FORM = re.compile(r"(?: (?:ltd|limited|inc|llc|llp|plc|gmbh|ag|kg|sa|bv|pty|corp|corporation|co))+$")


@lru_cache(maxsize=32768)
def folded(text: str) -> str:
    """Lower-case words without accents, with one space between them."""
    plain = text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return " ".join(_WORD.findall(plain.casefold()))


def name_key(value: str) -> str:
    return _LEGAL_FORM.sub("", folded(value))
