"""Small files, made on the spot."""

import io
import struct
import zipfile

import pymupdf

from pincite.readers.files import read_file

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
STATEMENT = [
    ("", "2024", "2023"),
    ("Revenue", "48,210", "44,975"),
    ("Cost of sales", "(31,604)", "(29,118)"),
    ("Gross profit", "16,606", "15,857"),
    ("Research and development", "(2,390)", "(2,147)"),
    ("Net income", "7,083", "6,529"),
]


def text_of(path):
    return "\n".join(page.text for page in read_file(path).pages)


def tables_of(path):
    return [table for page in read_file(path).pages for table in page.tables]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def pdf(*pages, size=(420, 200), **saving):
    """Each page is a line of text, or a function that draws it."""
    document = pymupdf.open()
    for content in pages:
        page = document.new_page(width=size[0], height=size[1])
        if callable(content):
            content(page)
        elif content:
            page.insert_text((30, 50), content)
    return document.tobytes(**saving)


def statement(page):
    page.insert_text((30, 30), "Consolidated Statement of Income")
    page.insert_text((30, 46), "(in thousands of dollars)", fontsize=9)
    for line, (label, *figures) in enumerate(STATEMENT):
        page.insert_text((30, 72 + 16 * line), label, fontsize=10)
        for right, figure in zip((300, 380), figures, strict=True):
            page.insert_text(
                (right - pymupdf.get_text_length(figure, fontsize=10), 72 + 16 * line), figure, fontsize=10
            )


def picture(content, degrees=0, dpi=200, size=(420, 200)):
    return picture_of(pymupdf.open(stream=pdf(content, size=size))[0], degrees, dpi)


def picture_of(page, degrees=0, dpi=200):
    from PIL import Image

    drawn = page.get_pixmap(dpi=dpi, colorspace="gray")
    image = Image.frombytes("L", (drawn.width, drawn.height), drawn.samples)
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def scanned(content, degrees=0):
    def draw(page):
        buffer = io.BytesIO()
        picture(content, degrees).save(buffer, "PNG")
        page.insert_image(page.rect, stream=buffer.getvalue())

    return draw


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def section(header_kind, properties=""):
    return f'<w:sectPr><w:headerReference w:type="{header_kind}" w:id="header"/>{properties}</w:sectPr>'


def word_table(rows):
    """A cell is its text, or its text and its properties."""
    cells = ([cell if isinstance(cell, tuple) else (cell, "") for cell in row] for row in rows)
    lines = ("".join(f"<w:tc><w:tcPr>{extra}</w:tcPr>{paragraph(text)}</w:tc>" for text, extra in row) for row in cells)
    return "<w:tbl>" + "".join(f"<w:tr>{line}</w:tr>" for line in lines) + "</w:tbl>"


def docx(body, files=(), **parts):
    """`files` are other parts, each with its kind of link, its name and its content."""
    links = "".join(f'<Relationship Id="{name}" Type="office/{name}" Target="{name}.xml"/>' for name in parts)
    members = {f"word/{name}.xml": f"<w:{name} {WORD}>{xml}</w:{name}>" for name, xml in parts.items()}
    for kind, name, content in files:
        links += f'<Relationship Id="{name}" Type="office/{kind}" Target="{name}"/>'
        members[f"word/{name}"] = content
    members["word/document.xml"] = f"<w:document {WORD}><w:body>{body}</w:body></w:document>"
    return zipped(members | {"word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>"})


def compound_file(tree):
    """The container of MSG and XLS files. A dict is a folder. Every stream is small, and so in the mini stream."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, mini, mini_chain = [["Root Entry", 5, free, free, end, 0]], bytearray(), []

    def chain(start, length):
        return [*range(start + 1, start + length), end]

    def add(folder, parent):
        previous = None
        for name, content in folder.items():
            entries.append(entry := [name, 1 if isinstance(content, dict) else 2, free, free, end, 0])
            if previous:
                previous[2] = len(entries) - 1
            else:
                parent[3] = len(entries) - 1
            previous = entry
            if isinstance(content, dict):
                add(content, entry)
            else:
                entry[4:] = len(mini_chain), len(content)
                mini_chain.extend(chain(len(mini_chain), -(-len(content) // 64)))
                mini.extend(content + bytes(-len(content) % 64))

    def numbers(values):
        return struct.pack(f"<{len(values)}I", *values) + b"\xff" * (-4 * len(values) % 512)

    add(tree, entries[0])
    entries[0][4:] = 1, len(mini)
    directory = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, right, child, *place)
        for name, kind, right, child, *place in entries
    )
    parts = [part + bytes(-len(part) % 512) for part in (bytes(mini), numbers(mini_chain), directory)]
    sectors, starts = [0xFFFFFFFD], []
    for part in parts:
        starts.append(len(sectors))
        sectors += chain(len(sectors), len(part) // 512)
    fields = (0x3E, 3, 0xFFFE, 9, 6, 0, 1, starts[2], 0, 4096, starts[1], len(parts[1]) // 512, end, 0, 0)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x10I", *fields)
    return header.ljust(512, b"\xff") + numbers(sectors) + b"".join(parts)
