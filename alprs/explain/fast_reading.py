"""The steps of the fast method, from a strip to what each character looks like."""

from dataclasses import replace

import cv2
import numpy as np

from alprs.core.arrays import Floats, Ints
from alprs.core.results import Box
from alprs.explain.fast_figures import ZOOM, enlarged, shown_reading
from alprs.explain.figures import Figure, boxes, lines, picture, solid
from alprs.explain.steps import Step, Table
from alprs.layouts import ALPHABET
from alprs.methods.fast.classify.classes import CLASSES
from alprs.methods.fast.decode.prior import LONGEST_PLATE
from alprs.methods.fast.decode.reading import Reading
from alprs.methods.fast.describe.gradients import WINDOW_SIZE
from alprs.methods.fast.describe.kernels import CELL, CHANNELS, COLUMNS, DIRECTIONS, ROWS, STEP
from alprs.methods.fast.findings import Attempt
from alprs.methods.fast.straighten.alignment import DetectedRow

_SHORTEST_PLATE = 3
_FAINT = 0.35
"""A weaker gradient is not drawn."""
_TOWARDS_LIGHT = np.exp(0.25j * np.pi * np.array([0, 4, 2, 6, 1, 5, 7, 3]))
"""In the order of the channels."""


def reading_steps(attempt: Attempt) -> list[Step]:
    shown = [_threshold(attempt.result.passes[-1]), _cut(attempt)]
    if attempt.result.readings:
        shown.append(_gradients(*shown_reading(attempt)))
    return shown


def _threshold(row: DetectedRow) -> Step:
    levels = row.histograms.levels
    binary = np.where(row.strip.pixels > levels.threshold, 255, 0).astype(np.uint8)
    return Step(
        "Otsu's threshold",
        "Otsu's method splits the row's grey levels into ink and paper. The paper goes on with the "
        "black and white picture. Here the two means only set the strip's contrast, and the grey "
        "levels are kept, since they hold the shape of a blurred character.",
        {
            "threshold": levels.threshold,
            "mean of the ink": f"{levels.ink:.0f}",
            "mean of the paper": f"{levels.paper:.0f}",
            "separability, 0 to 1": f"{levels.separability:.2f}",
        },
        [picture(binary, "The strip, split at the threshold for this page.")],
        source="step 5, Equation 7",
    )


def _cut(attempt: Attempt) -> Step:
    last, readings = attempt.result.passes[-1], attempt.result.readings
    numbers = {"windows": len(last.histograms), "characters seen, about": f"{last.strength:.1f}"}
    figures = [_evidence(last, last.run, 1 - last.probabilities[:, CLASSES])]
    tables = []
    if readings:
        shown, _ = shown_reading(attempt)
        figures = [
            _evidence(row.detected, places, 1 / (1 + np.exp(-row.evidence)))
            for row, places in zip(shown.rows, shown.places, strict=True)
        ]
        tables = [_cuts(readings, shown)] if len(readings) > 1 else []
    return Step(
        "Cut characters",
        f"A window slides along the strip, {STEP} pixels at a time, and a classifier says how "
        "likely it is to hold a character. Dynamic programming then picks all the places at once, "
        "for the best sum of evidence and even spacing. So a screw that joins two characters does "
        "no harm. A short row may be half of a plate, so a second row is sought above and below.",
        numbers,
        figures,
        tables,
        stop="" if readings else _why_unread(last.strength),
    )


def _why_unread(seen: float) -> str:
    start = f"In the best row the detector sees about {seen:.1f} characters"
    if seen > LONGEST_PLATE + 1:
        return f"{start}. That is a line of text, too long for a plate."
    lack = "too few to be read" if seen < _SHORTEST_PLATE else "but too few of them are clear"
    return f"{start}, {lack}. Either no plate is there, or it is too small, blurred or hidden."


def _cuts(readings: tuple[Reading, ...], shown: Reading) -> Table:
    odds = np.exp([reading.score - readings[0].score for reading in readings])
    rows = [
        (" + ".join(str(len(places)) for places in reading.places), f"{share:.1%}")
        for reading, share in zip(readings, odds / odds.sum(), strict=True)
    ]
    chosen = next(index for index, reading in enumerate(readings) if reading is shown)
    return Table("The cuts that were weighed", ("Characters", "Probability"), rows, chosen)


def _evidence(row: DetectedRow, places: Ints, chances: Floats) -> Figure:
    figure = enlarged(row.strip, "The strip, over each window's evidence.")
    _, _, width, height = figure.view
    pitch, floor = ZOOM * row.strip.scale.pitch, 1.7 * height
    cuts = [
        Box(round(ZOOM * x - pitch / 2) + 2, 8, pitch - 4, round(height) - 16)
        for x in row.strip_xs(places)
    ]
    centres, bars = ZOOM * row.strip_xs(np.arange(len(chances))), 0.6 * height * chances
    chart = [(x - 3, floor - bar - 1, 6, bar + 1) for x, bar in zip(centres, bars, strict=True)]
    marks = [
        boxes(cuts, "good", "the places chosen"),
        solid(chart, "note", "the chance of a character"),
    ]
    return replace(figure, view=(0, 0, width, floor), marks=marks)


def _gradients(reading: Reading, text: str) -> Step:
    rows = zip(reading.rows, reading.places, strict=True)
    windows = [(row.detected, place) for row, places in rows for place in places.tolist()]
    tiles = [
        _tile(*window, character, chances)
        for window, character, chances in zip(windows, text, reading.shapes, strict=True)
    ]
    overruled = " Where the rival is likelier, the next step has overruled it."
    return Step(
        "Gradient histograms",
        f"Each cell of a window sums its gradients in {DIRECTIONS} directions, as HOG and SIFT's "
        "descriptor do. They are drawn as dashes along the edges. A polynomial classifier turns "
        "them into a probability for each class, by shape alone, with more doubt where a part "
        "seems hidden. Under each character stand its own probability and its closest rival's."
        + overruled
        * (text != reading.plain_text),
        {"cells": f"{ROWS} × {COLUMNS}", "values per character": WINDOW_SIZE, "classes": CLASSES},
        tiles,
        columns=len(tiles),
        addition="These histograms and their classifier. Its step 6 has rules on the transitions "
        "between black and white pixels.",
    )


def _tile(row: DetectedRow, place: int, character: str, chances: Floats) -> Figure:
    window = row.histograms.windows(np.array([place])).reshape(COLUMNS, ROWS, CHANNELS)
    values = window[..., :DIRECTIONS]
    x, y, direction = np.indices(values.shape)
    middles = CELL * (x + 0.5 + 1j * (y + 0.5)) + 0.5 * _TOWARDS_LIGHT[direction]
    reach = 1.5j * _TOWARDS_LIGHT[direction] * np.minimum(values, 1)
    ends = np.stack([middles - reach, middles + reach], axis=-1)
    dashes = np.stack([ends.real, ends.imag], axis=-1)
    pixels = row.strip.pixels[:, place * STEP :][:, : COLUMNS * CELL]
    own = ALPHABET.index(character)
    rival = next(other for other in np.argsort(-chances).tolist() if other != own)
    return picture(
        cv2.normalize(pixels, np.empty_like(pixels), 120, 255, cv2.NORM_MINMAX),
        f"{chances[own]:.0%}; {ALPHABET[rival]}:\N{NO-BREAK SPACE}{chances[rival]:.0%}",
        lines(dashes[values > _FAINT], "plain", thin=True),
        width="tile",
        heading=character,
    )
