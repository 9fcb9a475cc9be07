"""From an open container to its frames."""

import time
from collections.abc import Iterator
from functools import partial
from typing import cast

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from alprs.core.arrays import Pixels
from alprs.video.errors import VideoError
from alprs.video.frames import VideoFrame
from alprs.video.opening import READ_TIMEOUT_SECONDS, stream_error

_SHORTFALL_SECONDS = 0.5
"""A recording that ends this much before its stated length was cut."""
_RESTART_SECONDS = 1.0
_USUAL_FRAME_RATE = 25
_MAX_UNREADABLE_PACKETS = 500
_PLANAR_8_BITS = frozenset(
    ["gray", "nv12", "nv21"]
    + [f"yuv{kind}{sampling}p" for kind in ("", "j") for sampling in (411, 420, 422, 440, 444)]
)
_ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Decoder:
    """Decodes the main video stream of a container, which the caller closes."""

    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self._stream = cast(av.VideoStream, container.streams.best("video"))
        self.interval = 1 / float(self._stream.guessed_rate or _USUAL_FRAME_RATE)
        self._pixel_aspect = float(self._stream.sample_aspect_ratio or 1)
        self._quarter_turns: int | None = None
        self._reformatter = VideoReformatter()

    @property
    def is_picture(self) -> bool:
        """Whether it is a camera's snapshot."""
        name = self._container.format.name
        return name.endswith("_pipe") or name == "image2"

    @property
    def is_recording(self) -> bool:
        return bool(self._container.duration) and not self.is_picture

    @property
    def announced_frames(self) -> int | None:
        return self._stream.frames or round(self._stated_seconds() / self.interval) or None

    def live_frames(self) -> Iterator[VideoFrame]:
        """Timed by `time.monotonic` as they arrive. Damaged packets are passed over."""
        last_frame = time.monotonic()
        try:
            for packet in self._container.demux(self._stream):
                for frame in _decoded(packet) or ():
                    last_frame = time.monotonic()
                    yield self._upright(frame, last_frame)
                    last_frame = time.monotonic()
                if time.monotonic() - last_frame > 2 * READ_TIMEOUT_SECONDS:
                    raise VideoError("the camera sends nothing that can be decoded")
        except av.FFmpegError as error:
            raise stream_error(error) from None

    def recorded_frames(self) -> Iterator[VideoFrame]:
        """Timed from the start. Damage is raised after the last frame that can be decoded."""
        tick = float(self._stream.time_base)
        start = (self._stream.start_time or 0) * tick
        seconds, reached = -self.interval, 0.0
        first_damage = None
        for packet in self._packets():
            if packet is not None and packet.size:
                # Of any stream, since the sound may outlast the picture.
                end = max(packet.pts or 0, packet.dts or 0) + (packet.duration or 0)
                reached = max(reached, float(end * packet.time_base))
            if packet is not None and packet.stream_index != self._stream.index:
                continue
            frames = None if packet is None else _decoded(packet)
            if frames is None and seconds >= 0 and first_damage is None:
                first_damage = seconds
            for frame in frames or ():
                stamp = (frame.best_effort_timestamp or 0) * tick - start
                # Raw streams have no time stamps, and those of joined recordings start again.
                if stamp < seconds - _RESTART_SECONDS:
                    start, stamp = start + stamp - seconds - self.interval, seconds
                seconds = stamp if stamp > max(seconds, 0) else seconds + self.interval
                yield self._upright(frame, seconds)
        if seconds < 0:
            raise VideoError("no frame of the video can be decoded")
        length = self._stated_seconds()
        if length - reached > _SHORTFALL_SECONDS + self.interval:
            raise VideoError(f"the video breaks off at {seconds:.1f} s of {length:.1f} s")
        if first_damage is not None:
            raise VideoError(f"the video is damaged at {first_damage:.1f} s; frames are missing")

    def _packets(self) -> Iterator[av.Packet[av.stream.Stream] | None]:
        """None stands for a stretch that cannot be read."""
        for _ in range(_MAX_UNREADABLE_PACKETS):
            try:
                yield from self._container.demux()
                return
            except av.InvalidDataError:
                yield None
            except av.FFmpegError:
                yield None
                return

    def _stated_seconds(self) -> float:
        """0 where the length is only estimated, as that of MPEG-TS is."""
        if self._container.format.name == "avi":  # FFmpeg shortens a cut file's duration to fit
            return float(self._stream.frames * self._stream.time_base)
        if self._container.duration_estimation_method != "stream":
            return 0
        return (self._container.duration or 0) / av.time_base

    def _upright(self, frame: av.VideoFrame, seconds: float) -> VideoFrame:
        if self._quarter_turns is None:
            self._quarter_turns = round(frame.rotation / 90) % 4
        turns = self._quarter_turns
        planar = frame
        if frame.format.name not in _PLANAR_8_BITS:
            planar = self._reformatter.reformat(frame, format="gray", threads=1)
        luma = planar.planes[0]
        rows = np.frombuffer(cast(bytes, luma), np.uint8, luma.height * luma.line_size)
        grey = _turned(rows.reshape(luma.height, -1)[:, : luma.width], turns)
        aspect = 1 / self._pixel_aspect if turns % 2 else self._pixel_aspect
        return VideoFrame(seconds, grey, partial(_bgr, frame, turns), aspect)


def _decoded(
    packet: av.Packet[av.stream.Stream] | av.Packet[av.VideoStream],
) -> list[av.VideoFrame] | None:
    """None if the packet is damaged."""
    try:
        return cast(list[av.VideoFrame], packet.decode())
    except av.FFmpegError:
        return None


def _bgr(frame: av.VideoFrame, quarter_turns: int) -> Pixels:
    # A reformatter of its own, since any thread may ask.
    converted = VideoReformatter().reformat(frame, format="bgr24", threads=1)
    return _turned(np.array(converted.to_ndarray(), order="C"), quarter_turns)


def _turned(pixels: Pixels, quarter_turns: int) -> Pixels:
    return cv2.rotate(pixels, _ROTATIONS[quarter_turns]) if quarter_turns else pixels
