"""Flat pictures of plates, each a little different, as they come from different makers."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Floats, Pixels
from alprs.core.results import Box
from alprs.layouts import Form, Layout
from alprs.training.plates.fittings import add_fittings, choose_colours
from alprs.training.plates.lettering import set_text
from alprs.training.plates.noise import smooth_noise

CHARACTER_HEIGHT = 48
"""Pixels, unless the caller asks for another size."""


@dataclass(frozen=True)
class RenderedPlate:
    pixels: Pixels
    """BGR; the plate fills it."""
    text: str
    layout: Layout
    row_lengths: tuple[int, ...]
    typeface: str
    character_boxes: tuple[Box, ...]
    pitch: float
    """Pixels between the centres of neighbouring characters."""
    light_on_dark: bool


def random_text(layout: Layout, rng: Generator) -> str:
    """A text that `layout` allows, drawn with the generator `rng`.

    >>> from alprs.layouts import load_region
    >>> layout = load_region("br").layouts[0]
    >>> layout.accepts(random_text(layout, np.random.default_rng(0)))
    True
    """
    form = layout.forms[rng.choice(len(layout.forms), p=[form.share for form in layout.forms])]
    return "".join(slot[rng.integers(len(slot))] for slot in form.slots)


def render_plate(
    layout: Layout,
    text: str,
    rng: Generator,
    *,
    typeface: str | None = None,
    character_height: int = CHARACTER_HEIGHT,
    light_on_dark: bool = False,
    ornate: bool = False,
) -> RenderedPlate:
    """`text` needs a length that the layout allows. An `ornate` plate has pictures and emblems."""
    faces = layout.typefaces[:1] * 2 + layout.typefaces[1:]  # the first is the usual one
    typeface = typeface or faces[rng.integers(len(faces))]
    scale = character_height / (layout.character_height * rng.uniform(0.94, 1.04))
    width, height = round(layout.plate_width * scale), round(layout.plate_height * scale)
    form = _form_of(layout, text)
    lettering = set_text(layout, form, text, typeface, rng)
    offset = rng.normal((layout.text_offset_x, layout.text_offset_y), 1.5)
    centres = (lettering.centres + offset) * scale + (width / 2, height / 2)

    ink = np.zeros((height, width), np.uint8)
    boxes = []
    for shape, wide, (x, y) in zip(lettering.glyphs, lettering.widths, centres, strict=True):
        glyph = cv2.resize(shape, (max(2, round(wide * scale)), character_height))
        left = min(max(round(x - glyph.shape[1] / 2), 0), width - glyph.shape[1])
        top = min(max(round(y - character_height / 2), 0), height - character_height)
        area = ink[top : top + character_height, left : left + glyph.shape[1]]
        np.maximum(area, glyph, out=area)
        boxes.append(Box(left, top, glyph.shape[1], character_height))

    colours = choose_colours(rng, light_on_dark)
    pixels: Pixels = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(pixels, (0, 0), (width, height), colours.paper, cv2.FILLED)
    add_fittings(pixels, boxes, colours, ornate, rng)
    pitch = lettering.pitch * scale
    coverage = _reweighted(_distorted(ink, character_height, rng), pitch, character_height, rng)
    if rng.random() < 0.3:
        pixels = _embossed(pixels, coverage, character_height, rng)
    if rng.random() < 0.2:  # paint wears off one character sooner than off the next
        wear = np.abs(smooth_noise(ink.shape, character_height, rng))
        coverage *= np.maximum(1 - 0.3 * wear, 0.3)
    painted = np.empty_like(pixels)
    cv2.rectangle(painted, (0, 0), (width, height), colours.paint, cv2.FILLED)
    pixels = cv2.blendLinear(painted, pixels, coverage, 1 - coverage)
    return RenderedPlate(
        pixels, text, layout, form.row_lengths, typeface, tuple(boxes), pitch, light_on_dark
    )


def _form_of(layout: Layout, text: str) -> Form:
    """Of the forms that are as long as the text, the one that allows most of it."""
    forms = [form for form in layout.forms if len(form.slots) == len(text)]
    return max(forms, key=lambda form: sum(map(str.__contains__, form.slots, text, strict=False)))


def _embossed(pixels: Pixels, coverage: Floats, height: int, rng: Generator) -> Pixels:
    """Raised characters catch the light on one side and cast a shade on the other."""
    relief = cv2.GaussianBlur(coverage, (0, 0), height / 25)
    across, down = (cv2.Sobel(relief, cv2.CV_32F, *axis) for axis in ((1, 0), (0, 1)))
    shine = (across * np.float32(rng.normal()) + down * np.float32(rng.normal(0.7))) * height
    return cv2.add(pixels, cv2.merge([shine] * 3), dtype=cv2.CV_8U)


def _distorted(ink: Pixels, height: int, rng: Generator) -> Pixels:
    """Each glyph a little out of shape, so that no classifier learns our faces by heart."""
    reach = height * rng.uniform(0, 0.03)
    x, y = (smooth_noise(ink.shape, 0.4 * height, rng) * np.float32(reach) for _ in "xy")
    x = 0.6 * x + np.arange(ink.shape[1], dtype=np.float32)
    y += np.arange(ink.shape[0], dtype=np.float32)[:, None]
    return cv2.remap(ink, x, y, cv2.INTER_LINEAR)


def _reweighted(ink: Pixels, pitch: float, height: int, rng: Generator) -> Floats:
    """Coverage from 0 to 1, with strokes a little bolder or thinner."""
    soft = cv2.GaussianBlur(ink, (0, 0), pitch / 28, sigmaY=height / 40).astype(np.float32) / 255
    coverage: Floats = np.clip((soft - rng.uniform(0.25, 0.75)) * 3.5 + 0.5, 0, 1)
    return coverage
