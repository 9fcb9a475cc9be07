import json
import os
import signal
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import pytest

from alprs.batch import videos
from alprs.recognition.settings import ReaderSettings
from tests.command import SAMPLE_TEXT, call, finish, plate_jpeg, put, started
from tests.video.doubles import THREE_CARS, BarcodeReader, car_clip, write_clip

PASSWORD = "hunter2"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


@pytest.fixture
def stub_reader(monkeypatch):
    monkeypatch.setattr(ReaderSettings, "build", lambda _: BarcodeReader())


def test_a_video_among_photos_gives_one_event_in_its_place():
    write_clip(Path("in/b.mp4"), [cv2.imread(put(Path("in/a.jpg")))] * 20)
    put(Path("in/c.mp4"), b"not a video")
    put(Path("in/d.jpg"))
    outcome = call("recognize", "in", "--format", "json", "-c", "rows.csv", "-o", "out")
    _, event, broken, _ = outcome.records
    assert (event["start"], event["plates"][0]["text"]) == (0, SAMPLE_TEXT)
    assert event["end"] > 0 and event["frames"] > 1
    assert (outcome.code, outcome.notices) == (1, [f"alprs: {broken['source']}: {broken['error']}"])
    assert Path("rows.csv").read_text() == "".join(f"{name},{SAMPLE_TEXT}\n" for name in "abd")
    assert cv2.imread(f"out/b_0.000s_{SAMPLE_TEXT}_output.png") is not None


@pytest.mark.parametrize("held", [1, 8])
def test_videos_read_side_by_side_are_written_in_order(stub_reader, monkeypatch, held):
    monkeypatch.setattr(videos, "_MAX_HELD_PICTURES", held)
    first, second, third = THREE_CARS
    clips = {"a": [None, None, first, second], "b": [third, first], "c": [None], "d": [second]}
    for name, cars in clips.items():
        car_clip(Path(f"in/{name}.mp4"), *cars)
    assert call("recognize", "in", "--jobs", 3, "-c", "rows.csv", "-o", "out").code == 0
    assert Path("rows.csv").read_text() == "a,ABC1234\na,XYZ9876\nb,KLM4N56\nb,ABC1234\nd,XYZ9876\n"
    assert len(list(Path("out").iterdir())) == 5


def test_an_interrupted_video_writes_its_open_vote_and_resumes(stub_reader, monkeypatch):
    car_clip(Path("in/a.mp4"), *THREE_CARS)
    car_clip(Path("in/b.mp4"), THREE_CARS[0])
    read_events = videos.read_events

    def interrupted(source, recognizer, *, stop, on_progress, **options):
        def stop_at_second_car(done, _total):
            if done == 57 and source.name.endswith("a.mp4"):
                stop.set()

        return read_events(source, recognizer, stop=stop, on_progress=stop_at_second_car, **options)

    arguments = ["recognize", "in", "--jobs", 2, "-c", "rows.csv"]
    with monkeypatch.context() as patch:
        patch.setattr(videos, "read_events", interrupted)
        assert call(*arguments).code == 130
    assert Path("rows.csv").read_text() == "a,ABC1234\na,XYZ9876\n"
    assert call(*arguments, "--resume").code == 0
    assert Path("rows.csv").read_text() == "a,ABC1234\na,XYZ9876\na,KLM4N56\nb,ABC1234\n"


class Camera(BaseHTTPRequestHandler):
    """Sends the plate as Motion JPEG, and refuses the path /closed."""

    def do_GET(self):
        if self.path.startswith("/closed"):
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(plate_jpeg())}\r\n\r\n"
        with suppress(ConnectionError):
            while True:
                self.wfile.write(head.encode() + plate_jpeg() + b"\r\n")
                time.sleep(0.04)

    def log_message(self, *_):
        pass


@contextmanager
def camera():
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_cameras_are_read_together_until_ctrl_c_and_no_output_holds_a_password():
    options = ["--format", "json", "-c", "rows.csv", "-o", "out"]
    with camera() as host:
        addresses = [
            f"http://admin:{PASSWORD}@{host}/closed",
            f"http://admin:{PASSWORD}@{host}/gate",
            f"http://{host}/yard?user=admin&pwd={PASSWORD}",
        ]
        with started("recognize", *addresses, *options) as process:
            records = [json.loads(process.stdout.readline()) for _ in range(2)]
            earlier = ""
            while "404" not in earlier and (line := process.stderr.readline()):
                earlier += line.decode()
            assert "404" in earlier
            process.send_signal(signal.SIGINT)
            outcome = finish(process)
    events = records
    assert [event["plates"][0]["text"] for event in events] == [SAMPLE_TEXT] * 2
    assert all(event["start_time"].endswith("Z") for event in events)
    assert (outcome.code, outcome.stdout) == (0, "")
    rows, pictures = Path("rows.csv").read_text(), list(Path("out").iterdir())
    assert rows.count("\n") == len(pictures) == 2
    assert PASSWORD not in f"{records} {earlier} {outcome.stderr} {rows} {pictures}"
    assert "Warning" not in earlier + outcome.stderr
