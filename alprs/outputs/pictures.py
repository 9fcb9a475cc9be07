"""The PNG files of `-o`. Each carries a mark, so that it is never taken for a user's photo."""

import errno
import hashlib
import os
import re
import struct
from pathlib import Path
from typing import TYPE_CHECKING

from isal import isal_zlib

from alprs.core.errors import AlprsError
from alprs.outputs.result import InputResult

if TYPE_CHECKING:
    from alprs.core.arrays import Pixels

PICTURE_SUFFIX = "_output.png"
_MARK = b"Software\0alprs"
_FILTER_UP = 2
_MAX_NAME_BYTES = 255


def encode_picture(bgr: Pixels) -> bytes:
    """A PNG file, written here because of speed.

    OpenCV's and Pillow's encoders use zlib, which takes four times as long as ISA-L for a file of
    the same size, and as long as reading the plates four times.
    """
    import cv2
    import numpy as np

    height, width = bgr.shape[:2]
    rows = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB).reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = _FILTER_UP
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),  # 8-bit RGB
        b"tEXt": _MARK,
        b"IDAT": isal_zlib.compress(filtered.data, 1),
        b"IEND": b"",
    }
    parts = [b"\x89PNG\r\n\x1a\n"]
    for kind, content in chunks.items():
        checksum = isal_zlib.crc32(content, isal_zlib.crc32(kind))
        parts += [struct.pack(">I", len(content)), kind, content, struct.pack(">I", checksum)]
    return b"".join(parts)


def is_own_picture(path: Path) -> bool:
    try:
        if not path.name.endswith(PICTURE_SUFFIX) or not path.is_file():
            return False
        with path.open("rb") as file:
            return _MARK in file.read(64)
    except OSError:
        return False


class PictureSink:
    """A folder of pictures, in which only those that alprs drew are ever replaced."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AlprsError(f"cannot make the folder {folder}: {error.strerror}") from None

    def write(self, name: str, result: InputResult) -> None:
        """Raises AlprsError if this picture cannot be written, and OSError on a full disk."""
        path = _within_name_limit(self._folder / (_picture_name(name, result) + PICTURE_SUFFIX))
        try:
            if path.exists() and path.stat().st_size and not is_own_picture(path):
                raise AlprsError(f"{path} was not written by alprs; move it or choose another -o")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(result.picture or b"")
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise AlprsError(f"cannot write {path}: {error.strerror}") from None


def _picture_name(name: str, result: InputResult) -> str:
    event = result.event
    if event is None:
        return name
    if not event.live:
        return f"{name}_{event.start:.3f}s_{event.plate.text}"
    camera = re.sub(r"[^A-Za-z0-9.]+", "-", name.rpartition("://")[2]).strip("-.")
    moment = re.sub("[-:]", "", str(event.time_fields()["start_time"]))
    return f"{camera}_{moment}_{event.plate.text}"


def _within_name_limit(path: Path) -> Path:
    """A name that is too long for file systems has its middle replaced by a hash of the whole."""
    name = os.fsencode(path.name)
    if len(name) <= _MAX_NAME_BYTES:
        return path
    kept = _MAX_NAME_BYTES // 3
    start, end = (part.decode(errors="ignore") for part in (name[:kept], name[-kept:]))
    return path.with_name(f"{start}~{hashlib.sha256(name).hexdigest()[:12]}~{end}")
