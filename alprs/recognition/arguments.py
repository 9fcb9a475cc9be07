"""Checks of what a program passes to a Recognizer, so that a slip gets an AlprsError."""

import math
from collections.abc import Sequence
from numbers import Real
from types import UnionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alprs.core.errors import AlprsError
from alprs.core.results import Box

type Roi = Sequence[float] | NDArray[Any]
"""A region of interest: x, y, width and height. Fractions of a pixel are dropped."""


def check_type(name: str, value: object, allowed: type | UnionType, expected: str) -> None:
    if not isinstance(value, allowed):
        raise AlprsError(f"{name} must be {expected}, not {type(value).__name__}")


def checked_confidence(value: float | None) -> float | None:
    if value is not None and not (_is_number(value) and 0 <= value <= 1):
        raise AlprsError(f"the minimum confidence must be from 0 to 1, not {value!r}")
    return None if value is None else float(value)


def checked_roi(roi: Roi | None) -> Box | None:
    if roi is None:
        return None
    values = roi.tolist() if isinstance(roi, np.ndarray) else roi
    is_list = isinstance(values, Sequence) and not isinstance(values, bytes | bytearray)
    if not (is_list and len(values) == 4 and all(map(_is_number, values))):
        raise AlprsError(f"the region of interest needs four numbers x, y, w, h, not {roi!r:.80}")
    box = Box(*map(int, values))
    if min(box.x, box.y) < 0 or min(box.w, box.h) <= 0:
        raise AlprsError(f"the region of interest needs x, y >= 0 and w, h > 0, not {tuple(box)}")
    return box


def _is_number(value: object) -> bool:
    return (
        isinstance(value, Real)
        and not isinstance(value, bool)
        and -math.inf < float(value) < math.inf
    )
