"""Image files before they are decoded: their format, their size and the limits on both."""

import io
import os
import re
import stat
import struct
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from alprs.core.errors import ImageError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 100_000_000
MAX_FILE_BYTES = 1 << 30


class ImageTooLargeError(ImageError):
    """An image is above the limit on pixels or bytes."""


class Format(NamedTuple):
    name: str
    signature: bytes
    """Names the format of a file that is too damaged to open, or has only begun to arrive."""
    pillow_name: str = ""


JPEG = Format("JPEG", rb"\xff\xd8\xff", "JPEG")
PNG = Format("PNG", rb"\x89PNG", "PNG")
TIFF = Format("TIFF", rb"II[*+]\x00|MM\x00[*+]", "TIFF")
AVIF = Format("AVIF", rb"....ftyp(?:m[is]f1.{4,16})?avi[fs]", "AVIF")
HEIC = Format("HEIC", rb"....ftyp(?:he[iv][cxms]|m[is]f1)", "HEIF")
_READABLE = (
    JPEG,
    PNG,
    TIFF,
    Format("WebP", rb"RIFF....WEBP", "WEBP"),
    Format("BMP", rb"BM.{12}.\x00\x00\x00", "BMP"),
    Format("PNM", rb"P[1-6]\s+[#0-9]", "PPM"),
    Format("GIF", rb"GIF8[79]a", "GIF"),
    Format("JPEG 2000", rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51", "JPEG2000"),
    AVIF,
    HEIC,
)
_UNREADABLE = (
    Format("JPEG XL", rb"\xff\x0a|\x00\x00\x00\x0cJXL "),
    Format("Photoshop", rb"8BPS"),
)
_SIGNATURE_BYTES = 32
# Most of these are TIFF files whose first picture is a thumbnail, so only the suffix tells.
_RAW_SUFFIXES = frozenset({".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2"})
_PHOTO_SUFFIX = re.compile(
    r"\.(?:jpe?g?|jfif?|png|tiff?|webp|bmp|p[bgpn]m|gif|jp2|avif|hei[cf]|jxl)", re.IGNORECASE
)

_JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_JPEG_SEGMENTS = 20_000


def is_photo(path: Path) -> bool:
    """Whether the suffix, or else the content, is that of a photo, readable or not."""
    # macOS leaves a ._name.jpg of attributes beside each photo on other file systems.
    if not path.name.startswith("._") and (_PHOTO_SUFFIX.fullmatch(path.suffix) or _is_raw(path)):
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb", buffering=0) as file:
            return _find_format(file.read(_SIGNATURE_BYTES)) is not None
    except OSError:
        return False


def read_encoded(path: str | os.PathLike[str]) -> bytes:
    """The bytes of an image file. Errors give the cause without the name."""
    path = Path(path)
    try:
        with path.open("rb", buffering=0) as file:
            if _is_raw(path):
                raise ImageError("camera raw files cannot be read; export the photo as JPEG")
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return read_stream(io.BufferedReader(file))
            readable_format(file.read(_SIGNATURE_BYTES))
            _check_bytes(file.seek(0, os.SEEK_END))
            file.seek(0)
            return file.read()
    except OSError as error:
        raise ImageError(error.strerror) from None
    except ValueError as error:
        raise ImageError(f"not a file name ({error})") from None


def read_stream(stream: BinaryIO) -> bytes:
    """The bytes of an image in a pipe, refused as soon as they cannot be one."""
    encoded = io.BytesIO()
    encoded.write(stream.read(_SIGNATURE_BYTES))
    readable_format(encoded.getvalue())
    while encoded.write(stream.read(1 << 20)):
        _check_bytes(encoded.tell())
    return encoded.getvalue()


def readable_format(encoded: bytes) -> Format:
    """By the first bytes alone."""
    if not encoded:
        raise ImageError("empty file")
    format_ = _find_format(encoded)
    if format_ is None:
        raise ImageError(f"not an image (expected {', '.join(f.name for f in _READABLE)})")
    if format_ in _UNREADABLE:
        raise ImageError(f"{format_.name} images cannot be read; convert the photo to JPEG")
    return format_


def check_encoded(encoded: bytes, max_pixels: int = MAX_PIXELS) -> Format:
    """The format, once the header has shown that the image is within the limit."""
    format_ = readable_format(encoded)
    try:
        size = _jpeg_size(encoded) if format_ is JPEG else _size_by_pillow(encoded, format_)
    except Exception as error:  # Pillow's parsers raise many kinds
        raise damaged(format_) from error
    if size is None:
        raise _too_many_pixels("the image", max_pixels)
    check_size(*size, max_pixels)
    return format_


def open_photo(encoded: bytes, format_: Format) -> Image:
    """With its header read and no pixel decoded."""
    from PIL import Image

    if format_ is HEIC:
        from pi_heif import register_heif_opener

        register_heif_opener()
    return Image.open(io.BytesIO(encoded), formats=[format_.pillow_name])


def check_size(width: int, height: int, max_pixels: int = MAX_PIXELS) -> None:
    if width * height > max_pixels:
        raise _too_many_pixels(f"{width}×{height} pixels", max_pixels)


def damaged(format_: Format) -> ImageError:
    return ImageError(f"truncated or damaged {format_.name} image")


def _too_many_pixels(what: str, max_pixels: int) -> ImageTooLargeError:
    return ImageTooLargeError(f"{what} is above the limit of {max_pixels // 10**6} megapixels")


def _check_bytes(count: int) -> None:
    if count > MAX_FILE_BYTES:
        raise ImageTooLargeError(f"the file is above the limit of {MAX_FILE_BYTES >> 30} GB")


def _is_raw(path: Path) -> bool:
    return path.suffix.lower() in _RAW_SUFFIXES


def _find_format(encoded: bytes) -> Format | None:
    head = encoded[:_SIGNATURE_BYTES]
    formats = _READABLE + _UNREADABLE
    return next((f for f in formats if re.match(f.signature, head, re.DOTALL)), None)


def _jpeg_size(encoded: bytes) -> tuple[int, int]:
    """Not by `Image.open`, which parses the EXIF block and refuses a photo for a fault in it."""
    position = 2
    for _ in range(_MAX_JPEG_SEGMENTS):
        marker = _JPEG_MARKER.search(encoded, position)
        if marker is None:
            break
        length, _, height, width = struct.unpack_from(">HBHH", encoded, marker.end())
        if marker[0][1] in _JPEG_FRAME_MARKERS:
            return width, height
        position = marker.end() + length
    raise ValueError("no frame header")


def _size_by_pillow(encoded: bytes, format_: Format) -> tuple[int, int] | None:
    """None above Pillow's own limit, which is higher than ours."""
    from PIL.Image import DecompressionBombError

    try:
        return _tiff_size(encoded) if format_ is TIFF else open_photo(encoded, format_).size
    except DecompressionBombError:
        return None


def _tiff_size(encoded: bytes) -> tuple[int, int]:
    # From the tags, since `Image.open` refuses pixels that OpenCV decodes, such as float colour.
    from PIL.TiffImagePlugin import IMAGELENGTH, IMAGEWIDTH, ImageFileDirectory_v2

    is_big_tiff = b"+" in encoded[2:4]
    tags = ImageFileDirectory_v2(encoded[: 16 if is_big_tiff else 8])
    file = io.BytesIO(encoded)
    file.seek(tags.next)
    tags.load(file)
    return int(tags[IMAGEWIDTH]), int(tags[IMAGELENGTH])
