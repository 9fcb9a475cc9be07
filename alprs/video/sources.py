"""Which inputs are moving pictures, and what they are called in output."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from alprs.errors import AlprsError

VIDEO_SUFFIXES = frozenset(
    ".264 .265 .3gp .asf .avi .dav .flv .h264 .h265 .hevc .m2ts .m4v .mjpeg .mjpg .mkv .mov "
    ".mp4 .mpeg .mpg .mts .ogv .ts .webm .wmv".split()
)
STREAM_SCHEMES = ("rtsp", "rtsps", "http", "https", "rtmp", "rtmps")

_ADDRESS = re.compile(r"(?P<scheme>[A-Za-z][A-Za-z0-9+.-]+)://(?P<rest>.*)", re.DOTALL)
# Many cameras take their login in the path or the query, as in `/user=admin_password=x_channel=1`.
_SECRET_FIELD = re.compile(
    r"([^/?&;=]*(?:pass|pw|pas=|token|secret|key|auth|sig|cred)[^/?&;=]*=|(?<=[?&;])p=).*",
    re.IGNORECASE | re.DOTALL,
)


class VideoError(AlprsError):
    """A video cannot be opened, or breaks off. The message gives the cause without the name."""


@dataclass(frozen=True)
class VideoSource:
    address: str | int = field(repr=False)
    """A path, a URL or a webcam's number. It may hold a password: show `name` instead."""
    name: str
    live: bool


def video_source(argument: str | os.PathLike[str]) -> VideoSource | None:
    """The video file, stream or webcam that an argument names, or None for anything else."""
    text = os.fspath(argument)
    if _ADDRESS.fullmatch(text.strip()):
        return VideoSource(text.strip(), without_password(text.strip()), live=True)
    path = Path(text)
    if re.fullmatch("[0-9]{1,3}", text) and not path.exists():
        return VideoSource(int(text), f"webcam{int(text)}", live=True)
    if device := re.fullmatch("/dev/video([0-9]+)", text):
        return VideoSource(int(device[1]), f"webcam{device[1]}", live=True)
    if path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir():
        return VideoSource(text, text, live=False)
    return None


def without_password(url: str) -> str:
    """The address without its login, and cut at the first field that may hold a secret."""
    scheme, _, rest = url.partition("://")
    # People type passwords unescaped, so all that stands before the last @ may be one, and so
    # may all that follows a field's name.
    login_end = rest.rfind("@") + 1
    secret = _SECRET_FIELD.search(rest)
    if secret and secret.end(1) < login_end:
        host = re.match(r"[\w.-]*(?=(:[0-9]+)?[/?])", rest)
        return f"{scheme}://{host[0] if host and not host[1] else ''}/..."
    return f"{scheme}://" + _SECRET_FIELD.sub(r"\1...", rest[login_end:])
