"""`alprs watch` on eight 1080p RTSP cameras: time to the webhook, processor and memory."""

import json
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
import psutil

from alprs.core.arrays import Pixels
from alprs.evaluation.tables import markdown_table
from alprs.watch.demo import FRAME_RATE, gate_frames, write_clip
from benchmarks.startup import ALPRS

CAMERAS, SECONDS, SIZE = 8, 48, (1920, 1080)
PLATE = "ABC1234"
LOOP_SECONDS = 8
"""A car comes this often to each camera, and stays in view for two seconds."""
_LOOP = LOOP_SECONDS * FRAME_RATE
_FIRST_CLEAR_FRAME = FRAME_RATE
_H264 = {"preset": "veryfast", "tune": "zerolatency", "b": "4M", "g": str(FRAME_RATE)}
_GRAIN = 8
_CONNECT_SECONDS = 4

type Moments = dict[str, list[float]]
"""By camera, on the monotonic clock."""


def section(data: Path, quick: bool) -> str:
    if not shutil.which("mediamtx"):
        return "Not measured: the cameras are served by MediaMTX, which is not on PATH."
    names = [f"c{number}" for number in range(2 if quick else CAMERAS)]
    seconds, size = (LOOP_SECONDS, (640, 360)) if quick else (SECONDS, SIZE)
    sent: Moments = {name: [] for name in names}
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        write_clip(folder / "lane.mp4", _lane(size), size, _H264)
        server = stack.enter_context(_rtsp_server(folder))
        gate, opened = stack.enter_context(_gate(names))
        traffic = stack.enter_context(_publishing(folder / "lane.mp4", server, sent))
        service = stack.enter_context(_watching(folder, server, gate, names))
        time.sleep(_CONNECT_SECONDS)
        traffic.set()
        time.sleep(LOOP_SECONDS)  # until every camera has seen a car
        start, busy, memory = time.monotonic(), sum(service.cpu_times()[:2]), []
        while time.monotonic() < start + seconds:
            memory.append(service.memory_info().rss / 2**20)
            time.sleep(0.5)
        end = time.monotonic()
        load = (sum(service.cpu_times()[:2]) - busy) / (end - start)
        time.sleep(LOOP_SECONDS / 2)
    calls = [
        [moment - came for moment in opened[name] if 0 < moment - came < LOOP_SECONDS]
        for name in names
        for came in sent[name]
        if start < came < end
    ]
    delays = [first for first, *_ in filter(None, calls)] or [np.nan]
    thirds = (f"{median(part):.0f}" for part in np.array_split(memory, 3))
    rows = [
        ["Measure", "Result"],
        ["Cars; with exactly one call", f"{len(calls)}; {sum(len(c) == 1 for c in calls)}"],
        ["First clear frame to webhook, median", f"{median(delays):.2f} s"],
        ["The slowest", f"{max(delays):.2f} s"],
        ["Processor, in cores", f"{load:.2f}"],
        ["Memory in each third of the run", f"{', '.join(thirds)} MB"],
    ]
    return (
        f"{len(names)} RTSP cameras of {size[0]}×{size[1]} at {FRAME_RATE} frames a second (H.264,"
        f" 4 Mbit/s, with grain) for {seconds} s. A rendered car comes to each every"
        f" {LOOP_SECONDS} s. The time runs from sending its first frame to MediaMTX until the"
        " gate's request arrives, and includes storing the visit. The senders and MediaMTX run on"
        f" the same cores; processor and memory are alprs's alone.\n\n{markdown_table(rows)}"
    )


def _lane(size: tuple[int, int]) -> Iterator[Pixels]:
    frames, rng = gate_frames([PLATE], size), np.random.default_rng(0)
    grain = rng.integers(0, _GRAIN, (size[1] + _LOOP, size[0], 1), np.uint8).repeat(3, axis=2)
    frame = None
    for row in rng.permutation(_LOOP):
        frame = next(frames, frame)
        assert frame is not None
        yield np.asarray(cv2.add(frame, grain[row : row + size[1]]), np.uint8)


@contextmanager
def _started(command: list[str], folder: Path, ready: str) -> Iterator[psutil.Process]:
    output = folder / f"{Path(command[0]).name}.txt"
    with (
        output.open("w") as file,
        subprocess.Popen(command, cwd=folder, stdout=file, stderr=file) as process,
    ):
        try:
            while ready not in output.read_text():
                if process.poll() is not None:
                    raise RuntimeError(output.read_text())
                time.sleep(0.1)
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


@contextmanager
def _rtsp_server(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    settings = {"rtspAddress": host, "rtspTransports": ["tcp"], "paths": {"all_others": {}}}
    others = dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False)
    (folder / "mediamtx.yml").write_text(json.dumps(settings | others))
    with _started(["mediamtx"], folder, host):
        yield f"rtsp://{host}"


@contextmanager
def _watching(folder: Path, server: str, gate: str, names: list[str]) -> Iterator[psutil.Process]:
    cameras = "".join(f'[[cameras]]\nname = "{name}"\nurl = "{server}/{name}"\n' for name in names)
    (folder / "list.csv").write_text(f"plate\n{PLATE}\n")
    (folder / "site.toml").write_text(f'known = "list.csv"\n{cameras}[[webhooks]]\nurl = "{gate}"')
    with _started([*map(str, ALPRS), "watch", "site.toml"], folder, "watching") as service:
        yield service


@contextmanager
def _gate(names: list[str]) -> Iterator[tuple[str, Moments]]:
    opened: Moments = {name: [] for name in names}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            event = json.loads(self.rfile.read(int(self.headers["content-length"])))
            opened[event["camera"]].append(time.monotonic())
            self.send_response_only(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", opened
        finally:
            server.shutdown()


@contextmanager
def _publishing(clip: Path, server: str, sent: Moments) -> Iterator[threading.Event]:
    """The cameras show the empty lane until the yielded event is set, and then loop the clip.

    Each is a little behind the one before, and notes in `sent` when a car comes.
    """
    stop, traffic = threading.Event(), threading.Event()

    def publish(name: str, delay: float) -> None:
        options = {"rtsp_transport": "tcp"}
        with av.open(str(clip)) as file, av.open(f"{server}/{name}", "w", "rtsp", options) as out:
            stream = out.add_stream_from_template(file.streams.video[0])
            packets = [packet for packet in file.demux(video=0) if packet.size]
            number, place, start = 0, 0, time.monotonic() + delay / LOOP_SECONDS
            seconds_behind = round(delay)
            while not stop.wait(start + number / FRAME_RATE - time.monotonic()):
                if place == _FIRST_CLEAR_FRAME and (seconds_behind or not traffic.is_set()):
                    place, seconds_behind = 0, seconds_behind - traffic.is_set()
                packet = av.Packet(bytes(packets[place]))
                packet.stream, packet.time_base = stream, Fraction(1, FRAME_RATE)
                packet.pts = packet.dts = number
                if place == _FIRST_CLEAR_FRAME:
                    sent[name].append(time.monotonic())
                out.mux(packet)
                number, place = number + 1, (place + 1) % _LOOP

    delays = np.linspace(0, LOOP_SECONDS, len(sent), endpoint=False)
    threads = [threading.Thread(target=publish, args=a) for a in zip(sent, delays, strict=True)]
    for thread in threads:
        thread.start()
    try:
        yield traffic
    finally:
        stop.set()
        for thread in threads:
            thread.join()
