"""Where a decoded plate and its characters lie in the photo."""

from alprs.core.results import Box, Candidate, Character, Plate, Point
from alprs.layouts import ALPHABET
from alprs.methods.fast.decode.texts import Decoding

FREE_LAYOUT = "free"
_NARROW_WIDTH, _USUAL_WIDTH = 0.3, 0.82
"""Of a character, in pitches."""
_SIDE_MARGIN = 1.05
"""In pitches, from the centre of an outer character to the edge of a plate with no layout."""
_TALL_LETTERING = 0.6
"""Below this pitch over height, such a plate is taken to be a tall one, as in North America."""


def outline_plate(decoding: Decoding, plate_probability: float, size: tuple[int, int]) -> Plate:
    """`size` is the photo's width and height."""
    reading, (best, *others) = decoding.reading, decoding.texts
    places = [
        (row.detected.strip.frame, u)
        for index, row in enumerate(reading.rows)
        for u in reading.centres(index).tolist()
    ]
    characters = []
    for index, (text, (frame, u)) in enumerate(zip(best.text, places, strict=True)):
        cell = frame.points(_rectangle(u, 0, _NARROW_WIDTH if text in "1I" else _USUAL_WIDTH, 1))
        chance = min(decoding.characters.item(index, ALPHABET.index(text)), 1.0)
        characters.append(Character(text, chance, Box.around(_within(cell, size))))
    outline = reading.rows[-1].detected.strip.frame.points(_plate_corners(decoding))
    corners = tuple((round(10 * x) / 10, round(10 * y) / 10) for x, y in _within(outline, size))
    return Plate(
        best.text,
        plate_probability * best.confidence,
        decoding.layout.name if decoding.layout else FREE_LAYOUT,
        Box.around(corners),
        corners,
        tuple(characters),
        tuple(Candidate(other.text, plate_probability * other.confidence) for other in others),
        decoding.country,
    )


def _plate_corners(decoding: Decoding) -> list[Point]:
    """(u, v) in the last row's frame, clockwise from the plate's own top left."""
    reading, layout = decoding.reading, decoding.layout
    frame, rows = reading.rows[-1].detected.strip.frame, len(reading.rows)
    first, last = reading.reach(-1)
    middle = (first + last) / 2
    if layout is None:
        pitch, height = frame.cell_size()
        high = 2.9 if rows > 1 else 2.1 if pitch < _TALL_LETTERING * height else 1.5
        return _rectangle(middle, -0.62 * (rows - 1), last - first + 2 * _SIDE_MARGIN, high)
    across, down = 1 / layout.pitch, 1 / layout.character_height  # of one millimetre
    if layout.measured and not layout.free_spacing and len(layout.forms) == 1:
        across = (last - first) / layout.rows[-1][-1]
    to_last_row = layout.text_offset_y + (rows - 1) * layout.row_pitch / 2
    wide, high = max(layout.plate_width * across, last - first + 1.2), layout.plate_height * down
    return _rectangle(middle - layout.text_offset_x * across, -to_last_row * down, wide, high)


def _rectangle(u: float, v: float, wide: float, high: float) -> list[Point]:
    left, top, right, bottom = u - wide / 2, v - high / 2, u + wide / 2, v + high / 2
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _within(points: list[Point], size: tuple[int, int]) -> list[Point]:
    width, height = size
    return [
        (x, y)
        if 0 <= x <= width and 0 <= y <= height
        else (min(max(x, 0), width), min(max(y, 0), height))
        for x, y in points
    ]
