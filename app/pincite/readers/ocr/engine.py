"""Find and recognise lines of text with the PP-OCR models that come inside the RapidOCR package."""

import os
import tempfile
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pincite.domain.errors import UnreadableFileError
from pincite.readers.ocr.quick_model import write_quick_model
from pincite.system import host

Image = NDArray[Any]
"""Grey, 0 to 255."""
Quad = NDArray[Any]
"""Four corners, clockwise from the top left."""

_LINE_HEIGHT = 48
_QUICK_LINE_HEIGHT = 32
_QUICK_SHARE = 0.75
"""Of a line's height as it is found. The rest is margin, so the letters lose little of their size."""
_MOST_QUICK_SHARE = 0.85
_WIDEST_LINE = 4000
_MOST_THREADS = 4
_BLOCK = 32
"""The sides of what the detector is given are multiples of this."""
_LEAST_CONTRAST = 16


class Character(NamedTuple):
    text: str
    place: float
    """From 0 at the start of its line to 1 at the end."""
    confidence: float


class _Models(NamedTuple):
    detector: Any
    recogniser: Any
    quick_recogniser: Any
    """None if the site has named a recogniser of its own."""
    alphabet: list[str]


@cache
def _models() -> _Models:
    # ONNX Runtime reports to its maker unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from omegaconf import OmegaConf
    from rapidocr.ch_ppocr_det import TextDetector
    from rapidocr.inference_engine.onnxruntime import OrtInferSession
    from rapidocr.utils.log import logger
    from rapidocr.utils.parse_parameters import ParseParams

    logger.disabled = True
    cv2.setNumThreads(1)
    package = Path(str(files("rapidocr")))
    settings = ParseParams.load(package / "config.yaml")
    engine = {
        "intra_op_num_threads": 1 + min(host.available_cores() - 1, _MOST_THREADS) // 2,
        "inter_op_num_threads": 1,
        "enable_cpu_mem_arena": True,
    }
    for part in (settings.Det, settings.Rec):
        part.engine_cfg = OmegaConf.merge(settings.EngineConfig.onnxruntime, engine)
    # Given a path, RapidOCR downloads nothing.
    settings.Det.model_path = str(package / "models" / "PP-OCRv6_det_small.onnx")
    chosen, usual = os.environ.get("PINCITE_OCR_MODEL"), package / "models" / "PP-OCRv6_rec_small.onnx"
    settings.Rec.model_path = chosen or str(usual)
    settings.Det.limit_side_len, settings.Det.max_candidates = 64, 5000
    try:
        recogniser = OrtInferSession(settings.Rec)
        alphabet = ["", *recogniser.get_character_list(), " "]
    except (OSError, KeyError) as error:
        raise UnreadableFileError(f"the OCR model {settings.Rec.model_path} is missing or has no alphabet") from error
    quick = None
    if not chosen:
        with tempfile.TemporaryDirectory() as folder:
            write_quick_model(usual, file := Path(folder, "quick.onnx"), _QUICK_LINE_HEIGHT)
            settings.Rec.model_path = str(file)
            quick = OrtInferSession(settings.Rec)
    return _Models(TextDetector(settings.Det), recogniser, quick, alphabet)


def find_lines(image: Image, longest_side: int) -> list[Quad]:
    zoom = min(longest_side / max(image.shape), 2.0)
    size = _whole_blocks(image.shape[1] * zoom), _whole_blocks(image.shape[0] * zoom)
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    # The detector's time goes by the pixel, so blank margins are left out.
    contrast = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    rows, columns = _marked_stretch(contrast.max(axis=1)), _marked_stretch(contrast.max(axis=0))
    boxes = _models().detector(cv2.cvtColor(small[rows, columns], cv2.COLOR_GRAY2BGR)).boxes
    back = np.array([image.shape[1] / size[0], image.shape[0] / size[1]])
    return [] if boxes is None else [(box + np.array([columns.start, rows.start])) * back for box in boxes]


def _whole_blocks(pixels: float) -> int:
    return max(2, round(pixels / _BLOCK)) * _BLOCK


def _marked_stretch(contrast: NDArray[Any]) -> slice:
    """In whole blocks, with some margin."""
    is_marked = contrast > _LEAST_CONTRAST
    first, last = int(is_marked.argmax()), len(is_marked) - int(is_marked[::-1].argmax())
    length = min(_whole_blocks(last - first + _BLOCK), len(is_marked))
    start = min(max((first + last - length) // 2, 0), len(is_marked) - length)
    return slice(start, start + length)


def cut_out(image: Image, quad: Quad) -> Image:
    width, height = (max(2, round(float(np.linalg.norm(quad[corner] - quad[0])))) for corner in (1, 3))
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    transform = cv2.getPerspectiveTransform(quad.astype(np.float32), corners)
    return cv2.warpPerspective(
        image, transform, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def recognise(line: Image) -> list[Character]:
    return _read(_models().recogniser, line, _LINE_HEIGHT, _width_of(line))


def recognise_quickly(line: Image) -> list[Character]:
    """Empty if the line cannot be read in this way. Only blank rows are cut off, lest a comma lose its tail."""
    if (recogniser := _models().quick_recogniser) is None:
        return []
    contrast = np.abs(line.astype(np.int16) - int(np.median(line[::2, ::4]))).max(axis=1)
    blank, middle = np.flatnonzero(contrast < contrast.max() / 2), len(line) // 2
    top, bottom = max(blank[blank < middle], default=0), min(blank[blank > middle], default=len(line) - 1) + 1
    height = max(round(_QUICK_SHARE * len(line)), bottom - top)
    if height > _MOST_QUICK_SHARE * len(line):
        return []
    start = min(max((len(line) - height) // 2, bottom - height), top)
    # At less than the usual width, doubled letters and digits would merge with no sign of doubt.
    return _read(recogniser, line[start : start + height], _QUICK_LINE_HEIGHT, _width_of(line))


def _width_of(line: Image) -> int:
    return int(min(max(8, round(line.shape[1] * _LINE_HEIGHT / line.shape[0])), _WIDEST_LINE))


def _read(recogniser: Any, line: Image, height: int, width: int) -> list[Character]:
    """Decoded here because RapidOCR keeps only a line's mean confidence, which hides one doubtful digit."""
    alphabet = _models().alphabet
    padded = np.zeros((1, 3, height, max(64, -(-width // 8) * 8)), np.float32)
    padded[..., :width] = cv2.resize(line, (width, height)) / 127.5 - 1
    steps = recogniser(padded)[0]
    pitch = padded.shape[3] / len(steps) / width
    characters: list[Character] = []
    previous = 0
    for step, code in enumerate(steps.argmax(axis=1).tolist()):
        # The model is often unsure at which step a character falls. Only rival characters are doubt about what it is.
        confidence = float(steps[step, code] / max(1 - steps[step, 0], 1e-6)) if code else 0.0
        if code and code != previous:
            characters.append(Character(alphabet[code], min((step + 0.5) * pitch, 1.0), confidence))
        elif code:
            characters[-1] = characters[-1]._replace(confidence=max(confidence, characters[-1].confidence))
        previous = code
    return characters
