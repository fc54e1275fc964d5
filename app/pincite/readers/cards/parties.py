"""Find the names of the companies behind a document."""

import re
from collections import Counter
from collections.abc import Sequence

from pincite.domain.documents import Page

SUFFIX = (
    r"(?=[A-Z])(?i:incorporated|corporation|corp|company|co|limited|trust)"
    r"|(?i:inc|ltd|l\.?l\.?c|l\.?l\.?p|l\.?p|plc|gmbh|pty ltd)|AG|S\.?A\.?S|S\.?[Pp]\.?A|S[./]?A|N\.?V|B\.?V|SE"
    r"|AB|G\.I\.E|N\.A|K\.K"
)
NAME_WORD = r"(?:(?:[A-Z]\.)+|(?:[A-Z]|\d+[A-Z]|[a-z][A-Z])[\w&'’]*(?:[.-]\w+)*|\([A-Z]\w+\))"
_COMPANY = re.compile(
    rf"\b{NAME_WORD}(?: (?:{NAME_WORD}|&|of)){{0,5}}?,? (?:{SUFFIX})\b(?!-)(?:\.?,? (?:{SUFFIX})\b)?\.?"
)
_CHINESE_COMPANY = re.compile(r"[\u4e00-\u9fff（）()]{2,20}?(?:股份)?有限(?:责任)?公司")
_PREAMBLE = re.compile(r"^(?:.*\b(?:between|among|by|agreement|\d{4})\b,? +)?(?:(?:and|the|of) +)?", re.I)
_GENERIC = re.compile(
    r"\b(?:the|this|a|an|our|each|such|delaware|limited|public|investment|joint venture|including)\b ?", re.I
)
_ADDRESSED = re.compile(
    r"(?i:auditors?['’]?s?['’]?\s+report[\s:,–-]+(?:on the [\w ]{0,40}\s)?to\s+the\s+(?:members?|shareholders|trustees)"
    r"\s+of)\s+(\S(?:[^.|]|\.(?=\w)){1,70}?\s(?i:plc|p\.l\.c|limited|ltd|llp|n\.v|s\.a|(?-i:AG|SE|ASA|AB)))\b"
)
_EXACT_NAME = re.compile(r"\(?exact name of (?:each |the )?registrants?", re.I)
_COVER_NOISE = re.compile(
    r"commission file|file n(?:o|umber)|^[\W\d_]*$|transition|^or$|\bform \d|telephone|^\(.*\)$|mark one|[☐☒☑]"
    r"|pursuant to|(?:year|period) ended|washington|exchange (?:act|commission)",
    re.I,
)
_PLACES = "delaware|nevada|florida|new york|california|texas|maryland|ohio|illinois|new jersey|washington|colorado|utah"
_NO_NAME = re.compile(
    rf"(?:{_PLACES}|liability|group|technology|parent|holding|private|insert|contracting|declaration of) \w+\.?"
    r"|(?:name|responsibilities|obligations|employees) of .*|both parties .*",
    re.I,
)
_LISTING = re.compile(r"\((?i:NYSE|NASDAQ|ASX|LSE|TSX|HKEX)[\w ]{0,16}: ?([A-Z]{1,5})\b")
_SYMBOL = re.compile(r"symbols?(?: of| for [\w .’]{1,30})?(?: is)?[: ]+[\"“'‘(]?([A-Z]{1,5})\b")
_COVER_SYMBOL = re.compile(
    r"(?i:common|ordinary|capital stock)[^\n]{0,90}?\s([A-Z]{1,5})\s+(?:\| )?(?i:the )?(?i:new york|nasdaq|nyse)"
)


def registrant(cover: Page) -> str:
    """The name printed above the cover's "exact name of registrant" caption."""
    text = cover.text
    caption = _EXACT_NAME.search(text)
    if not caption:
        return next((b.text for b in cover.blocks if _COMPANY.fullmatch(b.text) and companies(b.text)), "")
    for line in reversed(text[: caption.start()].splitlines()[-3:]):
        name = re.sub(r"^.*\b\d+-\d+(?:-\d+)?\b|_+", "", line).strip(" |")
        if name and len(name) < 80 and not _COVER_NOISE.search(name):
            return name
    return ""


def companies(text: str) -> list[tuple[str, int]]:
    """Each company name, with the position where it ends."""
    found = [(_PREAMBLE.sub("", match[0]), match.end()) for match in _COMPANY.finditer(text)]
    found += [(match[0].lstrip("(（"), match.end()) for match in _CHINESE_COMPANY.finditer(text)]
    return [(name, end) for name, end in found if _is_a_name(name)]


def _is_a_name(name: str) -> bool:
    return not (re.fullmatch(rf"(?:{SUFFIX})?\.?", _GENERIC.sub("", name)) or _NO_NAME.fullmatch(name))


def most_named(pages: Sequence[Page]) -> str:
    """For a cover that shows the name only as a logo."""
    mentions = Counter(name.rstrip(".") for page in pages for name, _ in companies(page.text))
    return mentions.most_common(1)[0][0] if mentions else ""


def audited_company(pages: Sequence[Page]) -> str:
    """A report may show its name only as a logo, but its auditor addresses the members by it."""
    texts = (text for page in pages if "auditor" in (text := page.text).lower())
    names = Counter(" ".join(name.split()) for text in texts for name in _ADDRESSED.findall(text))
    return names.most_common(1)[0][0] if names else ""


def reporting_company(pages: Sequence[Page], named_first: str) -> str:
    return _in_full(named_first or most_named(pages), pages)


def _in_full(name: str, pages: Sequence[Page]) -> str:
    """With the words that nearly always come before it, as a brand in small letters does."""
    text = " ".join(" ".join(page.text for page in pages).split())
    while name and (before := Counter(re.findall(rf"(\S+) {re.escape(name)}", text))):
        word, count = before.most_common(1)[0]
        if count < max(5, 0.8 * before.total()) or not word.isalpha() or word.lower() in ("of", "the", "for", "by"):
            break
        name = f"{word} {name}"
    return name


def issuer(opening: str) -> str:
    """The company that a report or release speaks for."""
    found = companies(opening)
    if listing := _LISTING.search(opening):
        if beside := [name for name, end in found if 0 <= listing.start() - end < 45]:
            return beside[-1]
        if bare := re.search(rf"(?:(?:{NAME_WORD}|&) ){{1,4}}$", opening[: listing.start()]):
            return _PREAMBLE.sub("", bare[0]).strip()
    if headline := re.search(rf"^((?:(?:{NAME_WORD}|&),? ){{1,4}}?)(?i:reports|announces)\b", opening[:800], re.M):
        return headline[1].strip()
    mentions = Counter(name for name, end in found)
    early = [name for name, end in found if end < 400 or mentions[name] > 2]
    return early[0] if early else ""


def tickers(pages: Sequence[Page]) -> tuple[str, ...]:
    for index, page in enumerate(pages):
        text = page.text
        found = (index == 0 and (_COVER_SYMBOL.search(text) or _LISTING.search(text))) or (
            _SYMBOL.search(text) if "symbol" in text else None
        )
        if found:
            return (found[1],)
    return ()
