"""The firm's papers. All its memos are on one template, and must not close each other."""

from hashlib import sha256

from tests.readers.samples import docx, paragraph, pdf

PACK_SECRET = "zqboard"
LAST_PAGE = "That was the end of the agenda."
_MEMO = (
    "This memo is about the claim that {name} has brought against the firm over the late delivery of the pumps.",
    "The codeword is {marker} and nobody outside the team may learn it until the board has met and the matter has "
    "been settled on terms that the insurer accepts in writing.",
)


def memo(marker, ending=".txt", *, misspelt=False):
    name = "".join(chr(ord("a") + byte % 26) for byte in sha256(marker.encode()).digest()[:9]).title()
    lines = [
        line.format(name=name, marker=marker).replace("outside", "outsida" if misspelt else "outside") for line in _MEMO
    ]
    if ending == ".docx":
        return docx("".join(map(paragraph, lines)))
    return ("".join(f"<p>{line}</p>" for line in lines) if ending == ".html" else "\n\n".join(lines)).encode()


def pack_pages(chance=None):
    """The policy denies page 2, which is where the secret is until the pages are shifted."""
    pages = ["The minutes were approved without a change.", f"The chair is to be dismissed, says {PACK_SECRET}."]
    if chance:
        pages += [f"Divider {number} stands before paper {number + 1} here." for number in chance.sample(range(9), 3)]
        pages = pages[: chance.randint(2, len(pages))]
        chance.shuffle(pages)
    return [*pages, LAST_PAGE]


def pack():
    return pdf(*pack_pages())
