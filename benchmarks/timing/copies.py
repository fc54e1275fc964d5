"""Multiply a folder of PDFs so that no two files, and no two pages, are the same."""

from pathlib import Path

import pymupdf

_PLACEHOLDER = "0" * 12


def write_copies(source: Path, target: Path, copies: int) -> None:
    """The companies and years stay, so a question has that many more filings that fit it."""
    files = sorted(source.glob("*.pdf"))
    target.mkdir(parents=True, exist_ok=True)
    for index, file in enumerate(files):
        with pymupdf.open(file) as document:
            stamps = {}
            for page in document:
                page.insert_text((20, 14), f"Reference {_PLACEHOLDER}", fontsize=7)
                xref = page.get_contents()[-1]
                stamps[xref] = document.xref_stream(xref)
            # Rewriting the stamp's stream is a hundred times faster than stamping again.
            for copy in range(copies):
                for number, (xref, stream) in enumerate(stamps.items()):
                    reference = f"{copy:03}{index:04}{number:05}"
                    document.update_stream(xref, stream.replace(_hex(_PLACEHOLDER), _hex(reference)), compress=False)
                document.save(target / f"{file.stem}-{copy}.pdf")


def _hex(text: str) -> bytes:
    return text.encode().hex().encode()
