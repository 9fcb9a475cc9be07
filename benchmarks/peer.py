"""fast-alpr, the fastest deep plate reader that we know of, on one thread.

Every OpenCV wheel installs `cv2`, so it needs an environment of its own:

    python -m venv .venv-peer && .venv-peer/bin/pip install "fast-alpr[onnx]==0.4.0"
    export FAST_ALPR_PYTHON=.venv-peer/bin/python

It downloads its default weights, unless FAST_ALPR_WEIGHTS names a folder with `detector.onnx`,
`cct_xs_v2_global.onnx` and `cct_xs_v2_global_plate_config.yaml`.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alprs.core.results import Box, Plate

PEER = "fast-alpr"
PYTHON_VARIABLE = "FAST_ALPR_PYTHON"
WEIGHTS_VARIABLE = "FAST_ALPR_WEIGHTS"
_WORKER = Path(__file__).with_name("fast_alpr_worker.py")


class Peer:
    """A running fast-alpr. It serves one thread at a time."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process
        self.versions = ", ".join(" ".join(item) for item in self._reply().items())

    def recognize(self, photo: Path, reader_alone: bool = False) -> list[Plate]:
        """With `reader_alone`, the whole photo is taken for one plate."""
        print(json.dumps([str(photo), reader_alone]), file=self._process.stdin, flush=True)
        return [Plate(text, sure, "", Box(*box), (), ()) for text, sure, box in self._reply()]

    def _reply(self) -> Any:
        if not self._process.stdout or not (line := self._process.stdout.readline()):
            raise RuntimeError(f"{PEER} stopped; is it installed for {PYTHON_VARIABLE}?")
        return json.loads(line)


@contextmanager
def start_peer() -> Iterator[Peer | None]:
    """None if no environment is named."""
    if not (python := os.environ.get(PYTHON_VARIABLE)):
        yield None
        return
    # -I keeps this folder, whose modules have common names, off its import path.
    command = [python, "-I", str(_WORKER), *filter(None, [os.environ.get(WEIGHTS_VARIABLE)])]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        yield Peer(process)


def describe_peer() -> str:
    """A sentence on how the peer is run."""
    with start_peer() as peer:
        if peer is None:
            return f"{PEER} was not run, as {PYTHON_VARIABLE} is not set."
    own = os.environ.get(WEIGHTS_VARIABLE)
    weights = f"the weights in {WEIGHTS_VARIABLE}" if own else "its default weights"
    return f"The peer ({peer.versions}) runs on one thread, with {weights}."
