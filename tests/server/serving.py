"""`alprs serve` as users start it, on a free loopback port."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import psutil
import pytest

from alprs.resources import SAMPLE_PHOTO

pytest.importorskip("fastapi")

PHOTO = SAMPLE_PHOTO.read_bytes()


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    client: httpx.Client

    def post(self, route, photo=PHOTO, name="car.jpg", **options):
        return self.client.post(route, files={"upload": (name, photo)}, **options)

    def pending(self):
        return self.client.get("/health").json()["pending"]

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "--multiprocessing-fork" in child.cmdline()]

    def begin_upload(self, length, route="/v1/recognize"):
        """A connection that has sent the head of a request, and no more."""
        connection = socket.create_connection(("127.0.0.1", httpx.URL(self.url).port), timeout=60)
        head = f"POST {route} HTTP/1.1\r\nHost: test\r\nContent-Length: {length}\r\n\r\n"
        connection.sendall(head.encode())
        return connection


@contextmanager
def serving(*options, token=""):
    command = [sys.executable, "-m", "alprs", "serve", "--port", "0", "--jobs", "1", *options]
    environment = os.environ | {"ALPRS_TOKEN": token}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            while not (url := re.search(r"serving on (\S+)", log)):
                log += (line := process.stderr.readline())
                assert line, log
            with httpx.Client(base_url=url[1], timeout=120, trust_env=False) as client:
                yield Server(process, url[1], client)
        finally:
            process.terminate()
        _, log = process.communicate(timeout=60)
    assert process.returncode == 0, log
    assert "Traceback" not in log, log
    assert not token or token not in log
