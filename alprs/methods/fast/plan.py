"""The order in which the ways to a row are tried on one photo."""

from collections.abc import Callable, Sequence

from alprs.core.arrays import Floats, Pixels
from alprs.methods.fast.attempts import PlateReader
from alprs.methods.fast.findings import FastFindings
from alprs.methods.fast.model import FastModel
from alprs.methods.fast.propose.bands import Band, find_bands
from alprs.methods.fast.propose.locator import band_about, locate_rows, locate_sideways, reranked
from alprs.methods.fast.propose.pyramid import Pyramid, build_pyramid
from alprs.methods.fast.propose.rows import (
    measure_pyramid,
    propose_rows,
    sweep_blobs,
    whole_picture,
)
from alprs.methods.fast.search import PhotoSearch
from alprs.timing import StageClock

_LEAST_ROWS = 24
_FEWEST_BANDS, _PIXELS_PER_BAND = 10, 80_000
"""The locator always looks at so many bands, and at one more for each so many pixels."""
_MORE_BANDS = 48
"""For a photo that seems to hold no plate, or several."""
_SIDEWAYS_BANDS, _SEEDS = 16, 6
"""Only while no plate is found: bands of the turned photo, and rows that could not be read."""
_PROMISING = 3.4
"""Merit and characters seen, together, for a row to be tried upside down."""


def search_photo(
    pixels: Pixels, model: FastModel, reader: PlateReader, clock: StageClock
) -> FastFindings:
    with clock.stage("propose"):
        pyramid = build_pyramid(pixels)
        activity = measure_pyramid(pyramid)
        blobs = sweep_blobs(pyramid, activity)
        rows = propose_rows(blobs, _LEAST_ROWS)
        first = _FEWEST_BANDS + pixels.size // _PIXELS_PER_BAND
        bands = find_bands(activity, first + _MORE_BANDS)
    search = PhotoSearch(reader, pyramid, clock)

    def locate(bands: Sequence[Band]) -> bool:
        with clock.stage("propose"):
            unread = [band for band in bands if not search.is_read((band[0], band[1]))]
            located = locate_rows(pyramid, unread, model.locator, strict=search.lone_plate)
        return search.try_located(located)

    left = search.try_best(rows)
    with clock.stage("propose"):
        left = reranked(pyramid, left, model.locator)
    search.try_rows(left, "blobs", effort=2.5)
    locate(bands[:first])
    if not search.lone_plate:
        locate(bands[first:])
    if not search.found:
        _search_harder(search, locate, pyramid, blobs, model, clock)
    attempts = tuple(search.attempts)
    return FastFindings(model, pyramid, activity, tuple(rows), attempts, search.plates())


def _search_harder(
    search: PhotoSearch,
    locate: Callable[[Sequence[Band]], bool],
    pyramid: Pyramid,
    blobs: Floats,
    model: FastModel,
    clock: StageClock,
) -> None:
    """The other ways, the likeliest first, until one gives a plate."""
    if (
        locate([band_about(row) for row in search.illegible_rows(0)[:_SEEDS]])
        or search.try_rows(whole_picture(*pyramid[0].shape), "whole picture", effort=2)
        or search.try_rows(search.illegible_rows(_PROMISING), "upside down", effort=1)
    ):
        return
    with clock.stage("propose"):
        rows = propose_rows(blobs, _LEAST_ROWS, sideways=True)
    if search.try_rows(rows, "sideways", effort=1):
        return
    with clock.stage("propose"):
        rows = locate_sideways(pyramid, _SIDEWAYS_BANDS, model.locator)
    search.try_located(rows)
