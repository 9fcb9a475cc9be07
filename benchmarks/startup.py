"""`alprs` on one photo, from start to exit, and on its first run."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from alprs.evaluation.tables import markdown_table
from benchmarks.sets import load_set

ALPRS = [sys.executable, "-m", "alprs"]
RUNS = 9
_IMPORTS = 'python -c "import cv2, numba"'


def section(data: Path, quick: bool) -> str:
    one_photo: list[str | Path] = [*ALPRS, "recognize", load_set(data, "br", quick)[0].path]
    runs = 1 if quick else RUNS
    with TemporaryDirectory() as folder:
        commands: dict[str, Sequence[str | Path]] = {
            _IMPORTS: [sys.executable, "-c", "import cv2, numba"],
            "alprs --help": [*ALPRS, "--help"],
            "alprs recognize PHOTO": one_photo,
            "alprs recognize PHOTO -o DIR": [*one_photo, "-o", Path(folder, "pictures")],
        }
        seconds_of(one_photo)
        # In turns, so that a slow spell of the machine falls on all alike.
        rounds = [list(map(seconds_of, commands.values())) for _ in range(runs)]
        times = dict(zip(commands, map(median, zip(*rounds, strict=True)), strict=True))
        if not quick:
            first = seconds_of(one_photo, {"NUMBA_CACHE_DIR": str(Path(folder, "kernels"))})
            times["alprs recognize PHOTO, first run"] = first
    rows = [[name, f"{s:.2f}", f"{s / times[_IMPORTS]:.1f}×"] for name, s in times.items()]
    return (
        f"Seconds from start to exit, the median of {runs} runs, on a photo of `br`. The first run"
        " is one run with an empty Numba cache, in which the kernels are compiled."
        f"\n\n{markdown_table([['Command', 'Seconds', 'Against the imports'], *rows])}"
    )


def seconds_of(command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> float:
    environment = {**os.environ, **(variables or {})}
    start = perf_counter()
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return perf_counter() - start
