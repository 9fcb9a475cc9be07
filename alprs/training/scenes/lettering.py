"""Lettering that is no plate: signs, badges, telephone numbers and recorders' captions."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from alprs.core.arrays import Pixels
from alprs.layouts import TYPEFACES
from alprs.training.plates.glyphs import load_faces

UNIT = 32
"""The height of a letter, or of a pattern's element, in pixels."""
SHAPE = (5 * UNIT, 15 * UNIT)
_BASELINE = 3 * UNIT
_CAPTION_KINDS, _KINDS = 6, 16
_CAPITALS = string.ascii_uppercase + "AAAEEEEIIIOOOSSTTNNRRLLCM"
"""About as often as words have them."""


def render_lettering(rng: Generator) -> Pixels:
    """Ink coverage of one to three lines, some in a frame or on a board."""
    ink = np.zeros(SHAPE, np.uint8)
    text = _random_line(rng)
    write = _write_in_plate_glyphs if rng.random() < 0.55 else write_in_sans
    write(ink, text, _BASELINE, rng)
    x, _, width, _ = cv2.boundingRect(ink)
    lines = (-1, 1)[: rng.choice((0, 0, 1, 2))]
    for side in rng.choice((-1, 1)) * np.array(lines, int):
        write(ink, _random_line(rng), _BASELINE + round(side * UNIT * rng.uniform(1.15, 1.6)), rng)
    if rng.random() < (0.15 if lines else 0.5) and not _passes_for_plate(text):
        across, down = (UNIT * np.exp(rng.normal((-0.4, -0.8), 0.6))).astype(int).tolist()
        board = (x - across, _BASELINE - UNIT - down), (x + width + across, _BASELINE + down)
        if rng.random() < 0.4:
            cv2.rectangle(ink, *board, 255, int(rng.integers(1, 9)))
        else:
            around = np.full_like(ink, rng.integers(60, 256))
            cv2.rectangle(around, *board, 0, cv2.FILLED)
            np.maximum(ink, around, out=ink)
    return ink


def render_caption(rng: Generator) -> Pixels:
    """Ink coverage of what a recorder writes into its picture: plain, outlined or in a box."""
    ink = np.zeros(SHAPE, np.uint8)
    text = " ".join(_random_line(rng, _CAPTION_KINDS) for _ in range(rng.choice((1, 1, 2, 3))))
    (_write_in_plate_glyphs if rng.random() < 0.6 else write_in_sans)(ink, text, _BASELINE, rng)
    style, around = rng.random(), np.full_like(ink, rng.integers(80, 256))
    if style < 0.25:
        around[cv2.dilate(ink, np.ones((5, 5), np.uint8)) > 0] = 0
    elif style < 0.7:
        x, y, width, height = cv2.boundingRect(ink)
        pad = int(rng.integers(4, UNIT // 2))
        around[y - pad : y + height + pad, x - pad : x + width + pad] = 0
    return np.maximum(ink, around) if style < 0.7 else ink


def _passes_for_plate(text: str) -> bool:
    """A few capitals and digits together in a frame would be a plate."""
    mixed = any(map(str.isupper, text)) and any(map(str.isdigit, text))
    return mixed and 5 < sum(map(str.isalnum, text)) < 10


def _random_line(rng: Generator, kinds: int = _KINDS) -> str:
    def draw(symbols: str, low: int, high: int) -> str:
        return "".join(rng.choice(list(symbols), rng.integers(low, high + 1)))

    def number(low: int, high: int) -> str:
        return draw(string.digits + "00112", low, high)

    kind = rng.integers(kinds)
    if kind < 2:  # a date or a clock
        separator = draw("-::/. ", 1, 1)
        return separator.join(number(2, int(rng.choice((2, 2, 4)))) for _ in range(2 + kind))
    if kind == 2:
        return f"{number(0, 5)}{draw(' -', 0, 1)}{number(3, 4)}"
    if kind == 3:  # a camera's or a model's name
        return f"{draw(_CAPITALS, 1, 6)}{draw(' -', 0, 1)}{number(1, int(rng.choice((2, 2, 3))))}"
    if kind == 4:
        return (
            f"{number(2, 2)} {draw(_CAPITALS, 3, 3)} {number(4, 4)} {number(2, 2)}:{number(2, 2)}"
        )
    if kind == 5:  # an address or a price
        before, after = (f"{draw(_CAPITALS, 1, 4)} " * rng.integers(2) for _ in "ba")
        return f"{before}{draw(_CAPITALS, 2, 3)} {number(3, 4)} {after}"
    words = " ".join(draw(_CAPITALS, 3, 8) for _ in range(rng.choice((1, 1, 1, 2, 3))))
    return words.title() if kind < 8 else words.lower() if kind == 8 else words


def write_in_sans(ink: Pixels, text: str, baseline: int, rng: Generator) -> None:
    face, weight = cv2.FontFace("sans"), int(rng.integers(300, 900))
    line = np.zeros_like(ink)
    cv2.putText(line, text, (2 * UNIT, baseline), 255, face, round(1.3 * UNIT), weight)
    np.maximum(ink, line, out=ink)


def _write_in_plate_glyphs(ink: Pixels, text: str, baseline: int, rng: Generator) -> None:
    """Set proportionally, as nearly all signs are."""
    faces = load_faces(rng.choice([*TYPEFACES, *["grotesque"] * 8, "highway"]))
    glyphs = faces[rng.integers(len(faces))].glyphs
    x, tracking, stretch = 2 * UNIT, round(UNIT * rng.uniform(0.04, 0.3)), rng.uniform(0.95, 1.4)
    for character in text.upper():
        if character not in glyphs:
            for y in {":": (0.1, 0.6), "-": (0.45,), ".": (0.1,)}.get(character, ()):
                cv2.circle(ink, (x + UNIT // 10, baseline - round(y * UNIT)), 3, 255, cv2.FILLED)
            x += UNIT // 3
            continue
        width = round(stretch * glyphs[character].shape[1] * UNIT / glyphs[character].shape[0])
        if x + width > ink.shape[1]:
            break
        ink[baseline - UNIT : baseline, x : x + width] = cv2.resize(
            glyphs[character], (width, UNIT)
        )
        x += width + tracking
