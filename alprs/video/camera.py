"""A camera for a service: its events, its state and its latest picture."""

import os
import threading
from collections.abc import Callable, Generator

from alprs.core.arrays import Pixels
from alprs.recognition.recognizer import Recognizer
from alprs.video.certificates import Trust
from alprs.video.events import Event
from alprs.video.frame_reader import FrameReader
from alprs.video.live import CameraState, LiveFeed
from alprs.video.opening import Opener
from alprs.video.reader import feed_events
from alprs.video.settings import TrackingSettings
from alprs.video.sources import VideoInput, as_source

__all__ = ["Camera", "CameraState"]


class Camera:
    """One thread iterates `events()`; any thread may call the rest.

    A camera is tried for ever, whatever keeps it away. A file stands in for one at its own pace.

    Args:
        source: A camera's address, a webcam's number, a file's path or a `VideoSource`.
        recognizer: Reads the plates. Its `roi` and `min_confidence` apply.
        trust: A PEM file with the camera's own certificate, or that of its authority.
        keep_frames: Whether to fill each event's `best_frame`.
        repeat: Whether a file starts again at its end.
        tracking: The thresholds by which vehicles are followed.
        on_state: Gets each new state, in the decoding thread.

    >>> from alprs.resources import SAMPLE_PHOTO
    >>> camera = Camera(SAMPLE_PHOTO, Recognizer())
    >>> [event.plate.text for event in camera.events()], camera.state.cause
    (['ABC1234'], 'the recording has ended')
    """

    def __init__(
        self,
        source: VideoInput,
        recognizer: Recognizer,
        *,
        trust: str | os.PathLike[str] | None = None,
        keep_frames: bool = True,
        repeat: bool = False,
        tracking: TrackingSettings | None = None,
        on_state: Callable[[CameraState], None] = lambda state: None,
    ) -> None:
        self.source = as_source(source)
        opener = Opener(self.source, Trust(trust))
        self._feed = LiveFeed(opener, on_state, persistent=True, paced=True, repeat=repeat)
        self._reader = FrameReader(
            recognizer, live=True, keep_frames=keep_frames, tracking=tracking
        )
        self._stop = threading.Event()

    def events(self) -> Generator[Event]:
        """Connect, and yield events until `close`. It can be iterated once."""
        return feed_events(self._feed, lambda live: self._reader, self._stop)

    @property
    def state(self) -> CameraState:
        return self._feed.state

    def latest_frame(self) -> Pixels | None:
        """The newest picture, upright and in BGR; None before the first."""
        frame = self._feed.latest
        return frame.colour() if frame else None

    def close(self) -> None:
        """Returns at once. `events()` then yields the vehicles that are in view, and ends."""
        self._stop.set()
        self._feed.close()
