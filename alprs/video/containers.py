"""Whether a video file is all there.

A whole file may hold fewer frames than it announces: it was trimmed by an edit list, or its
sound outlasts its picture. OpenCV ends it just as it ends a file that was cut short, so the
container's own sizes decide between the two.
"""

import re
import struct
from pathlib import Path
from typing import BinaryIO

_MATROSKA = b"\x1a\x45\xdf\xa3"
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_MATROSKA_SOUND_TRACK = re.compile(rb"\x86.A_", re.DOTALL)
_HEAD_BYTES = 1 << 14
_TAIL_BYTES = 1 << 10


def may_end_early(path: Path) -> bool:
    """Whether the file is whole although its frames stop before the announced end."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        file.seek(max(0, size - _TAIL_BYTES))
        if not any(file.read()):  # room that a recorder reserved and never filled
            return False
        if head[4:8] == b"ftyp":
            return _end_of_boxes(file, size) <= size
    if head.startswith(_MATROSKA):
        return bool(_MATROSKA_SOUND_TRACK.search(head)) and _end_of_segment(head) <= size
    # AVI counts its frames; the length of the other containers is an estimate.
    return not head.startswith(b"RIFF")


def _end_of_boxes(file: BinaryIO, size: int) -> int:
    """Where the last top-level box of an MP4 or QuickTime file claims to end."""
    position = 0
    while position + 16 <= size:
        file.seek(position)
        length, _, long_length = struct.unpack(">I4sQ", file.read(16))
        length = long_length if length == 1 else length
        position += length if length >= 8 else size - position
    return position


def _end_of_segment(head: bytes) -> int:
    """Where a Matroska or WebM file claims to end."""
    start = head.find(_MATROSKA_SEGMENT) + len(_MATROSKA_SEGMENT)
    width = 9 - int.from_bytes(head[start : start + 1]).bit_length()
    return start + width + int.from_bytes(head[start : start + width]) % (1 << 7 * width)
