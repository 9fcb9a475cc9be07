"""What the server asks of its workers."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from alprs.core.photofiles import HEIC, JPEG, PNG, check_encoded, readable_format
from alprs.core.results import Box, Plate
from alprs.images import load_preview
from alprs.outputs.records import plate_record
from alprs.recognition.recognizer import Recognizer

PREVIEW_SIDE = 1600
# Decoding a pixel takes up to 7 bytes as JPEG, 11 as HEIC and 15 or more in other formats, however
# small the file is. These limits hold a worker to what the largest JPEG needs, and admit phones'
# photos and 8K frames.
_MAX_PIXELS = {HEIC: 52_000_000, PNG: 35_000_000}
_MAX_OTHER_PIXELS = 25_000_000

type Job[T] = Callable[[Recognizer, bytes, str], T]
"""Takes the encoded photo and its name."""


@dataclass(frozen=True)
class RecognizedPhoto:
    plates: list[Plate]
    whole: Box
    """The upright photo."""
    seconds: float


def read(recognizer: Recognizer, encoded: bytes, _name: str) -> RecognizedPhoto:
    _check_pixels(encoded)
    analysis = recognizer.analyse(encoded)
    height, width = analysis.pixels.shape[:2]
    seconds = sum(analysis.stage_seconds.values())
    return RecognizedPhoto(analysis.plates, Box(0, 0, width, height), seconds)


def read_as_json(recognizer: Recognizer, encoded: bytes, name: str, *, preview: bool) -> str:
    """A `replies.Recognition`. It is written here, to spare the one process that serves all."""
    photo = read(recognizer, encoded, name)
    reply: dict[str, Any] = {
        "source": name,
        "width": photo.whole.w,
        "height": photo.whole.h,
        "milliseconds": round(1000 * photo.seconds, 2),
        "plates": [plate_record(plate) for plate in photo.plates],
    }
    if preview:  # browsers show neither every format nor every rotation as the reader sees it
        from alprs.pages import data_uri

        pixels = load_preview(encoded, max(photo.whole.w, photo.whole.h) / PREVIEW_SIDE)
        reply["preview"] = data_uri(pixels, max_side=PREVIEW_SIDE)
    return json.dumps(reply, separators=(",", ":"))


def explain(recognizer: Recognizer, encoded: bytes, name: str) -> str:
    from alprs.explain import explain_page

    _check_pixels(encoded)
    return explain_page(recognizer, encoded, name)


def _check_pixels(encoded: bytes) -> None:
    format_ = readable_format(encoded)
    if format_ is not JPEG:  # whose limit is the reader's own
        check_encoded(encoded, _MAX_PIXELS.get(format_, _MAX_OTHER_PIXELS))
