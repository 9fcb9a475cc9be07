"""Step 5 of the paper, second half: threshold the plate and clip its characters."""

from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from alprs.arrays import Flags, Pixels
from alprs.results import Box
from alprs.segment.otsu import Otsu, otsu
from alprs.segment.scan import REACH, Row, View, take_view

HEIGHT = 40
"""Of the characters in a strip, in pixels."""
MARGIN = 10
"""Pixels of strip above and below the characters."""
_SLACK = 1
_NARROWEST = 0.7
"""A piece is padded to this share of the usual width, so that an I stays a bar on the grid."""


@dataclass(frozen=True)
class Piece:
    """Something of a character's size."""

    box: Box
    """In the strip."""
    ink: Pixels
    """Its own pixels alone: 255 on 0."""


@dataclass(frozen=True)
class Clipping:
    strip: View
    """The row, level and at a fixed height."""
    region: Box
    """The part of the strip that gave the threshold."""
    threshold: Otsu
    pieces: tuple[Piece, ...]
    """From left to right."""


def clip_characters(pixels: Pixels, row: Row) -> Clipping:
    step = row.height / HEIGHT
    length = max(1, round(row.length / step))
    width = max(length + 8 * HEIGHT, 2 * REACH * HEIGHT - length)
    strip = take_view(pixels, row.centre_xy, step, row.slope, (width, HEIGHT + 2 * MARGIN))
    region = Box((width - length) // 2, MARGIN, length, HEIGHT)
    threshold = otsu(strip.pixels[MARGIN:-MARGIN, region.x : region.x + length])
    pieces = _pieces(strip.pixels <= threshold.threshold, region)
    return Clipping(strip, region, threshold, pieces)


def pad_to_width(ink: Pixels, usual_width: float) -> Pixels:
    side = max(0, round((_NARROWEST * usual_width - ink.shape[1]) / 2))
    return cv2.copyMakeBorder(ink, 0, 0, side, side, cv2.BORDER_CONSTANT, value=(0,))


def _pieces(dark: Flags, region: Box) -> tuple[Piece, ...]:
    # Screws and the frame's long sides lie outside the band; its short sides cross the margins.
    band = dark[MARGIN - _SLACK : MARGIN + HEIGHT + _SLACK] & ~dark.all(axis=0)
    blobs = _join_fragments(_blobs(band))
    tall = [blob for blob in blobs if blob.box.h > 0.72 * HEIGHT]
    widths = [
        blob.box.w
        for blob in tall
        if blob.box.w > 0.3 * HEIGHT and region.x <= blob.box.centre[0] <= region.x + region.w
    ]
    if not widths:
        return ()
    usual_width = median(widths)
    return tuple(
        Piece(part.box.moved(0, MARGIN - _SLACK), pad_to_width(part.ink, usual_width))
        for blob in tall
        for part in _split(blob, usual_width)
        if part.box.h > 0.72 * HEIGHT and part.box.w > 2
    )


def _blobs(band: Flags) -> list[Piece]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(band.view(np.uint8), connectivity=8)
    blobs = []
    for label, (x, y, w, h, area) in enumerate(stats.tolist()):
        on_edge = y + h < 0.2 * HEIGHT or y > 0.85 * HEIGHT
        if label and area > 12 and not on_edge:
            own = labels[y : y + h, x : x + w] == label
            blobs.append(Piece(Box(x, y, w, h), own.view(np.uint8) * np.uint8(255)))
    return sorted(blobs, key=lambda blob: blob.box)


def _join_fragments(blobs: list[Piece]) -> list[Piece]:
    """Blobs that share columns are parts of one worn character."""
    joined: list[Piece] = []
    for blob in blobs:
        last = joined[-1].box if joined else None
        if last and last.x + last.w - blob.box.x > 0.4 * min(last.w, blob.box.w):
            joined[-1] = _union(joined[-1], blob)
        else:
            joined.append(blob)
    return joined


def _union(first: Piece, second: Piece) -> Piece:
    box = Box.around(first.box.corners + second.box.corners)
    ink = np.zeros((box.h, box.w), np.uint8)
    for part in first, second:
        x, y, w, h = part.box.moved(-box.x, -box.y)
        ink[y : y + h, x : x + w] |= part.ink
    return Piece(box, ink)


def _split(blob: Piece, usual_width: float) -> list[Piece]:
    """Cut touching characters apart at the thinnest column near where the first should end."""
    if blob.box.w < 1.65 * usual_width:
        return [blob]
    expected = blob.box.w / round(blob.box.w / (1.1 * usual_width) + 0.01)
    first, last = round(0.7 * expected), round(1.3 * expected)
    cut = first + int(np.count_nonzero(blob.ink[:, first:last], axis=0).argmin())
    parts = _trimmed(blob, 0, cut), _trimmed(blob, cut + 1, blob.box.w)
    return [piece for part in parts for piece in _split(part, usual_width)]


def _trimmed(blob: Piece, start: int, stop: int) -> Piece:
    ink = blob.ink[:, start:stop]
    x, y, w, h = cv2.boundingRect(ink)
    return Piece(Box(blob.box.x + start + x, blob.box.y + y, w, h), ink[y : y + h, x : x + w])
