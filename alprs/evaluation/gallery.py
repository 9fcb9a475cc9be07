"""A system's failures, with pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2

from alprs.core.arrays import Pixels
from alprs.core.errors import ImageError
from alprs.core.results import Box
from alprs.evaluation.details import Detail
from alprs.evaluation.texts import align, fold
from alprs.images import load_image
from alprs.pages import data_uri

MAX_CARDS = 48
PICTURE_SIDE = 480
_LABEL_BGR, _READING_BGR = (60, 220, 60), (255, 60, 255)


@dataclass(frozen=True)
class Card:
    failure: Detail
    photo: str | None
    close_up: str | None
    """Data URIs."""
    label_marks: list[tuple[str, bool]]
    reading_marks: list[tuple[str, bool]]
    """Each character, and whether the other text agrees."""


def make_cards(failures: Sequence[Detail], fold_zero: bool) -> list[Card]:
    """Of too many, an even spread, so that one track does not fill the page."""
    shown = min(len(failures), MAX_CARDS)
    return [_card(failures[number * len(failures) // shown], fold_zero) for number in range(shown)]


def _card(failure: Detail, fold_zero: bool) -> Card:
    label, reading = (plate.text if plate else "" for plate in (failure.label, failure.reading))
    label_box = failure.label.box if failure.label else None
    marks = _marks(label, reading, fold_zero), _marks(reading, label, fold_zero)
    try:
        pixels = load_image(failure.sample.path, colour=True)
    except ImageError:
        return Card(failure, None, None, *marks)
    read_box = failure.reading.box if failure.reading and failure.reading.box.area else None
    photo = _outlined(pixels, {_LABEL_BGR: label_box, _READING_BGR: read_box})
    return Card(failure, photo, _close_up(pixels, label_box or read_box), *marks)


def _marks(text: str, other: str, fold_zero: bool) -> list[tuple[str, bool]]:
    folded = fold(text, fold_zero)
    agreed = map(str.__eq__, folded, align(folded, fold(other, fold_zero)), strict=True)
    return [(character, same or not other) for character, same in zip(text, agreed, strict=True)]


def _outlined(pixels: Pixels, boxes: dict[tuple[int, int, int], Box | None]) -> str:
    scale = PICTURE_SIDE / max(pixels.shape[:2])
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    for colour, box in boxes.items():
        if box:
            cv2.rectangle(small, [round(value * scale) for value in box], colour, 2)
    return data_uri(small)


def _close_up(pixels: Pixels, box: Box | None) -> str | None:
    if box is None:
        return None
    margin = box.h // 4
    around = Box(box.x - margin, box.y - margin, box.w + 2 * margin, box.h + 2 * margin)
    x, y, w, h = around.intersection(Box(0, 0, *pixels.shape[1::-1]))
    return data_uri(pixels[y : y + h, x : x + w], max_side=PICTURE_SIDE) if w and h else None
