"""Read photographs and scans: PNG, JPEG, and TIFF with any number of pages."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from pincite.domain.documents import Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.readers import limits
from pincite.readers.options import MostlyScannedError, Options

_LONGEST_SIDE = 3600
_PAGE_POINTS = 792
_SMALLEST_SIDE = 12


def read_image(path: Path, options: Options) -> Content:
    if options.puts_off_scans:
        raise MostlyScannedError
    Image.MAX_IMAGE_PIXELS = None  # Checked below, against Pincite's own limit.
    pages = []
    try:
        with Image.open(path, formats=["PNG", "JPEG", "TIFF"]) as file:
            limits.require(getattr(file, "n_frames", 1), limits.PAGES, "pages")
            # The further frames of a JPEG or PNG are previews or animation.
            for number, frame in enumerate(ImageSequence.Iterator(file) if file.format == "TIFF" else [file], 1):
                limits.require(frame.width * frame.height, limits.PIXELS, "pixels")
                pages.append(_page(_grey(frame), number))
                options.on_progress()
    except (OSError, SyntaxError, EOFError) as error:
        raise UnreadableFileError("it is cut short, damaged or not a PNG, JPEG or TIFF picture") from error
    return Content(tuple(pages))


def _grey(frame: Image.Image) -> Image.Image:
    across, down = (float(dots) for dots in frame.info.get("dpi", (0, 0)))
    if 0 < down < across < 3 * down:  # A fax has half as many lines as columns to the inch.
        frame = frame.resize((frame.width, round(frame.height * across / down)))
    frame = ImageOps.exif_transpose(frame)
    if frame.mode.startswith("I"):
        values = np.asarray(frame, dtype=np.float32)
        frame = Image.fromarray((values * (255 / max(float(values.max()), 1))).astype(np.uint8))
    if frame.has_transparency_data:
        frame = Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame.convert("RGBA"))
    grey = frame.convert("L")
    grey.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return grey


def _page(image: Image.Image, number: int) -> Page:
    pixels = np.asarray(image)
    if min(image.size) < _SMALLEST_SIDE or np.ptp(pixels) < 16:
        return Page(number)
    from pincite.readers.ocr.picture import read_picture

    return read_picture(pixels, number, _PAGE_POINTS / max(image.size))
