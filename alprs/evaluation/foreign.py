"""Another system's plates, as JSON or a Python function gives them, turned into a `Run`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from alprs.core.platetext import bare_text
from alprs.core.results import Box, Character, Plate
from alprs.datasets.fields import MAX_COORDINATE
from alprs.evaluation.runs import NO_BOX, Outcome, Run, split_at, text_plate

MAX_READING_LENGTH = 64
MAX_READINGS = 1000
"""Of one image."""


@dataclass(frozen=True)
class Prediction:
    """A plate, and whether its confidence is the system's own."""

    plate: Plate
    has_confidence: bool = False


def parse_prediction(given: object) -> Prediction:
    """From a `Plate`, a text, or a mapping like those of `--format json`. Raises ValueError.

    >>> parse_prediction({"text": "abc-1234", "xyxy": [10, 20, 110, 50]}).plate.box
    Box(x=10, y=20, w=100, h=30)
    """
    if isinstance(given, Plate):
        return Prediction(replace(given, text=_text(given.text)), True)
    if isinstance(given, str):
        return Prediction(text_plate(_text(given)))
    if not isinstance(given, Mapping) or "text" not in given:
        raise ValueError(f'a plate is a text, or an object with a "text"; not {given!r:.60}')
    characters = tuple(
        Character(_text(character.get("text")), _confidence(character), _box(character))
        for character in _mappings(given.get("characters") or ())
    )
    text, box, layout = _text(given["text"]), _box(given), str(given.get("layout") or "")
    plate = Plate(text, _confidence(given), layout, box, box.corners, characters)
    return Prediction(plate, given.get("confidence") is not None)


def foreign_run(
    name: str,
    images: Sequence[Sequence[Prediction] | str],
    min_confidence: float | None,
    details: Mapping[str, object],
) -> Run:
    """`images` holds each sample's predictions, or the reason why it has none."""
    given = [one for image in images if not isinstance(image, str) for one in image]
    has_confidences = any(one.has_confidence for one in given)
    if has_confidences and not all(one.has_confidence for one in given):
        raise ValueError("some plates have a confidence and others none; give it for all or none")
    if any(len(image) > MAX_READINGS for image in images if not isinstance(image, str)):
        raise ValueError(f"an image has more than {MAX_READINGS} plates")
    minimum = (min_confidence or 0) if has_confidences else None
    outcomes = tuple(
        Outcome(error=image) if isinstance(image, str) else split_at(minimum or 0, _plates(image))
        for image in images
    )
    text_only = not any(one.plate.box.area for one in given)
    details = {**details, "region": None, "min_confidence": minimum}
    return Run(name, outcomes, text_only, details, has_confidences=has_confidences)


def _plates(image: Iterable[Prediction]) -> list[Plate]:
    """Each once. A box without a text stays: a detector can be scored on its boxes alone."""
    plates = dict.fromkeys(prediction.plate for prediction in image)
    return [plate for plate in plates if plate.text or plate.box.area]


def _mappings(characters: object) -> Sequence[Mapping[str, Any]]:
    if isinstance(characters, list | tuple) and all(isinstance(c, Mapping) for c in characters):
        return characters
    raise ValueError('"characters" must be a list of objects, each with a "text" and a "box"')


def _text(written: object) -> str:
    if not isinstance(written, str | None) or len(written or "") > MAX_READING_LENGTH:
        raise ValueError(f"{written!r:.60} is no plate's text")
    return bare_text(written or "")


def _confidence(record: Mapping[str, Any]) -> float:
    if (value := record.get("confidence")) is None:
        return 1.0
    if not isinstance(value, Real) or value < 0 or not value <= 1:
        raise ValueError(f"a confidence is a number from 0 to 1, not {value!r:.40}")
    return float(value)


def _box(record: Mapping[str, Any]) -> Box:
    if (box := record.get("box")) is not None:
        if isinstance(box, Mapping):
            box = [box.get(key) for key in Box._fields]
        elif not isinstance(box, Box):
            raise ValueError(
                'a box of four bare numbers may mean two things; write "box": {"x": …, "y": …, '
                '"w": …, "h": …}, or "xyxy": [left, top, right, bottom]'
            )
        x, y, w, h = _four_numbers(box)
    elif (corners := record.get("xyxy")) is not None:
        x, y, right, bottom = _four_numbers(corners)
        w, h = right - x, bottom - y
    elif "bbox" in record:
        raise ValueError(
            '"bbox" may mean two things; name it "xyxy", or give "box" with x, y, w, h'
        )
    else:
        return NO_BOX
    if min(w, h) < 0 or 0 < max(w, h) < 1:
        raise ValueError(f"a box of {w:g}×{h:g} cannot be; boxes are in pixels")
    return Box(round(x), round(y), round(w), round(h))


def _four_numbers(values: Any) -> list[float]:
    try:
        numbers = [] if isinstance(values, str) else [float(value) for value in values]
    except TypeError, ValueError, OverflowError:
        numbers = [math.nan]
    if len(numbers) != 4 or not all(abs(number) < MAX_COORDINATE for number in numbers):
        raise ValueError(f"a box needs four numbers of pixels, not {values!r:.60}")
    return numbers
