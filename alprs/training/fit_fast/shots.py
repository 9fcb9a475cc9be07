"""Small grey photos of rendered plates, with the truth about each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate, pairwise

import cv2
import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Floats, Pixels
from alprs.layouts import ALPHABET, Layout, load_region
from alprs.methods.fast.classify.classes import CLASS_SHARES
from alprs.methods.fast.propose.pyramid import Pyramid, build_pyramid
from alprs.methods.fast.straighten.frame import RowFrame
from alprs.training.plates import RenderedPlate, render_plate
from alprs.training.progress import counted
from alprs.training.scenes import place_plate, plate_homography, random_corners, render_background
from alprs.training.scenes.camera import degrade

_COMMON = 0.02
"""A layout with this weight in `auto` is rendered as it is. Invented ones stand for the rest."""
_COMMON_SHARE = 0.38
_NARROWEST_PITCH = 3.7
"""In pixels. Below this, nothing can be read."""
_USUAL_ASPECT = 1.5
_COVERS = 0.09
"""How often something stands in front of a plate."""


@dataclass(frozen=True)
class TrueRow:
    frame: RowFrame
    text: str
    centres: Floats
    """u of each character."""
    covered: Floats | float = 0
    """The share of each that something hides."""


@dataclass(frozen=True)
class Shot:
    pixels: Pixels
    rows: tuple[TrueRow, ...]
    typeface: str

    @cached_property
    def pyramid(self) -> Pyramid:
        return build_pyramid(self.pixels)


def random_shots(
    count: int, rng: Generator, *, wide: bool = False, covers: float = _COVERS
) -> Iterator[Shot]:
    for _ in counted(range(count), "Rendering plates"):
        common = rng.random() < _COMMON_SHARE
        layout = _common_layout(rng) if common else invented_layout(int(rng.integers(5, 9)), rng)
        ornate = rng.random() < (0.05 if common else 0.75)
        yield shoot_plate(layout, _any_text(layout, rng), ornate, rng, wide=wide, covers=covers)


@cache
def _common_layouts() -> tuple[list[Layout], Floats]:
    layouts = [x for x in load_region("auto").layouts if x.weight > _COMMON and x.measured]
    weights = np.array([layout.weight for layout in layouts])
    return layouts, weights / weights.sum()


def _common_layout(rng: Generator) -> Layout:
    layouts, shares = _common_layouts()
    return layouts[rng.choice(len(layouts), p=shares)]


def invented_layout(count: int, rng: Generator) -> Layout:
    """A long and low plate, a short and tall one with narrow characters, or one of two rows."""
    kind = rng.random()
    if kind < 0.38:
        faces: tuple[str, ...] = ("highway",) * 6 + ("grotesque", "din")
        pitch, height = rng.uniform(0.44, 0.62), rng.uniform(1.8, 2.4)
    else:
        faces = ("din", "din", "grotesque", "grotesque", "grotesque", "fe", "mandatory")
        pitch, height = rng.uniform(0.55, 0.82), rng.uniform(1.3, 1.6 if kind < 0.75 else 2.2)
    pattern = "".join("A " if rng.random() < 0.22 else "A" for _ in range(count)).strip()
    width, row_pitch = pitch * (len(pattern) + rng.uniform(0, 2.3)), rng.uniform(1.12, 1.4)
    if kind > 0.9:
        pattern = "A" * (count // 2) + "/" + "A" * (count - count // 2)
        width, height = pitch * (count - count // 2 + rng.uniform(0.4, 1.2)), row_pitch + 1.4
    return Layout(
        "invented",
        pattern,
        faces,
        plate_width=70 * width,
        plate_height=70 * height,
        character_height=70,
        pitch=70 * pitch,
        row_pitch=70 * row_pitch,
        text_offset_x=int(rng.choice((0, 0, 20))) if kind < 0.9 else 0,
        text_offset_y=70 * max(height - 1.6, 0) * rng.uniform(-0.1, 0.2) * (kind < 0.9),
        measured=False,
    )


def _any_text(layout: Layout, rng: Generator) -> str:
    """Any character anywhere, so that a classifier cannot learn a class from its neighbours."""
    classes = rng.choice(len(ALPHABET), layout.lengths[-1], p=CLASS_SHARES)
    if rng.random() < 0.3:  # twins, such as 11, are the hardest to part
        twin = rng.integers(1, len(classes))
        classes[twin] = classes[twin - 1]
    return "".join(ALPHABET[c] for c in classes)


def shoot_plate(
    layout: Layout,
    text: str,
    ornate: bool,
    rng: Generator,
    *,
    wide: bool = False,
    covers: float = _COVERS,
) -> Shot:
    """A `wide` shot shows more of what is around the plate."""
    height = random_character_height(rng)
    plate = render_plate(
        layout,
        text,
        rng,
        character_height=28 if height < 16 else 42,
        light_on_dark=rng.random() < 0.2,
        ornate=ornate,
    )
    plate = replace(plate, pixels=cv2.cvtColor(plate.pixels, cv2.COLOR_BGR2GRAY))
    zoom = height / plate.character_boxes[0].h
    tilt = int(rng.choice((3, 6, 20)))
    corners = random_corners(plate, (0, 0), plate.pixels.shape[1] * zoom, rng, tilt=tilt, turn=30)
    # Frames are stretched and squashed.
    corners[:, 0] *= max(np.exp(rng.normal(0, 0.22)), _NARROWEST_PITCH / (plate.pitch * zoom))
    margins = _margins(wide, rng) * height
    corners += margins[:2] - corners.min(axis=0)
    size = np.maximum(corners.max(axis=0) + margins[2:], 4).astype(int).tolist()
    canvas = cv2.cvtColor(render_background(size[0], size[1], rng), cv2.COLOR_BGR2GRAY)
    if wide:
        _add_bodywork(canvas, corners, rng)
    if rng.random() < 0.5:  # the holder
        outline = [corners.round().astype(np.int32)]
        thickness = max(1, round(height * rng.uniform(0.1, 0.6)))
        cv2.polylines(canvas, outline, True, int(rng.choice((15, 30, 60, 200, 235))), thickness)
    place_plate(canvas, plate, corners)
    rows = _true_rows(plate, plate_homography(plate, corners))
    if rng.random() < covers:
        rows = *rows[:-1], _partly_covered(canvas, rows[-1], height, rng)
    pitch, height = rows[0].frame.cell_size()
    legible = min(height, _USUAL_ASPECT * pitch)  # narrow characters bear less blur
    return Shot(degrade(canvas, rng, legible), rows, plate.typeface)


def random_character_height(rng: Generator) -> float:
    smallest = 5.5 if rng.random() < 0.42 else 10
    return float(np.exp(rng.uniform(np.log(smallest), np.log(36))))


def _margins(wide: bool, rng: Generator) -> Floats:
    """Left, top, right and bottom, in character heights: a scene, a crop, or a cut plate."""
    kind, margins = rng.random(), np.array([5, 2.5] * 2 if wide else [2, 0.6] * 2)
    if kind < (0.14 if wide else 0.2):
        return rng.uniform((-0.25, -0.12) * 2, 0.3)
    if kind > 0.93:
        margins[rng.choice((0, 2))] = -rng.uniform(0.3, 1.2)
    return margins


def _add_bodywork(canvas: Pixels, corners: Floats, rng: Generator) -> None:
    """A panel, a recess and trim, which run along with the plate."""
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
    to_photo = cv2.getAffineTransform(square[:3], corners[:3].astype(np.float32))
    paint = rng.uniform(10, 245)
    for size in ((4, 5), rng.uniform((1.05, 1.1), (2, 1.8)), (4, 0.15), (4, 0.3)):
        if rng.random() < 0.6:
            offset = 0, rng.choice((-1, 1)) * rng.uniform(1.2, 2.2) * (size[1] < 1)
            shape = cv2.transform((square * size + offset)[None], to_photo)
            cv2.fillConvexPoly(canvas, shape.round().astype(np.int32), paint, cv2.LINE_AA)
            paint = np.clip(paint + rng.normal(0, 60), 5, 250)


def _partly_covered(canvas: Pixels, row: TrueRow, height: float, rng: Generator) -> TrueRow:
    """Draw a tow ball, the bar of a rack or a lump of mud in front of a character."""
    mask, kind = np.zeros_like(canvas), rng.random()
    u, v = rng.choice(row.centres) + rng.normal(0, 0.2), rng.uniform(0, 0.6)
    ends = row.frame.project([(u, v if kind < 0.85 else -2), (u + rng.normal(0, 0.2), 2)])
    ball, foot = ends.round().astype(int).tolist()
    radius = height * rng.uniform(0.2, 0.44)
    if kind > 0.12:
        cv2.line(mask, ball, foot, 255, max(1, round(radius * rng.uniform(0.6, 1.2))))
    if kind < 0.85:
        cv2.circle(mask, ball, round(radius), 255, cv2.FILLED)
    canvas[mask > 0] = 10 + 170 * rng.random() ** 2
    grid = np.mgrid[-0.3:0.3:5j, -0.45:0.45:7j].reshape(2, -1).T
    points = row.frame.project(grid + row.centres[:, None, None] * (1, 0)).astype(np.float32)
    shares = cv2.remap(mask, points, None, cv2.INTER_NEAREST).mean(axis=1) / 255
    return replace(row, covered=shares)


def _true_rows(plate: RenderedPlate, to_photo: Floats) -> tuple[TrueRow, ...]:
    rows = []
    for start, end in pairwise([0, *accumulate(plate.row_lengths)]):
        boxes = plate.character_boxes[start:end]
        x, y = boxes[0].centre
        to_plate = np.array([[plate.pitch, 0, x], [0, boxes[0].h, y], [0, 0, 1]])
        centres = (np.array([box.centre[0] for box in boxes]) - x) / plate.pitch
        frame = RowFrame(to_photo @ to_plate, float(centres[-1]), plate.light_on_dark)
        rows.append(TrueRow(frame, plate.text[start:end], centres))
    return tuple(rows)
