"""A real RTSP server on loopback."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.video.doubles import ffmpeg, wait_until

needs_mediamtx = pytest.mark.skipif(
    not (shutil.which("mediamtx") and shutil.which("ffmpeg")),
    reason="mediamtx or ffmpeg is not on PATH",
)
PASSWORD = "Hunter2Secret"


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class RtspCamera:
    """MediaMTX with RTSP alone, on loopback, behind a login."""

    def __init__(self, folder, certificate=None):
        self._folder = folder
        any_port = "127.0.0.1", 0
        # Both at once, or the system may give the same port twice.
        with socket.create_server(any_port) as plain, socket.create_server(any_port) as secure:
            self.host, secure_host = (f"127.0.0.1:{s.getsockname()[1]}" for s in (plain, secure))
        self.url = f"rtsp://admin:{PASSWORD}@{self.host}/gate"
        rights = [{"action": "publish"}, {"action": "read"}]
        settings = {
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "rtspAddress": self.host,
            "rtspTransports": ["tcp"],
            "authInternalUsers": [{"user": "admin", "pass": PASSWORD, "permissions": rights}],
            "paths": {"gate": {}},
        }
        if certificate:
            self.secure_url = f"rtsps://admin:{PASSWORD}@{secure_host}/gate"
            settings |= {"rtspEncryption": "optional", "rtspsAddress": secure_host}
            settings["rtspServerCert"] = str(certificate)
            settings["rtspServerKey"] = str(certificate.with_suffix(".key"))
        (folder / "mediamtx.yml").write_text(json.dumps(settings))

    @contextmanager
    def showing(self, photo):
        """Streams the photo; the end of the block kills the server."""
        clip, log = self._folder / "clip.mp4", self._folder / "mediamtx.log"
        still = ("-loop", 1, "-r", 10, "-i", photo, "-t", 1)
        ffmpeg(*still, "-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p", clip)
        looped = ("ffmpeg", "-v", "quiet", "-re", "-stream_loop", -1, "-i", clip, "-c", "copy")
        with log.open("w") as file, running("mediamtx", cwd=self._folder, stdout=file) as server:
            wait_until(lambda: self.host in log.read_text() or server.poll() is not None)
            assert server.poll() is None, log.read_text()
            with running(*looped, "-rtsp_transport", "tcp", "-f", "rtsp", self.url):
                wait_until(lambda: "is publishing" in log.read_text())
                yield
                server.kill()
