"""Time OCR on made-up scans, and count the words that it misses: python benchmarks/ocr_speed.py FOLDER [PAGES]

The pages are spaced evenly through the folder's PDFs.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import pymupdf

from pincite.readers.ocr.picture import read_picture

# Dots an inch, degrees of tilt, and whether the page is blurred and compressed.
SCANS = ((200, 0, False), (150, 1, True), (300, 3, True), (200, -2, True), (150, -1, False), (300, 0.5, True))


def words(text):
    return Counter(re.findall(r"[^\W\d]+|\d(?:[\d,.]*\d)?", text))


def scanned(page, dpi, tilt, is_poor):
    drawn = page.get_pixmap(dpi=dpi, colorspace="gray")
    image = np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width)
    turn = cv2.getRotationMatrix2D((drawn.width / 2, drawn.height / 2), tilt, 1)
    image = cv2.warpAffine(image, turn, (drawn.width, drawn.height), flags=cv2.INTER_CUBIC, borderValue=255)
    if not is_poor:
        return image
    _, compressed = cv2.imencode(".jpg", cv2.GaussianBlur(image, (0, 0), dpi / 250), [cv2.IMWRITE_JPEG_QUALITY, 40])
    return cv2.imdecode(compressed, cv2.IMREAD_GRAYSCALE)


def main(folder, count="12"):
    files, count = sorted(Path(folder).glob("*.pdf")), int(count)
    seconds, printed, missed = 0.0, Counter(), Counter()
    for index in range(count):
        document = pymupdf.open(files[index * len(files) // count])
        page, (dpi, *faults) = document[len(document) // 2], SCANS[index % len(SCANS)]
        image = scanned(page, dpi, *faults)
        if not index:
            read_picture(image[:400], 1, 72 / dpi)  # Loads the models.
        started = time.process_time()
        read = read_picture(image, 1, 72 / dpi)
        seconds += time.process_time() - started
        printed += words(page.get_text())
        missed += words(page.get_text()) - words(" ".join(block.text for block in read.blocks))
    numbers = sum(times for word, times in missed.items() if word[0].isdigit())
    print(f"{seconds / count:.2f} CPU seconds a page. Of {printed.total():,} words, {missed.total()} missed", end="")
    print(f", of them {numbers} numbers: {' '.join(list(missed)[:30])}")


if __name__ == "__main__":
    main(*sys.argv[1:])
