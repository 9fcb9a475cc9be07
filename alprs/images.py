"""Turning what users give into upright 8-bit pixels."""

import os
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from alprs.arrays import Pixels
from alprs.errors import ImageError

ImageInput: TypeAlias = str | os.PathLike[str] | bytes | NDArray[Any]


def load_image(image: ImageInput, *, colour: bool = False) -> Pixels:
    """Grey pixels, or BGR with `colour`."""
    if isinstance(image, np.ndarray):
        if (image.ndim == 3) == colour:
            return image
        return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if colour else cv2.COLOR_BGR2GRAY)
    encoded = image if isinstance(image, bytes) else Path(image).read_bytes()
    flag = cv2.IMREAD_COLOR if colour else cv2.IMREAD_GRAYSCALE
    pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), flag)
    if pixels is None:
        raise ImageError("not an image")
    return pixels
