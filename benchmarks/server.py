"""The server under many clients, against a batch of the same photos."""

import asyncio
import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
import psutil

from alprs.evaluation.tables import markdown_table
from benchmarks.sets import load_set

CLIENTS = 32
SECONDS = 60
BATCH_SECONDS = 15
BATCH_FILES = 20_000
_ALPRS = [sys.executable, "-m", "alprs"]

type _Case = tuple[bytes, list[Any]]
"""A whole HTTP request, and the plates that the batch read in its photo."""


def section(data: Path, quick: bool) -> str:
    photos = [sample.path.resolve() for sample in load_set(data, "br", quick)]
    seconds = 2 if quick else SECONDS
    batch_rate, batch_cpu, plates = _batch(photos, 2 if quick else BATCH_SECONDS)
    cases = [(_request(photo), plates[photo]) for photo in photos]
    speeds = ["Photos a second", "Of the batch", "CPU ms a photo", "Of the batch, by CPU"]
    rows = [
        ["", *speeds, "Median ms", "99% ms", "Right", "Wrong", "Refused"],
        ["batch", f"{batch_rate:.1f}", "–", f"{1000 * batch_cpu:.2f}", *"––––––"],
    ]
    with _server() as (pid, port):
        asyncio.run(_load(port, cases, CLIENTS, 1))  # until every worker has started
        for name, clients, length in (
            (f"{CLIENTS} clients for {seconds} s", CLIENTS, seconds),
            ("one client", 1, seconds / 12),
        ):
            start, cpu_start = perf_counter(), _cpu_seconds(pid)
            outcomes, waits = asyncio.run(_load(port, cases, clients, length))
            rate = outcomes["right"] / (perf_counter() - start)
            cpu = (_cpu_seconds(pid) - cpu_start) / outcomes["right"]
            by_clock = f"{rate:.1f}", f"{rate / batch_rate:.0%}"
            by_cpu = f"{1000 * cpu:.2f}", f"{batch_cpu / cpu:.0%}"
            latencies = (f"{1000 * wait:.0f}" for wait in np.percentile(waits, [50, 99]))
            counts = (str(outcomes[outcome]) for outcome in ("right", "wrong", "refused"))
            rows.append([name, *by_clock, *by_cpu, *latencies, *counts])
    return (
        "The `br` photos over and over, on every core, without start-up. The clients run on the"
        " same machine and post forms to `/v1/recognize`. CPU time is that of all alprs's"
        " processes, without the clients. A reply is right if its plates equal the batch's in"
        f" every field.\n\n{markdown_table(rows)}"
    )


def _cpu_seconds(pid: int) -> float:
    """Of a process and its workers."""
    parent = psutil.Process(pid)
    times = [process.cpu_times() for process in (parent, *parent.children())]
    return sum(time.user + time.system for time in times)


def _batch(photos: Sequence[Path], seconds: float) -> tuple[float, float, dict[Path, list[Any]]]:
    """Photos a second and CPU seconds a photo from the first result on, and each photo's plates."""
    plates, times, cpu_start = {}, [], 0.0
    with TemporaryDirectory() as folder:
        for number, photo in zip(range(BATCH_FILES), cycle(photos)):
            Path(folder, f"{number:05}-{photo.name}").symlink_to(photo)
        command = [*_ALPRS, "recognize", "--format", "json", folder]
        with _running(command, stdout=subprocess.PIPE) as batch:
            for line in batch.stdout or ():
                times.append(perf_counter())
                cpu_start = cpu_start or _cpu_seconds(batch.pid)
                record = json.loads(line)
                plates[Path(record["source"]).resolve()] = record["plates"]
                if times[-1] - times[0] > seconds and len(plates) == len(photos):
                    break
            cpu = _cpu_seconds(batch.pid) - cpu_start
    count = len(times) - 1
    return count / (times[-1] - times[0]), cpu / count, plates


@contextmanager
def _running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, text=True, stderr=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.communicate()


@contextmanager
def _server() -> Iterator[tuple[int, int]]:
    """Its process id and port."""
    with _running(
        [*_ALPRS, "serve", "--port", "0"], env=os.environ | {"ALPRS_TOKEN": ""}
    ) as server:
        for line in server.stderr or ():
            if address := re.search(r"serving on \S+:(\d+)", line):
                yield server.pid, int(address[1])
                return
            print(line, end="", file=sys.stderr)
    raise RuntimeError("the server did not start")


def _request(photo: Path) -> bytes:
    """Made beforehand: an HTTP library would take a good part of the cores being measured."""
    boundary = "7d3f1c0a9b5e4d62a8c17f03e96b2d45"
    part = f'--{boundary}\r\nContent-Disposition: form-data; name="upload"; filename="car"\r\n\r\n'
    body = part.encode() + photo.read_bytes() + f"\r\n--{boundary}--\r\n".encode()
    return (
        f"POST /v1/recognize HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
        f"Content-Type: multipart/form-data; boundary={boundary}\r\n\r\n"
    ).encode() + body


async def _load(
    port: int, cases: Sequence[_Case], clients: int, seconds: float
) -> tuple[Counter[str], list[float]]:
    outcomes: Counter[str] = Counter()
    waits, turns, end = [], cycle(cases), perf_counter() + seconds

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(writer):
            while (start := perf_counter()) < end:
                request, plates = next(turns)
                writer.write(request)
                head = await reader.readuntil(b"\r\n\r\n")
                length = int(head.partition(b"content-length:")[2].split()[0])
                reply = json.loads(await reader.readexactly(length))
                waits.append(perf_counter() - start)
                failure = "refused" if head.startswith(b"HTTP/1.1 503") else "wrong"
                outcomes["right" if reply.get("plates") == plates else failure] += 1

    await asyncio.gather(*(client() for _ in range(clients)))
    return outcomes, waits
