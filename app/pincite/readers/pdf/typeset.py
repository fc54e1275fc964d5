"""Draw a few lines or rows of text as a picture, for a file whose pages have no image."""

from collections.abc import Sequence
from html import escape

import pymupdf

from pincite.readers.pdf.page_images import ONE_THREAD

Piece = tuple[str, bool]
"""Text, and whether it is marked."""

_PAGE = pymupdf.Rect(0, 0, 640, 900)
_MARGIN = 6
_ZOOM = 2
_STYLE = """* { font-family: sans-serif; font-size: 9pt; } p { margin: 0 0 4pt 0; } table { border-collapse: collapse; }
td { border: 0.5pt solid #bbbbbb; padding: 1pt 3pt; } .marked { background-color: #ffec78; }"""


def typeset(paragraphs: Sequence[Sequence[Piece]], rows: Sequence[Sequence[Piece]]) -> bytes:
    """A PNG of the paragraphs, and under them the rows as a table."""

    def tagged(tag: str, pieces: Sequence[Piece]) -> str:
        return "".join(f'<{tag} class="{"marked" if marked else ""}">{escape(text)}</{tag}>' for text, marked in pieces)

    html = "".join(f"<p>{tagged('span', pieces)}</p>" for pieces in paragraphs)
    html += f"<table>{''.join('<tr>' + tagged('td', row) + '</tr>' for row in rows)}</table>"
    with ONE_THREAD, pymupdf.open() as document:
        page = document.new_page(width=_PAGE.width, height=_PAGE.height)
        spare, _ = page.insert_htmlbox(_PAGE + pymupdf.Rect(1, 1, -1, -1) * _MARGIN, html, css=_STYLE)
        used = pymupdf.Rect(0, 0, _PAGE.width, _PAGE.height - max(spare, 0))
        return bytes(page.get_pixmap(matrix=pymupdf.Matrix(_ZOOM, _ZOOM), clip=used, alpha=False).tobytes("png"))
