"""Which inputs are moving pictures, and what they are called in output."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from alprs.video.addresses import SCHEME, parse_address, safe_name
from alprs.video.errors import VideoError

__all__ = ["VIDEO_SUFFIXES", "VideoError", "VideoInput", "VideoSource", "as_source", "video_source"]

VIDEO_SUFFIXES = frozenset(
    [
        ".264",
        ".265",
        ".3gp",
        ".asf",
        ".avi",
        ".dav",
        ".flv",
        ".h264",
        ".h265",
        ".hevc",
        ".m2ts",
        ".m4v",
        ".mjpeg",
        ".mjpg",
        ".mkv",
        ".mov",
        ".mp4",
        ".mpeg",
        ".mpg",
        ".mts",
        ".ogv",
        ".ts",
        ".webm",
        ".wmv",
    ]
)
_LOGIN = re.compile(r"[^/\\:]{2,}:.*@", re.DOTALL)


@dataclass(frozen=True)
class VideoSource:
    address: str | int = field(repr=False)
    """A path, a URL or a webcam's number. It may hold a password: show `name` instead."""
    name: str
    live: bool

    def check(self) -> None:
        """Raise a VideoError for what can never be opened. It does not touch the network."""
        if isinstance(self.address, int):
            return
        if self.live:
            parse_address(self.address)
            return
        path = Path(self.address)
        try:
            if not path.stat().st_size and path.is_file():
                raise VideoError("the file is empty")
        except OSError as error:
            raise VideoError((error.strerror or "cannot be read").lower()) from None
        if not os.access(path, os.R_OK):
            raise VideoError("permission denied")


type VideoInput = VideoSource | str | os.PathLike[str] | int


def video_source(argument: str | os.PathLike[str]) -> VideoSource | None:
    """The video file, stream or webcam that an argument names, or None for anything else.

    >>> video_source("rtsp://admin:secret@192.168.1.64/stream1")
    VideoSource(name='rtsp://192.168.1.64/stream1', live=True)
    """
    text = os.fspath(argument)
    path, exists = Path(text), os.path.lexists(text)
    # A mistyped address must not come back, password and all, as the name of a missing file.
    if SCHEME.match(text.strip()) or (_LOGIN.match(text) and not exists):
        return VideoSource(text.strip(), safe_name(text.strip()), live=True)
    if re.fullmatch("[0-9]{1,3}", text) and not exists:
        return _webcam(int(text))
    if device := re.fullmatch("/dev/video([0-9]+)", text):
        return _webcam(int(device[1]))
    if path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir():
        return VideoSource(text, text, live=False)
    return None


def as_source(video: VideoInput) -> VideoSource:
    """For a caller who says that it is a video: a file's suffix does not matter."""
    if isinstance(video, VideoSource):
        return video
    if isinstance(video, int):
        return _webcam(video)
    return video_source(video) or VideoSource(os.fspath(video), os.fspath(video), live=False)


def _webcam(number: int) -> VideoSource:
    return VideoSource(number, f"webcam{number}", live=True)
