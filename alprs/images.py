"""Turning what users give into upright 8-bit pixels."""

import os
import sys
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from alprs.core.arrays import Pixels
from alprs.core.errors import ImageError
from alprs.core.photofiles import (
    AVIF,
    HEIC,
    JPEG,
    ImageTooLargeError,
    check_encoded,
    check_size,
    damaged,
    open_photo,
    read_encoded,
    read_stream,
)

if TYPE_CHECKING:
    from typing import BinaryIO

    from PIL.Image import Image

__all__ = ["ImageInput", "ImageTooLargeError", "load_image", "load_preview"]

type ImageInput = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | NDArray[Any] | IO[bytes] | Image
)

_CONVERSIONS = {
    (1, True): cv2.COLOR_GRAY2BGR,
    (3, False): cv2.COLOR_BGR2GRAY,
    (4, False): cv2.COLOR_BGRA2GRAY,
    (4, True): cv2.COLOR_BGRA2BGR,
}
"""By the number of channels, and whether colour is wanted."""
_JPEG_REDUCTIONS = {2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4}
_FLOAT_OVERSHOOT = 0.5
"""Resampling and noise carry values out of their range by up to this part of it."""


def load_image(image: ImageInput, *, colour: bool = False) -> Pixels:
    """Grey pixels, or BGR with `colour`, upright.

    Args:
        image: A path, encoded bytes, a binary file, a Pillow image, or a grey or BGR array.
        colour: Whether three channels are wanted.

    >>> from alprs.resources import SAMPLE_PHOTO
    >>> load_image(SAMPLE_PHOTO).shape
    (540, 800)
    """
    # Whoever holds a Pillow image has imported Pillow; others need not wait for it. Another thread
    # may be halfway through that import.
    if isinstance(image, getattr(sys.modules.get("PIL.Image"), "Image", ())):
        return _from_array(_pillow_pixels(cast("Image", image)), colour)
    if hasattr(image, "read"):
        return _decode(_read_file(cast("BinaryIO", image)), colour)
    if isinstance(image, np.ndarray):
        return _from_array(image, colour)
    if isinstance(image, bytes | bytearray | memoryview):
        return _decode(bytes(image), colour)
    if not isinstance(image, str | os.PathLike):
        kind = type(image).__name__
        raise ImageError(
            f"expected a path, encoded bytes, a file, a Pillow image or an array, not {kind}"
        )
    try:
        return _decode(read_encoded(image), colour)
    except ImageError as error:
        raise type(error)(f"{os.fspath(image)}: {error}") from None


def load_preview(encoded: bytes, spare_factor: float) -> Pixels:
    """BGR pixels, perhaps up to `spare_factor` times smaller: a JPEG decodes so in less memory."""
    factor = max((factor for factor in _JPEG_REDUCTIONS if factor <= spare_factor), default=0)
    return _decode(encoded, True, _JPEG_REDUCTIONS.get(factor, 0))


def _read_file(file: BinaryIO) -> bytes:
    try:
        if isinstance(file.read(0), str):
            raise ImageError('the file is open as text; open it with the mode "rb"')
        return read_stream(file)
    except (OSError, TypeError, ValueError) as error:
        raise ImageError(f"cannot read the file: {error}") from None


def _pillow_pixels(image: Image) -> NDArray[Any]:
    from PIL import ImageOps

    check_size(*image.size)
    try:
        upright = ImageOps.exif_transpose(image)
        if upright.mode in ("L", "F") or upright.mode.startswith("I"):
            return np.asarray(upright)
        rgb = np.asarray(upright if upright.mode == "RGB" else upright.convert("RGB"))
        del upright  # a large photo's copies add up
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    except Exception as error:  # Pillow decodes on first use, and its decoders raise many kinds
        raise ImageError(f"cannot read the Pillow image: {error}") from None


def _decode(encoded: bytes, colour: bool, jpeg_flags: int = 0) -> Pixels:
    format_ = check_encoded(encoded)
    if format_ is JPEG:  # its grey is a stored channel, so the colour need not be decoded
        flags = jpeg_flags | (cv2.IMREAD_COLOR if colour else cv2.IMREAD_GRAYSCALE)
    else:
        flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    pixels: NDArray[Any] | None = None
    with suppress(cv2.error, ImageError):
        if format_ in (AVIF, HEIC):  # OpenCV leaves the first on its side, and lacks the second
            pixels = _pillow_pixels(open_photo(encoded, format_))
        else:
            pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), flags)
    if pixels is None:
        raise damaged(format_)
    return _from_array(pixels, colour)


def _from_array(array: NDArray[Any], colour: bool) -> Pixels:
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels not in (1, 3, 4) or not array.size:
        raise ImageError(
            "expected an array of shape (height, width) for grey, (height, width, 3) for BGR "
            f"or (height, width, 4) for BGRA, not {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    if channels == 1:
        array = array.reshape(array.shape[:2])
    if array.dtype != np.uint8:
        # Alpha has no say in the range of the values.
        array = _to_8_bits(array if channels < 4 else array[..., :3])
        channels = min(channels, 3)
    # Numba would compile each kernel again for strided or read-only pixels.
    pixels: Pixels = np.require(array, requirements=["C", "W", "E"])
    conversion = _CONVERSIONS.get((channels, colour))
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def _to_8_bits(array: NDArray[Any]) -> Pixels:
    if array.dtype.kind not in "uif":
        raise ImageError(f"expected integer or float pixels, not {array.dtype}")
    low, high = array.min().item(), array.max().item()
    scaled: NDArray[Any]
    if array.dtype.kind == "f":
        white = 1 if high <= 1 + _FLOAT_OVERSHOOT else 255
        if not -_FLOAT_OVERSHOOT <= low / white <= high / white <= 1 + _FLOAT_OVERSHOOT:
            raise ImageError(f"expected floats from 0 to 1 or 0 to 255, not {low:g} to {high:g}")
        scaled = np.multiply(array, 255 / white, dtype=np.float32)
        np.rint(scaled, out=scaled).clip(0, 255, out=scaled)
    elif low < 0 or high > 0xFFFF:
        raise ImageError(f"expected integers from 0 to 65535, not {low} to {high}")
    else:
        # Cameras store 10, 12 or 14 bits in 16, and only the values tell which.
        depth = next(bits for bits in (8, 10, 12, 14, 16) if high < 1 << bits)
        scaled = array >> (depth - 8)
    return np.asarray(scaled, np.uint8)
