"""Opening a file, a stream or a webcam with PyAV, and naming the cause when that fails."""

import errno
import socket
import sys
import warnings
from pathlib import Path

import av
from av.container import InputContainer

from alprs.core.photofiles import MAX_PIXELS
from alprs.video.addresses import Address, parse_address
from alprs.video.certificates import Trust
from alprs.video.errors import RefusedError, VideoError
from alprs.video.sources import VideoSource

OPEN_TIMEOUT_SECONDS = 15
READ_TIMEOUT_SECONDS = 10
_PROBE_MICROSECONDS = 500_000
"""FFmpeg would study a camera's stream for up to five seconds before it gives a frame."""
_ONE_THREAD_PIXELS = 1920 * 1088
"""Larger frames get a second decoding thread, which delays the picture by one frame."""

# Every stream gets the options for TLS and RTSP, since a redirect may come to need them.
warnings.filterwarnings("ignore", category=av.error.UnusedOptionWarning, module=__name__)

_NETWORK_CAUSES = {
    errno.ECONNREFUSED: "the connection was refused; check the port",
    errno.EHOSTUNREACH: "no route to the camera",
    errno.ENETUNREACH: "no route to the camera's network",
    errno.ECONNRESET: "the camera closed the connection",
    errno.EPIPE: "the camera closed the connection",
}
_UNKNOWN_HOST = "the host's name is not known"


class Opener:
    """Opens one source, as often as it is asked to."""

    def __init__(self, source: VideoSource, trust: Trust | None = None) -> None:
        source.check()
        self.source = source
        self._trust = trust or Trust()
        self._tls_options: dict[str, str] | None = None

    def open(self) -> InputContainer:
        """A container with a video stream, or a VideoError."""
        address = self.source.address
        if isinstance(address, int):
            container = _open_webcam(address)
        elif self.source.live:
            container = self._open_stream(parse_address(address))
        else:
            container = _open_file(Path(address))
        try:
            _prepare_decoder(container)
        except VideoError:
            container.close()
            raise
        return container

    def _open_stream(self, address: Address) -> InputContainer:
        url = address.url
        options = {"analyzeduration": str(_PROBE_MICROSECONDS), "rtsp_flags": "prefer_tcp"}
        if address.scheme.startswith("http"):
            # For a name that ends in .jpg, FFmpeg picks a reader that needs the length beforehand.
            # The fragment hides the suffix, and is never sent.
            url += "#"
        try:
            # Kept while it works, since a snapshot address is opened for every frame.
            if self._tls_options is None:
                self._tls_options = self._trust.decoder_options(address, OPEN_TIMEOUT_SECONDS)
            timeouts = OPEN_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS
            options |= self._tls_options
            return av.open(url, "r", container_options=options, timeout=timeouts)
        except (av.FFmpegError, OSError, UnicodeError) as error:
            self._tls_options = None
            raise stream_error(error, address) from None


def stream_error(error: Exception, address: Address | None = None) -> VideoError:
    """The cause in our own words: PyAV's message quotes the address, password and all."""
    on_the_web = address is not None and address.scheme.startswith("http")
    number = getattr(error, "errno", None)
    match error:
        case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
            return RefusedError("the login was refused; check the user name and the password")
        case av.HTTPNotFoundError():
            # An RTSP relay also says so while its camera is away.
            return (RefusedError if on_the_web else VideoError)("nothing is at this path (404)")
        case av.InvalidDataError() if on_the_web:
            return RefusedError("the answer is neither a video nor a picture")
        case av.ExitError() | TimeoutError():
            return VideoError("the camera does not answer")
        case av.EOFError():
            return VideoError(_NETWORK_CAUSES[errno.ECONNRESET])
        case socket.gaierror():
            return VideoError(_UNKNOWN_HOST)
        case UnicodeError():
            return RefusedError("the address holds characters that cannot be sent")
    if number == errno.EIO and address and not _is_known(address.host):
        return VideoError(_UNKNOWN_HOST)
    cause = getattr(error, "strerror", None) or type(error).__name__
    return VideoError(_NETWORK_CAUSES.get(number or 0, cause[:1].lower() + cause[1:]))


def _is_known(host: str) -> bool:
    try:
        return bool(socket.getaddrinfo(host.strip("[]"), None))
    except socket.gaierror, UnicodeError:
        return False


def _open_file(path: Path) -> InputContainer:
    try:
        # FFmpeg would take the start of a relative name such as cam:1.mp4 for a protocol. A
        # playlist under a video's name must not lead it to the network.
        return av.open(path.absolute(), "r", container_options={"protocol_whitelist": "file"})
    except av.FFmpegError:
        raise VideoError("not a video, or too damaged to open") from None


def _open_webcam(number: int) -> InputContainer:
    try:
        if sys.platform == "win32":
            devices = av.device.enumerate_input_devices("dshow")
            names = [device.name for device in devices if "video" in device.media_types]
            return av.open(f"video={names[number]}", "r", "dshow")
        if sys.platform == "darwin":
            return av.open(str(number), "r", "avfoundation", {"framerate": "30"})
        return av.open(f"/dev/video{number}", "r", "v4l2")
    except FileNotFoundError, IndexError:
        raise RefusedError("no such webcam") from None
    except av.FFmpegError as error:
        raise RefusedError(f"cannot open the webcam: {stream_error(error)}") from None


def _prepare_decoder(container: InputContainer) -> None:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
        raise RefusedError("it holds no video that can be decoded")
    decoder = stream.codec_context
    width, height = decoder.width, decoder.height
    if width * height > MAX_PIXELS:
        raise RefusedError(f"frames of {width}×{height} are above {MAX_PIXELS:,} pixels")
    decoder.options = {"max_pixels": str(MAX_PIXELS)}
    decoder.thread_type = "FRAME"
    decoder.thread_count = 1 if width * height <= _ONE_THREAD_PIXELS else 2
