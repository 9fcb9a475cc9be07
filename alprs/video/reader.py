"""From a video source to its events."""

import os
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace

from alprs.recognition.recognizer import Recognizer
from alprs.video.certificates import Trust
from alprs.video.decoding import Decoder
from alprs.video.events import Event
from alprs.video.frame_reader import FrameReader
from alprs.video.live import CameraState, LiveFeed
from alprs.video.opening import Opener
from alprs.video.settings import TrackingSettings
from alprs.video.sources import VideoInput, as_source

_POLL_SECONDS = 0.1

type OnProgress = Callable[[int, int | None], None]


def read_events(
    source: VideoInput,
    recognizer: Recognizer | None = None,
    *,
    keep_frames: bool = False,
    tracking: TrackingSettings | None = None,
    trust: str | os.PathLike[str] | None = None,
    persistent: bool = False,
    stop: threading.Event | None = None,
    on_progress: OnProgress = lambda done, total: None,
    on_notice: Callable[[str], None] = lambda line: None,
) -> Generator[Event]:
    """Yield one event per vehicle, each as soon as it is settled.

    Whatever ends the reading, be it `stop`, Ctrl-C or a VideoError, the vehicles that are still in
    view are yielded first.

    Args:
        source: A file's path, a camera's address, a webcam's number or a `VideoSource`.
        recognizer: Reads the plates. Its `roi` and `min_confidence` apply.
        keep_frames: Whether to fill each event's `best_frame`.
        tracking: The thresholds by which vehicles are followed.
        trust: A PEM file with the camera's own certificate, or that of its authority.
        persistent: Whether to go on trying a camera that refuses the login from the start.
        stop: Ends the reading when it is set. A live source has no other end.
        on_progress: Gets the number of frames done and, if known, their total.
        on_notice: Gets a line whenever a camera goes away or comes back.

    >>> from alprs.resources import SAMPLE_PHOTO
    >>> [event.plate.text for event in read_events(SAMPLE_PHOTO)]  # a video of one frame
    ['ABC1234']
    """
    opener, stop = Opener(as_source(source), Trust(trust)), stop or threading.Event()
    recognizer = recognizer or Recognizer()

    def new_reader(live: bool) -> FrameReader:
        return FrameReader(recognizer, live=live, keep_frames=keep_frames, tracking=tracking)

    if opener.source.live:
        feed = LiveFeed(opener, _as_notices(on_notice), persistent=persistent)
        yield from feed_events(feed, new_reader, stop, on_progress)
        return
    with opener.open() as container:
        reader = new_reader(live=False)
        events = _recorded_events(Decoder(container), reader, stop, on_progress)
        yield from _to_the_end(events, reader)


def feed_events(
    feed: LiveFeed,
    new_reader: Callable[[bool], FrameReader],
    stop: threading.Event,
    on_progress: OnProgress = lambda done, total: None,
) -> Generator[Event]:
    """Start the feed, and yield its events until it ends or `stop` is set."""
    feed.start()
    try:
        # Only the first frame tells a camera from a recording on a web server.
        while feed.latest is None and not (feed.ended or stop.wait(_POLL_SECONDS / 10)):
            pass
        reader = new_reader(feed.live)
        for event in _to_the_end(_live_events(feed, reader, stop, on_progress), reader):
            # Tracking runs on a clock that a time server cannot move; users want dates.
            offset = time.time() - feed.now() if event.live else 0
            yield replace(event, start=event.start + offset, end=event.end + offset)
    finally:
        feed.close()
        feed.join()


def _recorded_events(
    decoder: Decoder, reader: FrameReader, stop: threading.Event, on_progress: OnProgress
) -> Iterator[Event]:
    total = decoder.announced_frames
    for done, frame in enumerate(decoder.recorded_frames(), 1):
        yield from reader.read_frame(frame)
        on_progress(done, total)
        if stop.is_set():
            return


def _live_events(
    feed: LiveFeed, reader: FrameReader, stop: threading.Event, on_progress: OnProgress
) -> Iterator[Event]:
    done = 0
    while not (stop.is_set() or feed.ended):
        if frame := feed.take(_POLL_SECONDS):
            yield from reader.read_frame(frame)
            done += 1
            on_progress(done, None)
        else:
            yield from reader.wait(feed.now())
    feed.raise_failure()


def _to_the_end(events: Iterable[Event], reader: FrameReader) -> Iterator[Event]:
    try:
        yield from events
    except Exception, KeyboardInterrupt:
        yield from reader.finish()
        raise
    yield from reader.finish()


def _as_notices(on_notice: Callable[[str], None]) -> Callable[[CameraState], None]:
    was_up = was_down = False

    def tell(state: CameraState) -> None:
        nonlocal was_up, was_down
        if state.up and was_down:
            on_notice("connected again" if was_up else "connected")
        elif state.retrying:
            trouble = "connection lost" if was_up else "cannot connect"
            on_notice(f"{trouble}: {state.cause}; trying again")
        was_up, was_down = was_up or state.up, not state.up

    return tell
