"""Clips for the video benchmark, made from real photos."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np

from alprs.core.arrays import Pixels
from alprs.core.results import Box
from alprs.datasets import Sample
from alprs.images import load_image
from alprs.video.frames import part

RATE = 25
FULL_HD = 1920, 1080
GRAIN = 4
"""The standard deviation of the sensor's noise, in grey levels."""
SMALL_FRAME = 320, 240
SMALL_FRAMES = 40
_PLATE_WIDTH = 110
_CAR = 640, 420
_PASSAGE_FRAMES = 50
_DISTANT_PLATE = Box(830, 685, 100, 50)
"""Of the car at the end of the drive. It is painted over, so that no event is due for it."""

type Weather = Callable[[Pixels, int], Pixels]
"""From the scene and a frame's number to the frame."""


def write_clip(path: Path, frames: Iterable[Pixels], options: dict[str, str]) -> Path:
    """Grey frames as H.264 with a key frame every two seconds, as a camera sends them."""
    frames = iter(frames)
    first = next(frames)
    with av.open(path, "w") as container:
        settings = {"preset": "veryfast", "g": str(2 * RATE), "bf": "0"} | options
        stream = container.add_stream("libx264", RATE, settings)
        stream.cctx.height, stream.cctx.width = first.shape
        for pixels in chain([first], frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray")))
        container.mux(stream.encode())
    return path


def full_hd(
    scene: Pixels, weather: Weather, cars: Sequence[Sample], count: int
) -> Iterator[Pixels]:
    """The scene in that weather, with the cars driving through one after the other."""
    scene = cv2.resize(scene, FULL_HD, interpolation=cv2.INTER_CUBIC)
    part(scene, _DISTANT_PLATE).fill(int(part(scene, _DISTANT_PLATE).mean()))
    grain = np.random.default_rng(0).normal(0, GRAIN, (2 * FULL_HD[1], FULL_HD[0])).astype(np.int16)
    bodies = [_around_plate(car, _PLATE_WIDTH, _CAR) for car in cars]
    for number in range(count):
        frame = scene.copy()
        car, step = divmod(number, count // max(len(bodies), 1))
        if car < len(bodies) and step < _PASSAGE_FRAMES:
            place = Box(step * (FULL_HD[0] + _CAR[0]) // _PASSAGE_FRAMES - _CAR[0], 600, *_CAR)
            seen = place.intersection(Box(0, 0, *FULL_HD))
            if seen.area:
                part(frame, seen)[:] = part(bodies[car], seen.moved(-place.x, -place.y))
        noise = grain[number * 397 % FULL_HD[1] :][: FULL_HD[1]]
        yield cv2.add(weather(frame, number), noise, dtype=cv2.CV_8U)


def calm(frame: Pixels, number: int) -> Pixels:
    return frame


def clock(frame: Pixels, number: int) -> Pixels:
    text = f"04/01/2027 SEG 12:30:{number // RATE % 60:02}"
    return cv2.putText(frame, text, (40, 70), cv2.FONT_HERSHEY_SIMPLEX, 1.4, (255,), 3)


def rain(frame: Pixels, number: int) -> Pixels:
    streaks = frame.copy()
    for x, y in np.random.default_rng(number).integers(0, FULL_HD, (600, 2)).tolist():
        cv2.line(streaks, (x, y), (x + 8, y + 50), (230,), 2)
    return cv2.addWeighted(frame, 0.6, streaks, 0.4, 0)


def wind(frame: Pixels, number: int) -> Pixels:
    """The upper half sways."""
    for top in range(0, FULL_HD[1] // 2, 20):
        sway = round(6 * np.sin(number / 3 + top / 40))
        frame[top : top + 20] = np.roll(frame[top : top + 20], sway, axis=1)
    return frame


def clouds(frame: Pixels, number: int) -> Pixels:
    return cv2.convertScaleAbs(frame, alpha=0.8 + 0.3 * np.sin(number / 15))


def degraded(car: Sample, plate_width: int, noise: float, speed: float) -> Iterator[Pixels]:
    """The car with its plate at this width, moving by `speed` pixels a frame, in noise."""
    fineness = 3  # so that it can move by a part of a pixel
    width, height = SMALL_FRAME
    fine = _around_plate(car, fineness * plate_width, (fineness * width, fineness * height))
    rng = np.random.default_rng(plate_width)
    for number in range(SMALL_FRAMES):
        way = fineness * speed * (number - SMALL_FRAMES / 2)
        shift = np.array([[1, 0, 0.8 * way], [0, 1, 0.6 * way]])
        moved = cv2.warpAffine(fine, shift, fine.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        small = cv2.resize(moved, SMALL_FRAME, interpolation=cv2.INTER_AREA)
        yield (small + rng.normal(0, noise, small.shape)).clip(0, 255).astype(np.uint8)


def _around_plate(car: Sample, plate_width: int, size: tuple[int, int]) -> Pixels:
    box = car.plates[0].box
    assert box
    scale = plate_width / box.w
    photo = cv2.resize(load_image(car.path), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.getRectSubPix(photo, size, (box.centre[0] * scale, box.centre[1] * scale))
