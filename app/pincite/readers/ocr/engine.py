"""Find and recognise lines of text with the PP-OCR models that come inside the RapidOCR package."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pincite.domain.errors import UnreadableFileError
from pincite.system import host

Image = NDArray[Any]
"""Grey, 0 to 255."""
Quad = NDArray[Any]
"""Four corners, clockwise from the top left."""

_LINE_HEIGHT = 48
_WIDEST_LINE = 4000
_MOST_THREADS = 4


class Character(NamedTuple):
    text: str
    place: float
    """From 0 at the start of its line to 1 at the end."""
    confidence: float


@cache
def _models() -> tuple[Any, Any, list[str]]:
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
    settings.Rec.model_path = os.environ.get("PINCITE_OCR_MODEL") or str(package / "models" / "PP-OCRv6_rec_small.onnx")
    settings.Det.limit_side_len, settings.Det.max_candidates = 64, 5000
    try:
        recogniser = OrtInferSession(settings.Rec)
        return TextDetector(settings.Det), recogniser, ["", *recogniser.get_character_list(), " "]
    except (OSError, KeyError) as error:
        raise UnreadableFileError(f"the OCR model {settings.Rec.model_path} is missing or has no alphabet") from error


def find_lines(image: Image, longest_side: int) -> list[Quad]:
    zoom = min(longest_side / max(image.shape), 2.0)
    size = max(32, round(image.shape[1] * zoom)), max(32, round(image.shape[0] * zoom))
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    boxes = _models()[0](cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)).boxes
    back = np.array([image.shape[1] / size[0], image.shape[0] / size[1]])
    return [] if boxes is None else [box * back for box in boxes]


def cut_out(image: Image, quad: Quad) -> Image:
    width, height = (max(2, round(float(np.linalg.norm(quad[corner] - quad[0])))) for corner in (1, 3))
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    transform = cv2.getPerspectiveTransform(quad.astype(np.float32), corners)
    return cv2.warpPerspective(
        image, transform, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def recognise(line: Image) -> list[Character]:
    """Decoded here because RapidOCR keeps only a line's mean confidence, which hides one doubtful digit."""
    _, recogniser, alphabet = _models()
    width = min(max(8, round(line.shape[1] * _LINE_HEIGHT / line.shape[0])), _WIDEST_LINE)
    padded = np.zeros((1, 3, _LINE_HEIGHT, max(64, -(-width // 8) * 8)), np.float32)
    padded[..., :width] = cv2.resize(line, (width, _LINE_HEIGHT)) / 127.5 - 1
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
