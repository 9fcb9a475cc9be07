"""Running `alprs` as a user does, and the photos to run it on."""

import gc
import io
import json
import os
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from unittest import mock

import cv2
import numpy as np
import pytest

from alprs.cli import main
from alprs.resources import SAMPLE_PHOTO

COMMAND = [sys.executable, "-m", "alprs"]
SAMPLE_TEXT = "ABC1234"


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str

    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def notices(self):
        """Whether this run or an earlier one compiles the kernels depends on the tests' order."""
        return [line for line in self.stderr.splitlines() if "compiling" not in line]


def call(*arguments):
    """In this process, which spares the start-up."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with (
        mock.patch.dict(os.environ),
        mock.patch.object(sys, "argv", ["alprs", *map(str, arguments)]),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        pytest.raises(SystemExit) as exit_,
    ):
        main()
    gc.unfreeze()
    return Outcome(exit_.value.code, stdout.getvalue(), stderr.getvalue())


def run(*arguments, **options):
    """In a process of its own."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, timeout=300, **options
    )
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())


@contextmanager
def started(*arguments):
    """In a process group of its own, as a shell starts it."""
    with subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    stdout, stderr = process.communicate(timeout=120)
    return Outcome(process.returncode, stdout.decode(), stderr.decode())


@cache
def plate_jpeg():
    """The part of the sample around its plate, which is quick to read."""
    return cv2.imencode(".jpg", cv2.imread(SAMPLE_PHOTO)[320:460, 240:560])[1].tobytes()


@cache
def blank_jpeg():
    return cv2.imencode(".jpg", np.full((48, 64), 128, np.uint8))[1].tobytes()


def put(path, content=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(plate_jpeg() if content is None else content)
    return path


def archive(folder, count):
    """Photos of which every third has no plate. Returns the `-c` file that they should give."""
    rows = []
    for number in range(count):
        blank = number % 3 == 2
        put(folder / f"p{number:04}.jpg", blank_jpeg() if blank else None)
        rows.append(f"p{number:04}\n" if blank else f"p{number:04},{SAMPLE_TEXT}\n")
    return "".join(rows)
