"""One photo on one thread: against the baselines, in the worst cases, and as photos grow."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np

from alprs.core.arrays import Pixels
from alprs.datasets import Sample, load_dataset
from alprs.evaluation.tables import markdown_table
from alprs.images import load_image
from benchmarks.clutter import CLUTTER
from benchmarks.peer import PEER, Peer, start_peer
from benchmarks.rewritten import write_conditions
from benchmarks.scoring import recognizer
from benchmarks.sets import EMPTY_SETS, REGIONS, SETS, encode, load_set

FRAME = "1080p-110px"
PASSES = 3
MOST_PHOTOS = 60
"""Of a larger set, so many are timed, at even steps."""
SLOW_STEP = 5
"""The slow readers are timed on one photo in so many."""
LIKE_SIZE = 1.25
_TURN = 10


@dataclass(frozen=True)
class _Timed:
    """A set, with the milliseconds that each of its photos takes."""

    photos: list[Path]
    decode: list[float]
    fast: list[float]
    peer: list[float]


def section(data: Path, quick: bool) -> str:
    passes = 1 if quick else PASSES
    samples = {name: load_set(data, name, quick) for name in (*SETS, *EMPTY_SETS)}
    with TemporaryDirectory() as folder, start_peer() as peer:
        scratch = Path(folder)
        write_conditions(samples["br"], scratch, [FRAME])
        samples[FRAME] = load_dataset(scratch / FRAME).samples
        sets = {name: _time_set(photos, peer, passes) for name, photos in samples.items()}
        return "\n\n".join(
            (
                "### One photo on one thread",
                "Median milliseconds from the file's path to the result, with default settings."
                " The decode is `cv2.imread` to grey, and nothing else. The three take turns on"
                f" {_TURN} photos at a time, up to {MOST_PHOTOS} of each set. A photo's time for"
                f" `fast` and the decode is the median of {passes} passes. {FRAME} is the `br`"
                " photos set into 1920×1080 frames with plates 110 pixels wide.",
                _ratio_table(sets),
                "### Against whole-frame SIFT",
                f"Median milliseconds on one photo in {SLOW_STEP}, and how many times faster that"
                " is than `cv2.SIFT_create().detectAndCompute`, which is timed without decoding.",
                _sift_table({name: sets[name].photos[::SLOW_STEP] for name in ("br", "eu", FRAME)}),
                "### The slowest photos",
                "Each photo's time for `fast`, as a multiple of the median over all the photos with"
                f" a plate whose pixel count is within {LIKE_SIZE} times of its own.",
                _slowest_table(sets),
                "### Clutter, and ten times the pixels",
                "`fast` on JPEG files. The clutter is drawn at 1920×1080, and compared with the"
                f" median of {FRAME}. Tiling gives ten times the content, enlarging the same.",
                _growth_table(sets, scratch, passes),
            )
        )


def _time[T](read: Callable[[T], object], inputs: Sequence[T], passes: int = 1) -> list[float]:
    """Milliseconds for each input, after one run that loads what is loaded on first use."""
    read(inputs[0])
    times: list[list[float]] = [[] for _ in inputs]
    for _ in range(passes):
        for item, item_times in zip(inputs, times, strict=True):
            start = perf_counter()
            read(item)
            item_times.append(1000 * (perf_counter() - start))
    return list(map(median, times))


def _sift(grey: Pixels) -> object:
    return cv2.SIFT.create().detectAndCompute(grey, None)


def _decode(photo: Path) -> object:
    return cv2.imread(photo, cv2.IMREAD_GRAYSCALE)


def _time_set(samples: Sequence[Sample], peer: Peer | None, passes: int) -> _Timed:
    count = min(len(samples), MOST_PHOTOS)
    photos = [samples[index * len(samples) // count].path for index in range(count)]
    timed = _Timed(photos, [], [], [])
    # In turns, so that a machine whose speed drifts treats all three alike.
    for start in range(0, count, _TURN):
        turn = photos[start : start + _TURN]
        timed.decode.extend(_time(_decode, turn, passes))
        timed.fast.extend(_time(recognizer().recognize, turn, passes))
        timed.peer.extend(_time(peer.recognize, turn) if peer else ())
    return timed


def _ratio_table(sets: Mapping[str, _Timed]) -> str:
    rows = []
    for name, timed in sets.items():
        decode, fast = median(timed.decode), median(timed.fast)
        rows.append([name, f"{decode:.1f}", f"{fast:.1f}", f"{fast / decode:.2f}×"])
        if timed.peer:
            rows[-1] += f"{median(timed.peer):.1f}", f"{median(timed.peer) / fast:.1f}×"
    header = ["Set", "Decode: ms", "fast: ms", "fast ÷ decode", f"{PEER}: ms", f"{PEER} ÷ fast"]
    return markdown_table([header[: len(rows[0])], *rows])


def _sift_table(sets: Mapping[str, list[Path]]) -> str:
    rows: dict[str, list[str]] = {}
    for name, photos in sets.items():
        sift = median(_time(_sift, list(map(load_image, photos))))
        times = {
            "whole-frame SIFT": sift,
            "fast": median(_time(recognizer().recognize, photos)),
            "paper": median(_time(recognizer("paper", REGIONS.get(name)).recognize, photos)),
        }
        for reader, time in times.items():
            rows.setdefault(reader, [reader]).extend([f"{time:.1f}", f"{sift / time:.3g}×"])
    header = ["Reader", *(f"{name}: {column}" for name in sets for column in ("ms", "speed"))]
    return markdown_table([header, *rows.values()])


def _slowest_table(sets: Mapping[str, _Timed]) -> str:
    sizes = {name: [load_image(photo).size for photo in s.photos] for name, s in sets.items()}
    with_plates = [name for name in sets if name not in EMPTY_SETS]
    known_sizes = np.concatenate([sizes[name] for name in with_plates])
    known_times = np.concatenate([sets[name].fast for name in with_plates])
    rows = [["Set", "Median ms", "Median", "95th percentile", "Slowest"]]
    for name, timed in sets.items():
        multiples = [
            time / np.median(known_times[alike])
            for size, time in zip(sizes[name], timed.fast, strict=True)
            if (alike := abs(np.log(known_sizes / size)) <= math.log(LIKE_SIZE)).any()
        ]
        if multiples:
            cells = (f"{multiple:.1f}×" for multiple in np.percentile(multiples, [50, 95, 100]))
            rows.append([name, f"{median(timed.fast):.1f}", *cells])
    return markdown_table(rows)


def _growth_table(sets: Mapping[str, _Timed], scratch: Path, passes: int) -> str:
    read = recognizer().recognize

    def time_as_file(pixels: Pixels) -> tuple[float, int]:
        (path := scratch / "picture.jpg").write_bytes(encode(pixels))
        return _time(read, [path], passes)[0], len(read(path))

    def row(name: str, pictures: Sequence[Pixels], grow: Callable[[Pixels], Pixels]) -> list[str]:
        times, plates = zip(*map(time_as_file, pictures), strict=True)
        small, large = median(times), median(time_as_file(grow(p))[0] for p in pictures)
        against = small / median(sets[FRAME].fast)
        clutter_cells = [f"{against:.1f}×", str(sum(plates))] if name in CLUTTER else ["–", "–"]
        cells = f"{small:.1f}", *clutter_cells, f"{large:.0f}", f"{large / small:.1f}×"
        return [f"{name}, {'tiled' if grow is _tiled else 'enlarged'}", *cells]

    rows = [["Picture", "ms", "Against the frame", "Plates", "Ten times the pixels: ms", "Growth"]]
    rows += (row(name, [draw(np.random.default_rng(0))], _tiled) for name, draw in CLUTTER.items())
    for name, grow in (FRAME, _tiled), ("br", _enlarged):
        photos = [load_image(path, colour=True) for path in sets[name].photos[:: 3 * SLOW_STEP]]
        rows.append(row(name, photos, grow))
    return markdown_table(rows)


def _tiled(pixels: Pixels) -> Pixels:
    height, width = (round(side * math.sqrt(10)) for side in pixels.shape[:2])
    return np.tile(pixels, (4, 4, 1))[:height, :width]


def _enlarged(pixels: Pixels) -> Pixels:
    return cv2.resize(pixels, None, fx=math.sqrt(10), fy=math.sqrt(10))
