"""Figures as values: pictures with vector marks over them, which stay sharp when projected."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from alprs.core.arrays import Floats, Pixels
from alprs.core.results import Box, Point
from alprs.pages import data_uri

type Colour = Literal["good", "bad", "note", "mark", "plain"]
type Width = Literal["full", "half", "tile"]
type Rectangle = tuple[float, float, float, float]
type Points = Floats | Sequence[Point]

STRETCHED = "Its contrast is stretched for this page."
_STRETCH_PERCENTILES = 1, 99
_LARGEST_SIDE = 1600
_LOSSLESS_PIXELS = 100_000


@dataclass(frozen=True)
class Layer:
    pixels: Pixels
    place: Rectangle

    @property
    def key(self) -> str:
        """The page holds an array once, however many figures show it."""
        return f"picture-{id(self.pixels)}"

    @property
    def uri(self) -> str:
        small = self.pixels.size <= _LOSSLESS_PIXELS
        return data_uri(self.pixels, "png" if small else "jpeg", _LARGEST_SIDE)


@dataclass(frozen=True)
class Mark:
    kind: Literal["dots", "large-dots", "lines", "thin-lines", "solid"]
    colour: Colour
    path: str
    """SVG path data."""
    legend: str = ""


@dataclass(frozen=True)
class Label:
    at: Point
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"


@dataclass(frozen=True)
class Figure:
    caption: str
    view: Rectangle
    layers: Sequence[Layer] = ()
    marks: Sequence[Mark] = ()
    labels: Sequence[Label] = ()
    width: Width = "half"
    heading: str = ""


def picture(
    pixels: Pixels, caption: str, *marks: Mark, width: Width = "half", heading: str = ""
) -> Figure:
    whole = 0, 0, pixels.shape[1], pixels.shape[0]
    return Figure(caption, whole, [Layer(pixels, whole)], marks, (), width, heading)


def close_up(
    pixels: Pixels, part: Box, caption: str, *marks: Mark, width: Width = "half"
) -> Figure:
    """A part of a picture at its full resolution; the marks keep the whole's coordinates."""
    whole = Box(0, 0, pixels.shape[1], pixels.shape[0])
    x, y, w, h = shown = part.intersection(whole) if part.intersection(whole).area else whole
    return Figure(caption, shown, [Layer(pixels[y : y + h, x : x + w], shown)], marks, (), width)


def stretched(pixels: Pixels, part: Box | None = None) -> Pixels:
    """For the eye only: the grey levels of `part`, or of the whole, spread from black to white."""
    x, y, w, h = part or Box(0, 0, pixels.shape[1], pixels.shape[0])
    low, high = np.percentile(pixels[y : y + h, x : x + w], _STRETCH_PERCENTILES)
    if high == low:
        return pixels
    return np.asarray(((pixels - low) * 255 / (high - low)).clip(0, 255), np.uint8)


def annotated(
    figure: Figure, places_x: Sequence[float], above: Sequence[str], below: Sequence[str]
) -> Figure:
    """The figure with a line of text over it and one under it, a word at each place."""
    x, y, w, h = figure.view
    labels = [
        Label((place, baseline), text)
        for texts, baseline in ((above, y - 5), (below, y + h + 19))
        for place, text in zip(places_x, texts, strict=True)
    ]
    return replace(figure, view=(x, y - 24, w, h + 48), labels=labels)


def box_about(centre: Point, width: float, height: float) -> Box:
    x, y = centre
    return Box.around([(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)])


def dots(points: Points, colour: Colour, legend: str = "", *, large: bool = False) -> Mark:
    distinct = np.unique(np.reshape(points, (-1, 2)).round(1), axis=0).tolist()
    path = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in distinct)
    return Mark("large-dots" if large else "dots", colour, path, legend)


def lines(
    chains: Iterable[Points], colour: Colour, legend: str = "", *, thin: bool = False
) -> Mark:
    return Mark("thin-lines" if thin else "lines", colour, "".join(map(_path, chains)), legend)


def outlines(
    shapes: Iterable[Points], colour: Colour, legend: str = "", *, thin: bool = False
) -> Mark:
    return lines(([*shape, shape[0]] for shape in shapes), colour, legend, thin=thin)


def boxes(shown: Iterable[Box], colour: Colour, legend: str = "", *, thin: bool = False) -> Mark:
    return outlines((box.corners for box in shown), colour, legend, thin=thin)


def solid(rectangles: Iterable[Rectangle], colour: Colour, legend: str = "") -> Mark:
    path = "".join(f"M{x:.1f} {y:.1f}h{w:.2f}v{h:.1f}h{-w:.2f}z" for x, y, w, h in rectangles)
    return Mark("solid", colour, path, legend)


def _path(points: Points) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
