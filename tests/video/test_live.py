"""Live sources, against HTTP cameras on loopback."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import psutil
import pytest

from alprs.video.live import LiveFeed
from alprs.video.reader import read_events
from alprs.video.sources import VideoError, video_source
from tests.video.doubles import GreyLevelReader, grey_clip, grey_frame, wait_until


def jpeg(level):
    return cv2.imencode(".jpg", grey_frame(level)[:16, :16])[1].tobytes()


def mjpeg_part(level):
    picture = jpeg(level)
    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(picture)}\r\n\r\n"
    return head.encode() + picture + b"\r\n"


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def camera(chunks, kind="multipart/x-mixed-replace; boundary=frame", status=200):
    """Answers every request with what `chunks()` yields."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            with suppress(ConnectionError):
                for chunk in chunks():
                    self.wfile.write(chunk)

    return serving(Handler)


@contextmanager
def watching(address, reader, **options):
    """The list of events, which grows while the block runs."""
    events, stop = [], threading.Event()
    stream = read_events(video_source(address), reader, stop=stop, **options)
    with ThreadPoolExecutor(1) as thread:
        reading = thread.submit(lambda: [events.append(event) for event in stream])
        try:
            yield events
        finally:
            stop.set()
        reading.result()


def test_a_slow_reader_drops_frames_and_stays_with_the_camera():
    level = 0

    def film():
        while True:
            yield mjpeg_part(level)
            time.sleep(0.002)

    reader = GreyLevelReader(seconds_a_frame=0.1)
    with camera(film) as host, watching(f"http://{host}/mjpg", reader) as events:
        wait_until(lambda: reader.frames >= 8)  # by now a queue would hold hundreds
        level, frames_before = 80, reader.frames
        wait_until(lambda: reader.level > 40)
        assert reader.frames - frames_before < 10
        wait_until(lambda: events)
    [event] = events
    start = datetime.fromisoformat(event.time_fields()["start_time"])
    assert start.timestamp() == pytest.approx(time.time(), abs=60)
    assert event.time_fields().keys() == {"start_time", "end_time", "frames"}


def test_memory_is_flat_over_100_000_frames():
    megabytes = {}

    def film():
        for thousand in range(10_000):
            yield mjpeg_part(80 * (thousand % 4)) * 1000

    class CountingFeed(LiveFeed):
        decoded = 0

        def _publish_next(self, capture):
            self.decoded += 1
            if self.decoded in (10_000, 110_000):
                megabytes[self.decoded] = psutil.Process().memory_info().rss / 1e6
            return super()._publish_next(capture)

    with pytest.MonkeyPatch.context() as patch, camera(film) as host:
        patch.setattr("alprs.video.reader.LiveFeed", CountingFeed)
        with watching(f"http://{host}/mjpg", GreyLevelReader(), keep_frames=True):
            wait_until(lambda: len(megabytes) == 2, seconds=300)
    assert megabytes[110_000] - megabytes[10_000] < 5


def test_a_snapshot_address_is_polled_without_complaint():
    notices = []
    with (
        camera(lambda: [jpeg(160)], "image/jpeg") as host,
        watching(f"http://{host}/still.jpg", GreyLevelReader(), on_notice=notices.append) as events,
    ):
        wait_until(lambda: events)
    assert ([event.plate.text for event in events], notices) == (["XYZ9876"], [])


def test_a_recording_on_a_web_server_is_read_whole_and_once(tmp_path):
    grey_clip(tmp_path / "clip.avi", 80, 160, codec="MJPG")
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as host:
        events = list(read_events(video_source(f"http://{host}/clip.avi"), GreyLevelReader()))
    assert [(event.plate.text, round(event.start)) for event in events] == [
        ("ABC1234", 0),
        ("XYZ9876", 2),
    ]


def test_a_refused_login_is_an_error_without_the_password(capfd):
    with camera(list, status=401) as host, pytest.raises(VideoError, match="login") as refusal:
        next(read_events(video_source(f"http://admin:hunter2@{host}/mjpg"), GreyLevelReader()))
    assert "hunter2" not in f"{refusal.value}{capfd.readouterr()}"


def test_an_unknown_scheme_is_refused():
    with pytest.raises(VideoError, match="starts with one of rtsp"):
        next(read_events(video_source("rstp://camera.invalid/1"), GreyLevelReader()))


def test_a_webcam_is_opened_by_its_number_and_again_after_a_break(tmp_path, monkeypatch):
    clips = {0: grey_clip(tmp_path / "first.mp4", 80), 1: grey_clip(tmp_path / "next.mp4", 160)}
    opened, open_file = [], cv2.VideoCapture

    class Webcam:
        def __init__(self, number):
            self._clip = open_file(str(clips[bool(opened)]))
            opened.append(number)

        def retrieve(self):
            time.sleep(0.01)
            return self._clip.retrieve()

        def __getattr__(self, name):
            return getattr(self._clip, name)

    monkeypatch.setattr(cv2, "VideoCapture", Webcam)
    with closing(read_events(video_source("7"), GreyLevelReader())) as events:
        assert [next(events).plate.text for _ in range(2)] == ["ABC1234", "XYZ9876"]
    assert set(opened) == {7}
