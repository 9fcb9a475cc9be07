"""Several readings of one place become one plate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import cv2
import numpy as np

from alprs.core.results import Candidate, Plate, Point
from alprs.methods.fast.decode.spelling import RUNNERS_UP

type Verified = tuple[Plate, float]
"""A reading, and the probability that it is of a plate."""
_SAME_PLACE = 0.3
"""The share of the smaller outline that two readings of one place have in common."""
_SMALL_PRINT = 0.65
"""Characters below this share of another reading's height are its plate's small print."""
_CREDIBLE = 0.05


def lies_on(point: Point, plate: Plate) -> bool:
    if not plate.box.holds(point):
        return False
    return cv2.pointPolygonTest(np.array(plate.corners, np.float32), point, False) >= 0


def pool_readings(readings: Sequence[Verified]) -> tuple[Plate, ...]:
    places: list[list[Verified]] = []
    for reading in sorted(readings, key=lambda reading: -reading[0].confidence):
        place = next((place for place in places if _overlap(reading[0], place[0][0])), None)
        if place is None:
            places.append([reading])
        else:
            place.append(reading)
    return tuple(_pooled(_without_small_print(place)) for place in places)


def _without_small_print(readings: Sequence[Verified]) -> Sequence[Verified]:
    if len(readings) == 1:
        return readings
    sizes = [median(max(c.box.w, c.box.h) for c in plate.characters) for plate, _ in readings]
    least = _CREDIBLE + 0.2 * readings[0][0].confidence
    credible = [
        size for size, (plate, _) in zip(sizes, readings, strict=True) if plate.confidence > least
    ]
    smallest = _SMALL_PRINT * max(credible, default=0)
    return [reading for reading, size in zip(readings, sizes, strict=True) if size >= smallest]


def _pooled(readings: Sequence[Verified]) -> Plate:
    """The mean opinion. The most confident reading alone would overstate a doubtful plate."""
    if len(readings) == 1:
        return readings[0][0]
    weights = [probability**3 * (plate.confidence + 0.01) for plate, probability in readings]
    texts: dict[str, float] = defaultdict(float)
    for (plate, _), weight in zip(readings, weights, strict=True):
        for text in plate.readings:
            texts[text.text] += text.confidence * weight / sum(weights)
    best = max((plate for plate, _ in readings), key=lambda plate: texts[plate.text])
    confidence = min(texts.pop(best.text), 1.0)
    others = sorted(texts.items(), key=lambda item: -item[1])[:RUNNERS_UP]
    candidates = tuple(Candidate(text, min(own, confidence)) for text, own in others)
    return replace(best, confidence=confidence, candidates=candidates)


def _overlap(a: Plate, b: Plate) -> bool:
    if not a.box.intersection(b.box).area:
        return False
    outlines = [cv2.convexHull(np.array(plate.corners, np.float32)) for plate in (a, b)]
    common = cv2.intersectConvexConvex(outlines[0], outlines[1])[0]
    return common >= _SAME_PLACE * min(map(cv2.contourArea, outlines))
